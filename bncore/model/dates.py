"""What a date gives besides its era: a month, a weekday or an age. All are whole numbers."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

AgeUnit = Literal["years", "months", "days"]
Part = Literal["month", "weekday", "years", "months", "days"]
"""The last three are ages, in completed units."""

CALENDAR: dict[str, tuple[str, ...]] = {
    "month": (
        *("January", "February", "March", "April", "May", "June"),
        *("July", "August", "September", "October", "November", "December"),
    ),
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
}
"""The names of the numbers 1, 2 and so on."""

_SECONDS_IN_A_DAY = 86_400
_A_MONDAY = np.datetime64("1970-01-05")


def days_of(seconds: NDArray[np.float64]) -> NDArray[np.datetime64]:
    """The calendar days, in UTC, of some finite moments."""
    return (seconds // _SECONDS_IN_A_DAY).astype(np.int64).astype("datetime64[D]")


def _completed_months(days: NDArray[np.datetime64], until: np.datetime64) -> NDArray[np.int64]:
    months = days.astype("datetime64[M]")
    last = until.astype("datetime64[M]")
    is_short = until - last < days - months
    return np.asarray((last - months).astype(np.int64) - is_short)


def part_of(seconds: NDArray[np.float64], part: Part, as_of: str | None) -> NDArray[np.float64]:
    """From moments in seconds since 1970. NaN and infinity stay. `as_of` is an age's ISO day."""
    known = np.isfinite(seconds)
    days = days_of(seconds[known])
    result = seconds.copy()
    match part:
        case "month":
            result[known] = days.astype("datetime64[M]").astype(np.int64) % 12 + 1
        case "weekday":
            result[known] = (days - _A_MONDAY).astype(np.int64) % 7 + 1
        case "days":
            result[known] = (np.datetime64(as_of) - days).astype(np.int64)
        case "months":
            result[known] = _completed_months(days, np.datetime64(as_of))
        case "years":
            result[known] = _completed_months(days, np.datetime64(as_of)) // 12
    return result
