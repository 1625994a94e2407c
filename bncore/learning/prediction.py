"""Predicting one node for each row of a table."""

import itertools
import math
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from bncore.calls import checked
from bncore.data.encode.cases import BLANK, Cases
from bncore.data.encode.matching import Matched, columns_for, match
from bncore.data.read.provenance import RowNames
from bncore.data.read.table import Table
from bncore.errors import BncoreError, BncoreWarning, counted, quoted
from bncore.graph.dag import ancestral_set
from bncore.graph.separation import Flow, parents_of
from bncore.inference.compiled import Compiled
from bncore.inference.exact.batch import Batch
from bncore.inference.gaussian.forecasts import mixed_forecast
from bncore.inference.gaussian.wide_forecasts import wide_forecast
from bncore.learning.thresholds import with_threshold
from bncore.model.network import Network
from bncore.model.tables import Array
from bncore.watch import Watch

_ROWS_AT_A_TIME = 100_000
_ROWS_COMPARED = 1000
_OTHER_UNIT = 20


class Forecast(NamedTuple):
    """One row of `columns` for each row of the table; NaN where that is impossible."""

    columns: Array
    """Each state's probability; or the mean, the sd and the ends of the 95% interval."""
    errors: Array | None = None
    """If any row was sampled: each row's largest standard error, 0 where it is exact."""


def forecast(net: Network, cases: Cases, target: str, watch: Watch | None = None) -> Forecast:
    """The target given the rest of each row."""
    net = net.first_step()
    watch = watch or Watch()
    filled = cases.codes.max(axis=1, initial=BLANK) != BLANK
    seen = [name for name, is_filled in zip(cases.names, filled, strict=True) if is_filled]
    relevant = ancestral_set({name: net.parents(name) for name in net.nodes}, [*seen, target])
    part = net.ancestral_part(name for name in net.nodes if name in relevant)
    compiled = Compiled.of(part)
    node = compiled.index[target]
    if part.continuous_nodes or compiled.wide:
        known = cases.take_columns(part.nodes).as_floats()
        is_formula = compiled.wide == [node] and not part.children(target)
        method = wide_forecast if is_formula else mixed_forecast
        return Forecast(*method(compiled, known, node, watch))
    codes = cases.take_columns(part.nodes).codes
    result = np.empty((cases.rows, len(net.states(target))))
    for start in range(0, cases.rows, _ROWS_AT_A_TIME):
        watch.check()
        rows = slice(start, start + _ROWS_AT_A_TIME)
        block = codes[:, rows].copy()
        block[node] = BLANK
        found, log_rows = Batch(compiled, block).posteriors(node)
        result[rows] = np.where(log_rows[:, None] > -math.inf, found, np.nan)
        watch.report(rows.stop / cases.rows, "Scoring rows")
    result /= result.sum(axis=1, keepdims=True)
    return Forecast(result)


def target_of(net: Network, target: str | None) -> str:
    """The one that is named, or else the network's own."""
    target = net.target if target is None else target
    if target is None:
        raise BncoreError("The network has no target. Name the node to predict, as target.")
    return target


@checked
def predict(
    net: Network,
    table: pd.DataFrame,
    target: str | None = None,
    watch: Watch | None = None,
    *,
    state: str | None = None,
    threshold: float | None = None,
) -> pd.DataFrame:
    """For each row: the target's most probable state, each state's probability, and any problem.

    `target` is by default the network's. A continuous one gets its mean, its sd and a 95% interval
    instead. If any row had to be sampled, there is a `standard error` too.

    With a `state` and a `threshold`, such as that of some `Costs`, the prediction is that state
    wherever its probability reaches the threshold, and else the most probable of the others.

    Blanks and absent columns are unobserved, and the target's own column is ignored. An impossible
    row gets no prediction, nor does one with an unknown value that could affect it; `problem` says
    why. Other unknown values, and those that go to a node's pool, are a BncoreWarning.

    >>> net = bncore.read_network("assets/examples/sprinkler.bn.json")
    >>> list(bncore.predict(net, bncore.sample(net, 10, seed=0), "Rain").columns)
    ['predicted Rain', 'P(Rain = yes)', 'P(Rain = no)', 'problem']
    """
    if (state is None) != (threshold is None):
        raise BncoreError("A threshold is for one state's probability. Give both, or neither.")
    target = target_of(net, target)
    predictions, notes = predictions_and_notes(net, table, target, watch)
    if state is not None and threshold is not None:
        predictions = with_threshold(predictions, net.states(target), state, threshold)
    for note in notes:
        warnings.warn(note, BncoreWarning, stacklevel=3)
    return predictions


def predictions_and_notes(
    net: Network, table: pd.DataFrame, target: str, watch: Watch | None = None
) -> tuple[pd.DataFrame, list[str]]:
    states = net.states(target)
    matched = match(net, table, ignore=[target])
    probabilities, errors = forecast(net, matched.cases, target, watch)
    row_name = RowNames(table)
    telling, idle = _sorted_faults(net, matched, target)
    notes = list(matched.notes)
    if idle:
        notes.append(
            f"In {counted(len(idle), 'row')}, an unknown value was passed over, since it cannot "
            f"affect the answer. {idle[min(idle)]}"
        )
    problems = {
        row: f"{row_name(row).capitalize()}: these values are impossible together in this network."
        for row in np.flatnonzero(np.isnan(probabilities[:, 0])).tolist()
    } | telling
    probabilities[list(problems)] = np.nan
    if states:
        best = np.where(np.isnan(probabilities[:, 0]), BLANK, probabilities.argmax(axis=1))
        result = pd.DataFrame(probabilities, columns=[f"P({target} = {state})" for state in states])
        result.insert(
            0, f"predicted {target}", pd.Series(pd.Categorical.from_codes(best, pd.Index(states)))
        )
    else:
        result = pd.DataFrame(
            probabilities, columns=[f"predicted {target}", "sd", "95% from", "95% to"]
        )
    if errors is not None:
        result["standard error"] = np.where(np.isnan(probabilities[:, 0]), np.nan, errors)
    result["problem"] = pd.Series(problems, dtype="str")
    return result.set_axis(table.index), notes


def _sorted_faults(
    net: Network, matched: Matched, target: str
) -> tuple[dict[int, str], dict[int, str]]:
    """By row: the unknown values that could change the answer, and those that could not."""
    flow = Flow(parents_of(net))
    cases = matched.cases
    reach: dict[bytes, set[str]] = {}
    telling: dict[int, str] = {}
    idle: dict[int, str] = {}
    for name, by_row in matched.faults.items():
        for row, fault in by_row.items():
            is_seen = cases.codes[:, row] != BLANK
            if (pattern := is_seen.tobytes()) not in reach:
                flow.observe(itertools.compress(cases.names, is_seen))
                reach[pattern] = flow.bayes_ball([target]).reached
            (telling if name in reach[pattern] else idle).setdefault(row, fault.message)
    return telling, {row: message for row, message in idle.items() if row not in telling}


def beside(table: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The table with its predictions. Its columns of the same names are marked as earlier."""
    earlier = {name: f"{name} (earlier)" for name in table.columns if name in predictions.columns}
    return pd.concat([table.rename(columns=earlier), predictions], axis=1)


def scored(table: Table, predictions: pd.DataFrame) -> pd.DataFrame:
    """Each row of the file as it is spelled there, with its prediction if it is a case."""
    rows = table.as_in_the_file()
    placed = predictions.reset_index(drop=True).reindex(rows.index).reset_index(drop=True)
    placed.loc[rows.index < 0, "problem"] = "This row is empty, or is no case."
    return beside(rows.reset_index(drop=True), placed)


def columns_note(net: Network, table: pd.DataFrame, target: str) -> str:
    """Which nodes have no column, and which columns seem to be in another unit than their bins."""
    present = columns_for(net, table)
    notes = []
    if absent := [node for node in net.nodes if node not in present and node != target]:
        notes.append(f"With no column in the table, so unobserved: {quoted(absent)}.")
    for name, place in present.items():
        coding = net.node(name).coding
        values = table.iloc[:_ROWS_COMPARED, place].dropna()
        if name == target or not (coding and coding.cuts and values.dtype.kind in "iuf"):
            continue
        values = values[~values.isin(coding.blank_numbers)]
        if len(values):
            middle = values.median()
            low = coding.cuts[0]
            high = coding.cuts[-1]
            if low > 0 < middle and not low / _OTHER_UNIT < middle < high * _OTHER_UNIT:
                notes.append(
                    f'"{name}" is about {middle:g} here, but its bins are cut between {low:g} and '
                    f"{high:g}. Is it in another unit?"
                )
    return " ".join(notes)
