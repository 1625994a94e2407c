"""Putting a table's rows in time order, with an empty step for each gap."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bncore import limits
from bncore.data import binning
from bncore.data.cases import BLANK, Cases, as_numbers, column_of
from bncore.data.matching import match
from bncore.data.reading import tidy
from bncore.errors import BncoreError, counted
from bncore.model.network import Network

Whole = NDArray[np.int64]

_MOST_STEPS_PER_ROW, _FEW_STEPS = 20, 1000
_SPANS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True, eq=False)
class Timetable:
    rows: Whole
    """For each step, its row in the table; −1 in a gap."""
    starts: NDArray[np.bool_]
    """Where each sequence begins."""
    names: list[str]
    """Of the sequences."""
    note: str

    def arranged(self, cases: Cases) -> Cases:
        gaps, ordered = self.rows < 0, cases.take_rows(self.rows)
        numbers = {name: np.where(gaps, np.nan, values) for name, values in ordered.numbers.items()}
        return replace(
            ordered, codes=np.where(gaps, BLANK, ordered.codes).astype(np.int16), numbers=numbers
        )

    def place(self, step: int) -> str:
        """A step in words."""
        return f"row {self.rows[step] + 1}"


def _filled(table: pd.DataFrame, name: str, role: str) -> pd.Series:
    values = tidy(column_of(table, name).to_frame()).frame.iloc[:, 0]
    if values.isna().any():
        raise BncoreError(
            f'The {role} column "{name}" is blank in row {values.isna().argmax() + 1}.'
        )
    return values


def _ticks(times: pd.Series) -> tuple[Whole, Callable[[int], str]]:
    """Whole numbers that are evenly spaced when the times are; and a span of them in words."""
    if times.dtype.kind == "M":
        local = times.dt.tz_localize(None)
        whole_days = (local == local.dt.normalize()).all()
        if whole_days and (local.dt.day.nunique() == 1 or local.dt.is_month_end.all()):
            return (12 * local.dt.year + local.dt.month).to_numpy(np.int64), lambda span: counted(
                span, "month"
            )

        def in_words(span: int) -> str:
            fitting = (
                counted(span // (1000 * size), unit)
                for unit, size in _SPANS.items()
                if not span % (1000 * size)
            )
            return next(fitting, f"{span / 1000:g} seconds")

        # Days are counted on the local clock, so that summer time makes none shorter.
        return np.round(as_numbers(local if whole_days else times) * 1000).astype(
            np.int64
        ), in_words
    numbers = pd.to_numeric(times.astype(object), errors="coerce").to_numpy(np.float64)
    if not (usable := np.abs(numbers) < 2**53).all():
        raise BncoreError(
            f'The time column "{times.name}" has "{times.iloc[usable.argmin()]}" in row '
            f"{usable.argmin() + 1}. It needs numbers, or dates such as 2024-12-31."
        )
    gaps = np.diff(np.unique(numbers))
    unit = 1.0 if not (numbers % 1).any() or not len(gaps) else float(gaps.min())
    ticks = (numbers - numbers.min()) / unit
    if np.abs(ticks - ticks.round()).max() > 0.01:
        unit /= 1000
        ticks *= 1000
    return ticks.round().astype(np.int64), lambda span: f"{span * unit:.6g}"


def timetable(table: pd.DataFrame, time: str, sequence: str | None = None) -> Timetable:
    """The step is the longest span of which every gap between times is a multiple."""
    if not len(table) or time == sequence:
        raise BncoreError("A time series needs rows, and different columns for time and sequence.")
    times = _filled(table, time, "time")
    ticks, in_words = _ticks(times)
    groups, labels = np.zeros(len(table), dtype=np.intp), pd.Index([""])
    if sequence is not None:
        groups, labels = pd.factorize(
            _filled(table, sequence, "sequence").astype(object), sort=True
        )
    names = [binning.number_text(each) if isinstance(each, float) else str(each) for each in labels]
    order = np.lexsort((ticks, groups))
    gaps, same = np.diff(ticks[order]), np.diff(groups[order]) == 0
    if len(repeated := np.flatnonzero(same & (gaps == 0))):
        first, second = order[repeated[0] : repeated[0] + 2].tolist()
        when = str(times.iloc[first]).removesuffix(" 00:00:00").removesuffix(".0")
        way_out = (
            f'of the sequence "{names[groups[first]]}"'
            if sequence
            else "of the table. If it holds several sequences, name their column"
        )
        raise BncoreError(
            f'"{time}" is {when} in both row {first + 1} and row {second + 1} {way_out}.'
        )
    span = int(np.gcd.reduce(gaps[same])) or 1
    moves = np.where(same, gaps // span, 1)
    if (total := float(moves.sum(dtype=np.float64)) + 1) > max(
        _MOST_STEPS_PER_ROW * len(table), _FEW_STEPS
    ):
        raise BncoreError(
            f'The times in "{time}" are irregular or far apart: at steps of {in_words(span)}, '
            f"{counted(len(table), 'row')} would make {total:,.0f} steps. Round them, or number "
            "the steps."
        )
    limits.check(
        int(total) * table.shape[1],
        limits.STEP_CELLS,
        "The time series",
        "cells",
        "Use fewer rows.",
    )
    places = np.append(0, moves.cumsum())
    rows, starts = np.full(int(total), -1), np.zeros(int(total), dtype=bool)
    rows[places], starts[places] = order, np.append(True, ~same)
    note = f'{counted(len(names), "sequence")} in steps of {in_words(span)}, by "{time}".'
    if missing := len(rows) - len(table):
        note += f" Gaps make {counted(missing, 'unobserved step')}."
    return Timetable(rows, starts, names, note)


def timetable_for(
    table: pd.DataFrame, time: str | None, sequence: str | None, weights: str | None
) -> Timetable | None:
    """None if the rows are independent cases."""
    if time is None and sequence is not None:
        raise BncoreError("With a sequence column, name the time column too.")
    if time is not None and weights is not None:
        raise BncoreError("A time series cannot have a count column.")
    return None if time is None else timetable(table, time, sequence)


def findings_by_step(
    net: Network, table: pd.DataFrame, when: Timetable | None
) -> dict[str, list[dict[str, str | float]]]:
    """For each sequence. Without a timetable, the rows are the steps of one, as they stand."""
    matched = match(net, table)
    if matched.strangers:
        raise BncoreError(matched.strangers[min(matched.strangers)])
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
