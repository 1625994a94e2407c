"""A column of times as numbers that are evenly spaced when the times are."""

import itertools
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from bncore.data import literals
from bncore.data.encode.values import as_numbers, numbers_in
from bncore.data.read.provenance import RowNames
from bncore.errors import BncoreError
from bncore.model.tables import Array
from bncore.model.time_step import TimeStep

_Reader = Callable[[str], date | None]
_FEWEST_WORKING_DAYS = 15
_MONTH_SLACK = 4


class Ticks(NamedTuple):
    values: Array
    unit: TimeStep
    """What 1 among them stands for."""
    whole: bool = False
    """Whether they count something, so that a step may be shorter than any gap."""
    dates: Array | None = None
    """If they are dates: each as its own clock showed it, in seconds since 1970."""


def _calendar_days(times: pd.Series) -> pd.Series | None:
    """Readings at one time of day are counted by the calendar, even if the clocks change."""
    clock = times.dt.tz_localize(None)
    clock -= clock.iloc[0] - clock.dt.normalize().iloc[0]
    days = clock.dt.round("D")
    is_even = (clock - days).abs().max() <= pd.Timedelta(hours=1)
    return days if is_even and days.nunique() == clock.nunique() else None


def _unit_of(days: pd.Series | None) -> TimeStep:
    if days is None:
        return TimeStep("second")
    spreads = np.ptp(days.dt.day), np.ptp(days.dt.days_in_month - days.dt.day)
    if min(spreads) <= _MONTH_SLACK and _months(days).nunique() == days.nunique() > 1:
        return TimeStep("month")
    works = np.bincount(days.dt.day_of_week, minlength=7) > 0
    has_weekend = works.sum() == 5 and not (works | np.roll(works, 1)).all()
    if days.nunique() >= _FEWEST_WORKING_DAYS and has_weekend:
        return TimeStep("working day", days_off=tuple(np.flatnonzero(~works).tolist()))
    return TimeStep("day")


def _months(days: pd.Series) -> pd.Series:
    return pd.Series(12.0 * days.dt.year + days.dt.month)


def _of_dates(times: pd.Series, step: TimeStep | None) -> Ticks:
    return _counted(times, step)._replace(dates=as_numbers(times.dt.tz_localize(None)))


def _counted(times: pd.Series, step: TimeStep | None) -> Ticks:
    days = _calendar_days(times)
    unit = replace(step, size=1) if step and step.unit != "number" else _unit_of(days)
    if unit.unit == "second":
        return Ticks(as_numbers(times), unit)
    if days is None:
        days = times.dt.tz_localize(None).dt.normalize()
    if unit.unit == "month":
        return Ticks(_months(days).to_numpy(), unit, True)
    dates = days.to_numpy("datetime64[D]")
    if unit.unit == "day":
        return Ticks(dates.astype(np.float64), unit, True)
    works = [day not in unit.days_off for day in range(7)]
    is_working = np.is_busday(dates, works)
    if not is_working.all():
        day = dates[is_working.argmin()].item()
        raise BncoreError(f"This network counts working days, and {day} is a {day:%A}.")
    return Ticks(np.busday_count(dates.min(), dates, works).astype(np.float64), unit, True)


def _of_each(texts: list[str], read: _Reader, step: TimeStep | None) -> list[Ticks]:
    """Nothing, unless every text can be read."""
    moments = list(itertools.takewhile(bool, map(read, texts)))
    if len(moments) < len(texts):
        return []
    return [_of_dates(pd.Series(np.array(moments, dtype="datetime64[us]")), step)]


def _clock(text: str) -> datetime | None:
    since_midnight = literals.read_clock(text)
    return None if since_midnight is None else datetime(1970, 1, 1) + since_midnight


def _week(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if "W" in text else None
    except ValueError:
        return None


def _compact(digits: str) -> date | None:
    """20240131, or 202401."""
    if not re.fullmatch(r"(19|20)\d{4}(\d\d)?", digits):
        return None
    return literals.read_date(f"{digits[:4]}-{digits[4:6]}-{digits[6:] or '01'}")


def readings(times: pd.Series, step: TimeStep | None = None) -> list[Ticks]:
    """One way to read the column; or two, if day and month could be either way round.

    Dates are counted in the unit of `step`, if it has one.
    """
    if times.dtype.kind == "M":
        return [_of_dates(times, step)]
    numbers = numbers_in(times)
    usable = np.abs(numbers) < 2**53
    if usable.all():
        whole = not (numbers % 1).any()
        if whole and numbers.min() > 190_000:
            digits = numbers.astype(np.int64).astype(str).tolist()
            if dates := _of_each(digits, _compact, step):
                return dates
        return [Ticks(numbers, TimeStep("number"), whole)]
    spelled = times.astype(str).str.replace(r"(?i)^(Q[1-4])[- /]?(\d{4})$", r"\2 \1", regex=True)
    quarters = spelled.str.extract(r"(?i)^(\d{4})[- ]?Q([1-4])$").astype(float)
    if quarters.notna().all(axis=None):
        firsts = {"year": quarters[0], "month": 3 * quarters[1] - 2, "day": 1}
        return [_of_dates(pd.to_datetime(pd.DataFrame(firsts)), step or TimeStep("month"))]
    texts = spelled.tolist()
    days: list[_Reader] = [partial(literals.read_date, day_first=first) for first in (True, False)]
    readers: list[_Reader] = [literals.read_month, _clock, _week, *days]
    found = [ticks for read in readers for ticks in _of_each(texts, read, step)]
    if not found:
        readable = [any(read(text) for read in days) for text in texts[:10_000]]
        row = readable.index(False) if any(readable) and not all(readable) else usable.argmin()
        raise BncoreError(
            f'The time column "{times.name}" has "{times.iloc[row]}" in {RowNames(times)(row)}. It '
            "needs numbers, or dates such as 2024-12-31."
        )
    return found
