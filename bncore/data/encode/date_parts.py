"""The columns that a column of dates gives: its month, its weekday and its age."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bncore.data.encode.values import as_numbers, doubt_about, numbers_in
from bncore.data.options import Column, DatePartName, Use
from bncore.data.read.provenance import RowNames
from bncore.data.read.quantities import FEW_VALUES
from bncore.errors import BncoreError
from bncore.model.coding import Coding
from bncore.model.dates import CALENDAR, AgeUnit, Part, days_of, part_of
from bncore.model.tables import Array

_FEWEST_UNITS = 8
"""An age is in the largest unit in which its values span so many."""
_CYCLE_DAYS: dict[DatePartName, int] = {"month": 366, "weekday": 7}
_UNITS_ABOVE_DAYS: tuple[AgeUnit, ...] = ("years", "months")


class DatePart(NamedTuple):
    values: pd.Series
    """Under the name of its node."""
    choice: Column
    coding: Coding
    """All but an age's bins."""

    def coding_with(self, found: Coding | None) -> Coding:
        """Joined with what encoding its values found."""
        found = found or Coding()
        binned = found if found.bins else self.coding
        return replace(self.coding, cuts=binned.cuts, bins=binned.bins, blank=found.blank)


def _seconds(values: pd.Series) -> Array:
    refusal = f'"{values.name}" does not hold dates, so it has no month, weekday or age'
    if values.dtype.kind in "iuf" and values.notna().any():
        raise BncoreError(f"{refusal}: it holds numbers.")
    seconds = numbers_in(values, Coding(dates=True))
    if np.isinf(seconds).any():
        row = np.isinf(seconds).argmax()
        doubt = doubt_about(values, pd.Index(values.dropna().astype(str).unique()))
        cause = doubt or f'{RowNames(values)(row)} has "{values.iloc[row]}"'
        raise BncoreError(f"{refusal}: {cause}.")
    return seconds


def _in_calendar(values: pd.Series, seconds: Array, part: Part, choice: Column) -> DatePart:
    """Every month is a state, even one that this table lacks: the next table may have it."""
    states = CALENDAR[part]
    codes = np.nan_to_num(part_of(seconds, part, None)).astype(np.int8) - 1
    named = pd.Categorical.from_codes(codes, pd.Index(states))
    # As bins of their numbers, the states can be renamed or removed like any others.
    cuts = tuple(map(float, range(2, len(states) + 1)))
    return DatePart(
        pd.Series(named, values.index, name=f"{values.name} ({part})"),
        Column(use="states", blank_is_state=choice.blank_is_state),
        Coding(cuts, states, lowest=1.0, highest=cuts[-1], column=str(values.name), part=part),
    )


def _age(values: pd.Series, seconds: Array, choice: Column) -> DatePart:
    known = seconds[~np.isnan(seconds)]
    ends = np.array([known.min(), known.max()]) if len(known) else np.zeros(2)
    as_of = choice.as_of or str(days_of(ends)[1])
    wide = (u for u in _UNITS_ABOVE_DAYS if np.ptp(part_of(ends, u, as_of)) >= _FEWEST_UNITS)
    unit: AgeUnit = choice.age_unit or next(wide, "days")
    name = f"{values.name} (age in {unit})"
    # Ages that are not in this table must find a state too.
    use: Use = "continuous" if choice.use == "continuous" else "bins"
    return DatePart(
        pd.Series(part_of(seconds, unit, as_of), values.index, name=name),
        replace(choice, use=use, date_parts=(), as_of=None, age_unit=None),
        Coding(column=str(values.name), part=unit, as_of=as_of),
    )


def date_parts(values: pd.Series, choice: Column) -> list[DatePart]:
    """Those that `choice` asks for, except the era, which is the column itself."""
    seconds = _seconds(values)
    return [
        _age(values, seconds, choice)
        if part == "age"
        else _in_calendar(values, seconds, part, choice)
        for part in choice.date_parts
        if part != "era"
    ]


def choices_to_try(
    frame: pd.DataFrame, choices: Mapping[str, Column], target: str
) -> dict[str, Column]:
    """For each date left to us: its era, and its month and weekday where those come round again."""
    found = {}
    for name, kind in zip(frame.columns, frame.dtypes, strict=True):
        choice = choices.get(name, Column())
        if kind.kind != "M" or name == target or choice not in (Column(), Column(use="bins")):
            continue
        days = np.unique(days_of(as_numbers(frame[name].dropna())).astype(np.int64))
        span = np.ptp(days) if len(days) > FEW_VALUES else 0
        parts = [
            part
            for part, cycle in _CYCLE_DAYS.items()
            if span > cycle and f"{name} ({part})" not in frame.columns
        ]
        if parts:
            found[name] = replace(choice, date_parts=("era", *parts))
    return found


def era_choice(choice: Column) -> Column:
    """What becomes of a column that gives parts. Where there is an age, the bins are the age's."""
    if "era" not in choice.date_parts:
        return Column(use="omit")
    if "age" in choice.date_parts:
        return Column(blank_is_state=choice.blank_is_state, date_parts=("era",))
    return replace(choice, date_parts=("era",))
