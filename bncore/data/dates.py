"""Dates as people write them. A column is read in one format throughout."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from bncore.data.numerals import matching
from bncore.data.options import SAY_WHICH, Reading

_LOOKS_LIKE_A_DATE = r"^(\d{1,4}[-/. ]\w{1,9}[-/. ]\d|[A-Za-z]{3,9} \d+,? \d{4})"
TIMES_OF_DAY = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_PLAIN = (
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
)
_DAY_FIRST = ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y")
_MONTH_FIRST = tuple(re.sub("%d(.)%m", r"%m\1%d", form) for form in _DAY_FIRST)
_LAST_SHORT_YEAR = 2039
_SAMPLE = 20


class Dates(NamedTuple):
    moments: NDArray[np.datetime64] | None
    """NaT for a spelling that is no date."""
    remark: str = ""
    """What was decided on the way; or, with no moments, what must be."""


class _Attempt(NamedTuple):
    moments: pd.Series
    form: str
    hits: int


def _best(texts: pd.Series, forms: Iterable[str]) -> _Attempt:
    """The first format that reads every text, or else the one that reads most."""
    best, sample = _Attempt(texts, "", 0), texts[:_SAMPLE]
    for form in (
        day + time for day in forms for time in (("",) if day == "ISO8601" else TIMES_OF_DAY)
    ):
        if pd.to_datetime(sample, format=form, utc=True, errors="coerce").count():
            moments = pd.to_datetime(texts, format=form, utc=True, errors="coerce")
            if (hits := moments.count()) > best.hits:
                best = _Attempt(moments.dt.tz_localize(None), form, hits)
            if hits == len(texts):
                break
    return best


def dates_among(spellings: pa.Array, reading: Reading) -> Dates:
    if not matching(spellings[:_SAMPLE], _LOOKS_LIKE_A_DATE).any():
        return Dates(None)
    # pandas would take "2024" and "now" for dates.
    likely = matching(spellings, _LOOKS_LIKE_A_DATE)
    texts = spellings.filter(likely).to_pandas().str.removesuffix(" UTC")
    texts = texts.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)  # As many logs have it.
    found = _best(texts, ("ISO8601", *_PLAIN))
    if found.hits < len(texts):
        day, month = _best(texts, _DAY_FIRST), _best(texts, _MONTH_FIRST)
        if day.hits == month.hits > found.hits and not day.moments.equals(month.moments):
            if reading.day_first is None:
                example = texts[int((day.moments != month.moments).argmax())]
                return Dates(
                    None, f'"{example}" could have the day or the month first. {SAY_WHICH}'
                )
            found = day if reading.day_first else month
        else:
            found = max(found, day, month, key=lambda attempt: attempt.hits)
    if not found.hits:
        return Dates(None)
    moments, remark = found.moments, ""
    if "%y" in found.form:
        moments = moments.mask(
            moments.dt.year > _LAST_SHORT_YEAR, moments - pd.DateOffset(years=100)
        )
        first = int(moments.notna().argmax())
        remark = (
            f'"{texts[first]}" was read as {moments[first]:%Y-%m-%d}; a year of two digits is '
            f"taken to be from {_LAST_SHORT_YEAR - 99} to {_LAST_SHORT_YEAR}"
        )
    elif found.form == "ISO8601" and matching(spellings, r":\d\d(\.\d+)? ?[-+](0?[1-9]|1\d)").any():
        remark = "times with a zone were moved to UTC"
    every = np.full(len(spellings), None, "datetime64[us]")
    every[likely] = moments.to_numpy("datetime64[us]")
    return Dates(every, remark)
