"""What a user may say about a table. Anything left unsaid is worked out from the table."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from bncore.errors import BncoreError

Use = Literal["states", "bins", "continuous", "omit"]
SAY_WHICH = "Say which, in the options for reading the table"


@dataclass(frozen=True)
class Reading:
    """How to read a file."""

    separator: str | None = None
    encoding: str | None = None
    skip_rows: int | None = None
    """Rows above the header, or above the data if there is no header."""
    header: bool | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    match_case: bool = False
    """Keep spellings apart that differ only in case, as the genotypes Aa and AA."""
    blanks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For some columns, exactly which spellings mean a blank, besides an empty cell."""
    as_text: tuple[str, ...] = ()
    """Columns to keep just as they are spelled, such as the versions 3.1 and 3.10."""
    skip_footer: int | None = None
    """Rows under the data, not counting empty ones."""

    def __post_init__(self) -> None:
        if self.separator is not None and (
            len(self.separator) != 1 or self.separator in '"\r\n' or not self.separator.isascii()
        ):
            raise BncoreError("The separator must be one ASCII character, such as a comma.")
        if isinstance(self.as_text, str):
            raise BncoreError(f'Give `as_text` as a list, such as ["{self.as_text}"].')
        if self.decimal not in (None, ".", ","):
            raise BncoreError('The decimal mark must be "." or ",".')
        if not all(0 <= (count or 0) <= 10**9 for count in (self.skip_rows, self.skip_footer)):
            raise BncoreError("The number of rows to skip cannot be negative, or over a billion.")


@dataclass(frozen=True)
class Column:
    """What one column becomes."""

    use: Use | None = None
    bins: int | None = None
    binning: Literal["quantile", "width"] = "quantile"
    cuts: tuple[float | str, ...] = ()
    """Cut points, in place of `bins` and `binning`; dates as ISO text."""
    pool_below: float | None = None
    """States with a smaller share of the rows are pooled into one."""
    blank_is_state: bool = False

    def __post_init__(self) -> None:
        if self.use not in (None, *get_args(Use)):
            raise BncoreError('A column\'s use is "states", "bins", "continuous" or "omit".')
        if self.binning not in ("quantile", "width"):
            raise BncoreError('Binning is by "quantile" or by "width".')
        if not 0 <= (self.pool_below or 0) <= 1:
            raise BncoreError("The share below which states are pooled must be from 0 to 1.")


Columns = Mapping[str, Column] | Literal["continuous"] | None
"""Choices for some columns; or "continuous", to keep all numbers that would be binned."""
