"""How long one step of a network over time is, and when each step falls."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bncore.errors import BncoreError, counted

Unit = Literal["number", "second", "day", "working day", "month"]
SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_DAY = SECONDS["day"]
_FURTHEST = 1e12
"""For the start and the step of dates, so that NumPy can count thousands of steps."""


@dataclass(frozen=True)
class TimeStep:
    unit: Unit
    """With "number", the times are plain numbers. Days and months follow the calendar."""
    size: float = 1
    days_off: tuple[int, ...] = ()
    """For working days: those of the week that are passed over, with Monday as 0."""

    def __post_init__(self) -> None:
        if not 0 < self.size < math.inf:
            raise BncoreError("The size of a time step must be a number above zero.")
        if not set(self.days_off) < set(range(7)):
            raise BncoreError("The days off must be some of the numbers from 0 to 6.")

    def __str__(self) -> str:
        if self.unit == "number":
            return f"{self.size:.6g}"
        if self.unit == "month" and self.size == 3:
            return "1 quarter"
        if self.unit not in SECONDS:
            return counted(round(self.size), self.unit)
        seconds = self.size * SECONDS[self.unit]
        for name, length in SECONDS.items():
            count = seconds / length
            if count > 0.9 and abs(count - round(count)) < 0.01:
                return counted(round(count), name)
        return f"{seconds:.4g} seconds"


@dataclass(frozen=True)
class Calendar:
    """When the steps of one sequence fall."""

    start: float
    """A plain number; or seconds since 1970, with a time that has no date on its first day."""
    step: TimeStep

    def __post_init__(self) -> None:
        furthest = math.inf if self.step.unit == "number" else _FURTHEST
        if not (abs(self.start) < furthest and self.step.size < furthest):
            raise BncoreError("The times of the steps are out of range.")

    def label(self, index: int) -> str:
        """The time of a step, counted from 0, with as much detail as tells steps apart."""
        step = self.step
        elapsed = index * step.size
        if step.unit == "number":
            return f"{round(self.start + elapsed, 9):.15g}"
        if step.unit == "second":
            return self._clock(self.start + elapsed)
        day = np.datetime64(int(self.start // _DAY), "D")
        if step.unit == "month":
            return str(day.astype("datetime64[M]") + np.timedelta64(round(elapsed), "M"))
        works = [weekday not in step.days_off for weekday in range(7)]
        return str(np.busday_offset(day, round(elapsed), "forward", works))

    def _clock(self, seconds: float) -> str:
        if self.step.size >= 1:
            moment = np.datetime64(round(seconds), "s")
        else:
            moment = np.datetime64(round(seconds * 1000), "ms")
        date, _, time = str(moment).partition("T")
        if not (self.start % 60 or self.step.size % 60):
            time = time.removesuffix(":00")
        return time if 0 <= self.start < _DAY else f"{date} {time}"
