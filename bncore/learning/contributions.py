"""Why one row got its prediction: each of its values' share in the move from the base rate."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bncore.arguments import as_whole
from bncore.calls import checked
from bncore.data.encode.cases import BLANK, Cases
from bncore.data.encode.matching import match
from bncore.data.literals import significant
from bncore.display import Displayed
from bncore.errors import BncoreError, counted, quoted
from bncore.graph.separation import Flow, parents_of
from bncore.inference.approximation import infer
from bncore.inference.kernel.algebra import Indices
from bncore.learning.prediction import forecast, predictions_and_notes, target_of
from bncore.model.network import Network
from bncore.model.tables import Array

_FORECASTS = 600


class Contribution(NamedTuple):
    """One value of a row, and how far it moved the prediction."""

    node: str
    value: str
    shift: float


@dataclass(frozen=True)
class RowExplanation(Displayed):
    """What `explain_row` found. The shifts add up from `base` to `prediction`."""

    target: str
    state: str | None
    """None for a continuous target, whose mean is explained."""
    base: float
    """The probability, or the mean, with nothing known."""
    prediction: float
    contributions: list[Contribution]
    """The largest first."""
    exact: bool
    """Whether the prediction is. The shifts are always estimates."""
    base_is_exact: bool
    """If not, `base` was sampled."""

    def __repr__(self) -> str:
        largest = quoted((each.node for each in self.contributions), 3) or "nothing"
        return f"<RowExplanation: from {self.base:.3g} to {self.prediction:.3g}, by {largest}>"


def _orders(count: int) -> Indices:
    """[order, value]: its turn. Rotations and reversals give each as many early as late."""
    random = np.random.default_rng(0)
    wanted = max(1, _FORECASTS // (2 * count))
    starts = np.array([random.permutation(count) for _ in range(wanted // count + 1)])
    turns = (starts[:, None] + np.arange(count)[:, None]).reshape(-1, count)[:wanted] % count
    return np.concatenate([turns, count - 1 - turns])


def _forecasts_from(
    net: Network, case: Cases, names: list[str], seen: np.ndarray, target: str
) -> Array:
    """One for each row of `seen`, which says which of these values of the case are known."""
    copies = case.take_rows(np.zeros(len(seen), np.intp))
    is_known = np.zeros(copies.codes.shape, dtype=bool)
    is_known[[case.places[name] for name in names]] = seen.T
    numbers = {
        name: np.where(is_known[case.places[name]], values, np.nan)
        for name, values in copies.numbers.items()
    }
    codes = np.where(is_known, copies.codes, BLANK).astype(np.int16)
    return forecast(net, replace(copies, codes=codes, numbers=numbers), target).columns


@checked
def explain_row(
    net: Network,
    table: pd.DataFrame,
    row: int,
    target: str | None = None,
    state: str | None = None,
) -> RowExplanation:
    """Why the row at this place, counted from 0, gets its prediction.

    The row's values are revealed one by one, in many orders, and each is credited with the mean
    move that it made (Shapley 1953). Values that the others make irrelevant are left out. `target`
    is by default the network's, and `state` the most probable one.

    >>> net = bncore.read_network("assets/examples/sprinkler.bn.json")
    >>> why = bncore.explain_row(net, bncore.sample(net, 5, seed=0), 0, "Rain", "yes")
    >>> round(why.base + sum(each.shift for each in why.contributions) - why.prediction, 9) == 0
    True
    """
    target = target_of(net, target)
    if as_whole(row, "row") >= len(table):
        raise BncoreError(f"There is no row {row}: the table has {counted(len(table), 'row')}.")
    net = net.first_step()
    node = net.node(target)
    alone = table.iloc[[row]]
    scored = predictions_and_notes(net, alone, target)[0].iloc[0]
    if isinstance(scored["problem"], str):
        raise BncoreError(scored["problem"])
    column = 0
    if node.states:
        state = str(scored.iloc[0] if state is None else state)
        column = node.state_index(state)
    prior = infer(net)
    base = float(prior.array(target)[column])
    prediction = float(scored.iloc[column + 1 if node.states else 0])

    case = match(net, alone, ignore=[target]).cases
    filled = [name for name in case.names if case.codes[case.places[name], 0] != BLANK]
    flow = Flow(parents_of(net))
    flow.observe(filled)
    reached = flow.bayes_ball([target]).reached
    names = [name for name in filled if name in reached]
    contributions = []
    if names:
        turns = _orders(len(names))
        seen = turns[:, None] < np.arange(1, len(names) + 1)[:, None]
        distinct, which = np.unique(seen.reshape(-1, len(names)), axis=0, return_inverse=True)
        paths = _forecasts_from(net, case, names, distinct, target)[which, column]
        paths = paths.reshape(turns.shape)
        paths[:, -1] = prediction
        shifts = np.take_along_axis(np.diff(paths, prepend=base), turns, axis=1).mean(axis=0)
        for name, shift in zip(names, shifts.tolist(), strict=True):
            states = net.states(name)
            code = case.codes[case.places[name], 0]
            value = states[code] if states else significant(case.numbers[name][0])
            contributions.append(Contribution(name, value, shift))
    contributions.sort(key=lambda each: -abs(each.shift))
    state = state if node.states else None
    is_exact = "standard error" not in scored
    return RowExplanation(target, state, base, prediction, contributions, is_exact, prior.exact)
