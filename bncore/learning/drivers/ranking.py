"""The columns of a table, ranked by how closely a target goes with each."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import chdtri

from bncore.arguments import ByName, as_name
from bncore.calls import checked
from bncore.data.options import Columns
from bncore.errors import counted
from bncore.learning.drivers.association import LEVEL, holm
from bncore.learning.drivers.giveaways import giveaways, told_by_blanks
from bncore.learning.drivers.question import Question, question_about
from bncore.learning.drivers.rates import Grouping, Outcome
from bncore.learning.drivers.results import Direction, Driver, Drivers, Rate
from bncore.learning.drivers.segments import segments

_ENOUGH_CASES = 30
_ENOUGH_SHARE = 0.05
_MOSTLY = 0.9
"""The share of the differences between ordered states that a trend must account for."""


@checked
def drivers(
    table: pd.DataFrame,
    target: str,
    state: str | None = None,
    *,
    columns: Columns = None,
    weights: str | None = None,
) -> Drivers:
    """What goes with a target: its rate for each state of each column, and its extreme segments.

    These are associations, each column taken alone, and need not be causes. Numbers are cut into a
    few bins, and a column's blanks are a group of their own. Rows with a blank target are left out.

    - `state` is the state of the target whose rate is wanted: by default its "yes", or else a rare
      one of a few states and the commonest of many. A target that is a number has none, and gets
      means in place of rates.
    - `columns` and `weights` are as in `learn`.

    >>> net = bncore.read_network("assets/examples/subscriptions.bn.json")
    >>> found = bncore.drivers(bncore.sample(net, 5000, seed=0), "Cancelled")
    >>> found["Months as customer"].direction, found["Region"].direction
    ('falls', 'none')
    >>> found["Contract"].highest.label
    'monthly'
    """
    state = None if state is None else as_name(state, "state")
    question = question_about(table, target, state, columns, weights)
    outcome = question.outcome
    groupings, telling = _columns(question, target)
    tests = [outcome.association(each.groups) for each in groupings.values()]
    p_values = holm([test.p_value for test in tests])
    ranked = [
        _driver(grouping, outcome, test.strength, p_value)
        for grouping, test, p_value in zip(groupings.values(), tests, p_values, strict=True)
    ]
    ranked.sort(key=lambda each: (each.direction == "none", -each.strength, each.column))
    usable = [groupings[each.column] for each in ranked if each.column not in telling]
    highest, lowest = segments(usable, outcome)
    found = Drivers(
        target=target,
        state=question.state,
        states=question.states,
        overall=outcome.rates(np.zeros(len(outcome.values), np.intp), ["all cases"])[0],
        ranked=tuple(ranked),
        highest=tuple(highest),
        lowest=tuple(lowest),
        giveaways=ByName(telling),
        left_out=ByName(question.left_out),
        notes=question.notes,
    )
    if found.found or highest or lowest:
        return found
    cases = counted(round(found.overall.count), "case")
    nothing = f'Nothing predicts "{target}": in {cases}, no column is different from chance.'
    return replace(found, notes=[nothing, *found.notes])


def _columns(question: Question, target: str) -> tuple[dict[str, Grouping], dict[str, str]]:
    """Those to rank, and the give-aways among them: at most one from each column of the table."""
    flagged = giveaways(question.cases, target)
    groupings = {}
    telling: dict[str, str] = {}
    told = set()
    for grouping in question.groupings:
        reason = flagged.get(grouping.column)
        if grouping.source in telling or (reason and grouping.source in told):
            continue
        if reason:
            telling[grouping.column] = reason
            told.add(grouping.source)
        is_by_blanks = reason == told_by_blanks(target)
        groupings[grouping.column] = grouping.filled_or_blank() if is_by_blanks else grouping
    return groupings, telling


def _driver(grouping: Grouping, outcome: Outcome, strength: float, p_value: float) -> Driver:
    by_place = outcome.rates(grouping.groups, grouping.labels)
    rates = tuple(by_place.values())
    steps = [rate for place, rate in by_place.items() if place < grouping.steps]
    enough = min(_ENOUGH_CASES, _ENOUGH_SHARE * outcome.weights.sum())
    common = [each for each in rates if each.count >= enough]
    by_rate = sorted(common if len(common) > 1 else rates, key=lambda each: each.rate)
    return Driver(
        column=grouping.column,
        source=grouping.source,
        rates=rates,
        strength=strength,
        p_value=p_value,
        direction=_direction(steps, outcome.variance) if p_value <= LEVEL else "none",
        highest=by_rate[-1],
        lowest=by_rate[0],
    )


def _direction(steps: list[Rate], variance: float) -> Direction:
    """A trend counts if it is clear, and a fit that never turns back leaves little over."""
    if len(steps) < 2:
        return "differs"
    rates = np.array([each.rate for each in steps])
    counts = np.array([each.count for each in steps])
    spread = counts @ (rates - np.average(rates, weights=counts)) ** 2
    if spread <= chdtri(1, LEVEL) * variance:
        return "differs"
    trends: dict[Direction, bool] = {"rises": True, "falls": False}
    for direction, is_rising in trends.items():
        fitted = isotonic_regression(rates, weights=counts, increasing=is_rising).x
        if counts @ (rates - fitted) ** 2 <= (1 - _MOSTLY) * spread:
            return direction
    return "differs"
