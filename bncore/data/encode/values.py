"""A DataFrame's column as numbers, whatever type it has."""

import numpy as np
import pandas as pd
import pyarrow as pa

from bncore.data.encode import binning
from bncore.data.literals import number_text
from bncore.data.read.cells import Cells
from bncore.data.read.kinds import typed
from bncore.data.read.provenance import ATTRIBUTE, RowNames, provenance_of
from bncore.data.read.quantities import each_as_date, each_as_number
from bncore.errors import BncoreError
from bncore.model.coding import Coding, folded
from bncore.model.dates import part_of
from bncore.model.tables import Array

_MOST_SECONDS = 4e12
_SAMPLE = 1000


def column_of(frame: pd.DataFrame, name: str) -> pd.Series:
    if name not in frame.columns:
        raise BncoreError(f'The table has no column "{name}".')
    return frame[name]


def level_names(levels: Array | pd.Index, dates: bool = False) -> list[str]:
    """State names for a column's different values. A whole number has no ".0"."""
    if dates:
        return list(map(binning.date_text, levels))
    values = levels.tolist()
    names = [number_text(value) if isinstance(value, float) else str(value) for value in values]
    return names if len(set(names)) == len(names) else list(map(str, values))


def as_numbers(values: pd.Series) -> Array:
    """A numeric or date column as floats, dates in seconds since 1970; NaN for a blank."""
    if values.dtype.kind == "M":
        # In nanoseconds, the default, a date such as 9999-12-31 would be out of range.
        epoch = pd.Timestamp(0, tz="UTC").as_unit("s")
        values = (pd.to_datetime(values, utc=True) - epoch).dt.total_seconds()
        if values.abs().max() > _MOST_SECONDS:
            raise BncoreError(f'"{values.name}" holds a date over 100,000 years away. Correct it.')
    if values.dtype.kind == "f" and values.dtype.itemsize == 4:  # type: ignore[union-attr]
        # Widened as it is, 1.4 would become 1.39999998, and fall below a cut point at 1.4.
        spelled = pa.array(values).cast(pa.string()).cast(pa.float64())
        return np.array(spelled.to_numpy(zero_copy_only=False))
    return values.to_numpy(np.float64, na_value=np.nan)


def are_long_codes(values: pd.Series) -> bool:
    """Whole numbers of which floats could not keep two neighbours apart."""
    return values.dtype.kind in "iu" and bool((np.abs(as_numbers(values)) >= 2**53).any())


def is_source(values: pd.Series, coding: Coding) -> bool:
    """Whether these are the dates that a node is a part of, and not that part's own values."""
    is_named_so = folded(str(values.name)) == folded(coding.column or "")
    return bool(coding.part) and (is_named_so or values.dtype.kind == "M")


def numbers_in(values: pd.Series, coding: Coding | None = None) -> Array:
    """As `as_numbers`, but text is read too, as its file was. Infinity for what cannot be.

    `coding` says whether these are dates, what means a blank, and what the file leaves open.
    """
    coding = coding or Coding()
    if coding.part and is_source(values, coding):
        return part_of(numbers_in(values, coding.of_source), coding.part, coding.as_of)
    if values.dtype.kind in ("M" if coding.dates else "iufb"):
        numbers = as_numbers(values)
    else:
        codes, levels = pd.factorize(values)
        texts = level_names(pd.Index(levels).astype(object))
        numbers = np.append(numbers_spelled(texts, values, coding), np.nan)[codes]
    return np.where(np.isin(numbers, coding.blank_numbers), np.nan, numbers)


def numbers_spelled(texts: list[str], column: pd.Series, coding: Coding) -> Array:
    """For some of a column's spellings. NaN for a blank, and infinity for other text."""
    cells = Cells.of(texts)
    chosen = cells.filled & ~cells.among(coding.blanks)
    reading = provenance_of(column).reading(coding)
    parsed = (each_as_date if coding.dates else each_as_number)(cells, chosen, reading)
    if parsed.values is None:
        raise BncoreError(f'"{column.name}" cannot be read: {parsed.doubt}.')
    found = parsed.values
    if coding.dates:
        found = (found - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    by_spelling = np.where(chosen, np.where(np.isnan(found), np.inf, found), np.nan)
    return np.asarray(by_spelling.take(cells.codes))


def doubt_about(values: pd.Series, levels: pd.Index) -> str:
    """Why a column with these values was read as text, although it looks like numbers or dates."""
    provenance = provenance_of(values)
    if ATTRIBUTE not in values.attrs or values.name in provenance.as_text or levels.dtype != "str":
        return ""
    # Words sort after numbers, so both ends are looked at.
    ends = levels if len(levels) <= 2 * _SAMPLE else levels[:_SAMPLE].append(levels[-_SAMPLE:])
    return typed(Cells.of(ends.tolist()), provenance.reading()).parsed.doubt


def count_column(frame: pd.DataFrame, name: str | None) -> str | None:
    """The one named; or else the one that the file's format has for this."""
    own = provenance_of(frame).weights
    return own if name is None and own in frame.columns else name


def weights_of(frame: pd.DataFrame, name: str | None) -> Array | None:
    if (name := count_column(frame, name)) is None:
        return None
    column = column_of(frame, name)
    weights = numbers_in(column)
    bad = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))
    if len(bad):
        value = "a blank" if pd.isna(column.iloc[bad[0]]) else f'"{column.iloc[bad[0]]}"'
        raise BncoreError(
            f'The count column "{name}" has {value} in {RowNames(frame)(bad[0])}. '
            "A count is a number, zero or more."
        )
    if not weights.any():
        raise BncoreError(f'Every count in "{name}" is zero.')
    return weights
