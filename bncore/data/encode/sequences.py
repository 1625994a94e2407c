"""Putting a table's rows in time order, with an empty step for each gap."""

import itertools
import math
import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bncore import limits
from bncore.data.encode.cases import BLANK, Cases
from bncore.data.encode.matching import columns_for, match
from bncore.data.encode.ticks import Ticks, readings
from bncore.data.encode.values import column_of
from bncore.data.literals import number_text
from bncore.data.read.frames import tidy
from bncore.data.read.provenance import RowNames
from bncore.errors import BncoreError, BncoreWarning, counted, quoted
from bncore.model.network import Network
from bncore.model.tables import Array
from bncore.model.time_step import Calendar, TimeStep

Whole = NDArray[np.int64]

_MOST_STEPS_PER_ROW = 20
_FEW_STEPS = 1000
_JITTER = 0.05
"""Of one step. It covers rounded times, and a day that summer time makes an hour short."""


@dataclass(frozen=True, eq=False)
class Timetable:
    """A table's rows as sequences of evenly spaced steps in time."""

    rows: Whole
    """For each step, its row in the table; −1 in a gap."""
    starts: NDArray[np.bool_]
    """Where each sequence begins."""
    names: list[str]
    """Of the sequences."""
    note: str
    row_name: RowNames
    step: TimeStep
    first_times: Array
    """Of the sequences, as a `Calendar` has them."""

    def calendar(self, sequence: str) -> Calendar:
        """When the steps of a sequence fall."""
        return Calendar(float(self.first_times[self.names.index(sequence)]), self.step)

    def arranged(self, cases: Cases) -> Cases:
        """One row for each step, in order. A gap is a row of blanks."""
        gaps = self.rows < 0
        ordered = cases.take_rows(self.rows)
        numbers = {name: np.where(gaps, np.nan, values) for name, values in ordered.numbers.items()}
        return replace(
            ordered, codes=np.where(gaps, BLANK, ordered.codes).astype(np.int16), numbers=numbers
        )

    def place(self, step: int) -> str:
        """A step in words."""
        return self.row_name(self.rows[step])


def _filled(table: pd.DataFrame, name: str, role: str) -> pd.Series:
    values = tidy(column_of(table, name).to_frame()).frame.iloc[:, 0]
    if values.isna().any():
        row = RowNames(table)(values.isna().argmax())
        raise BncoreError(f'The {role} column "{name}" is blank in {row}.')
    return values


class _Spacing(NamedTuple):
    order: Whole
    gaps: Array
    """Between neighbours in that order; NaN where a new sequence begins."""
    span: float
    ticks: Ticks

    @classmethod
    def of(cls, ticks: Ticks, groups: Whole, step: TimeStep | None) -> _Spacing:
        order = np.lexsort((ticks.values, groups))
        gaps = np.where(np.diff(groups[order]) == 0, np.diff(ticks.values[order]), np.nan)
        real = gaps[gaps > 0]
        if step and step.unit == ticks.unit.unit:
            span = step.size
        elif not len(real) or (step and ticks.whole and ticks.unit.unit == "number"):
            # For a network that knows dates, whole numbers count its steps.
            span = 1.0
        elif ticks.whole:
            span = float(np.gcd.reduce(real.astype(np.int64)))
        else:
            span = float(real[real <= real.min() * (1 + 2 * _JITTER)].mean())
        return cls(order, gaps, span, ticks)

    @property
    def moves(self) -> Array:
        return np.nan_to_num(self.gaps / self.span, nan=1)

    @property
    def steps(self) -> float:
        return float(self.moves.round().sum()) + 1


def timetable(
    table: pd.DataFrame, time: str, sequence: str | None = None, given: TimeStep | None = None
) -> Timetable:
    """Gaps between times must be whole numbers of one step, to within a few percent of it.

    `given` is a network's step. Without it, the times themselves settle the step.
    """
    if not len(table) or time == sequence:
        raise BncoreError("A time series needs rows, and different columns for time and sequence.")
    times = _filled(table, time, "time")
    row_name = RowNames(table)
    groups = np.zeros(len(table), dtype=np.intp)
    labels = pd.Index([""])
    if sequence is not None:
        groups, labels = pd.factorize(
            _filled(table, sequence, "sequence").astype(object), sort=True
        )
    names = [number_text(each) if isinstance(each, float) else str(each) for each in labels]
    spacing, *others = sorted(
        (_Spacing.of(each, groups, given) for each in readings(times, given)), key=lambda s: s.steps
    )
    order = spacing.order
    moves = spacing.moves
    step = replace(spacing.ticks.unit, size=spacing.span)
    if any(
        each.steps < 2 * spacing.steps and not np.array_equal(each.moves, moves) for each in others
    ):
        raise BncoreError(
            f'The dates in "{time}" could have the day or the month first. Say which.'
        )
    repeated = np.flatnonzero(moves == 0)
    if len(repeated):
        first, second = order[repeated[0] : repeated[0] + 2].tolist()
        if times.iloc[first] != times.iloc[second] and step == given:
            raise BncoreError(
                f"This network moves in steps of {step}, but {row_name(first)} and "
                f"{row_name(second)} fall in the same one."
            )
        when = str(times.iloc[first]).removesuffix(" 00:00:00").removesuffix(".0")
        way_out = (
            f', in the sequence "{names[groups[first]]}"'
            if sequence
            else ". If the table holds several sequences, name their column"
        )
        raise BncoreError(
            f'"{time}" is {when} in both {row_name(first)} and {row_name(second)}{way_out}.'
        )
    is_uneven = (np.abs(moves - moves.round()) > _JITTER) | (moves < 0.5)
    uneven = np.flatnonzero(is_uneven)
    if len(uneven):
        first, second = order[uneven[0] : uneven[0] + 2].tolist()
        cause = (
            f"This network moves in steps of {step}"
            if step == given
            else f'The times in "{time}" are irregular: the shortest step is {step}'
        )
        raise BncoreError(
            f"{cause}, but {row_name(first)} and {row_name(second)} are {moves[uneven[0]]:.3g} "
            "steps apart. Correct them, or number the steps."
        )
    total = spacing.steps
    if total > max(_MOST_STEPS_PER_ROW * len(table), _FEW_STEPS):
        raise BncoreError(
            f'The times in "{time}" are irregular or far apart: at steps of {step}, '
            f"{counted(len(table), 'row')} would make {total:,.0f} steps. Number the steps instead."
        )
    limits.check(
        int(total) * table.shape[1],
        limits.STEP_CELLS,
        "The time series",
        "cells",
        "Use fewer rows.",
    )
    places = np.append(0, moves.round().cumsum()).astype(np.intp)
    rows = np.full(int(total), -1)
    starts = np.zeros(int(total), dtype=bool)
    rows[places] = order
    starts[places] = np.append(True, np.isnan(spacing.gaps))
    note = f'{counted(len(names), "sequence")} in steps of {step}, by "{time}".'
    if missing := len(rows) - len(table):
        note += f" Gaps make {counted(missing, 'unobserved step')}."
    ticks = spacing.ticks
    first_times = (ticks.values if ticks.dates is None else ticks.dates)[rows[starts]]
    return Timetable(rows, starts, names, note, row_name, step, first_times)


def timetable_for(
    table: pd.DataFrame,
    time: str | None,
    sequence: str | None,
    weights: str | None,
    step: TimeStep | None = None,
) -> Timetable | None:
    """None if the rows are independent cases."""
    if time is None and sequence is not None:
        raise BncoreError("With a sequence column, name the time column too.")
    if time is not None and weights is not None:
        raise BncoreError("A time series cannot have a count column.")
    return None if time is None else timetable(table, time, sequence, step)


def date_column(net: Network, table: pd.DataFrame) -> str | None:
    """The table's only column of dates, if the network counts its steps by dates."""
    dated = [
        str(name) for name, kind in table.dtypes.items() if kind.kind == "M" and name not in net
    ]
    counts_dates = net.time_step and net.time_step.unit != "number"
    return dated[0] if counts_dates and len(dated) == 1 else None


def findings_by_step(
    net: Network, table: pd.DataFrame, when: Timetable | None, nodes: Collection[str] = ()
) -> dict[str, list[dict[str, str | float]]]:
    """For each sequence. Without a timetable, the rows are the steps of one, as they stand.

    `nodes` are those to read; by default, all that have a column.
    """
    present = columns_for(net, table)
    if absent := [name for name in nodes if name not in present]:
        raise BncoreError(f"The table has no column for {quoted(absent)}.")
    matched = match(net, table, ignore=set(net.nodes).difference(nodes or net.nodes))
    if problems := matched.problems:
        raise BncoreError(problems[min(problems)])
    for note in matched.notes:
        warnings.warn(note, BncoreWarning, stacklevel=2)
    cases = when.arranged(matched.cases) if when else matched.cases
    steps = [
        {
            name: states[int(value)] if states else value
            for name, states, value in zip(cases.names, cases.states, row, strict=True)
            if not math.isnan(value)
        }
        for row in cases.as_floats().T.tolist()
    ]
    if not when:
        return {"": steps}
    ends = itertools.pairwise([*np.flatnonzero(when.starts).tolist(), len(steps)])
    return {name: steps[first:last] for name, (first, last) in zip(when.names, ends, strict=True)}
