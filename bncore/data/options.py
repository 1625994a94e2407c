"""What a user may say about a table. Anything left unsaid is worked out from the table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, get_args

from bncore.arguments import refusal
from bncore.data.literals import MARKS, Mark, number_text, parse_date
from bncore.errors import BncoreError
from bncore.model.dates import AgeUnit

Use = Literal["states", "bins", "continuous", "omit"]
DatePartName = Literal["era", "month", "weekday", "age"]
EVERY_COLUMN = ""
"""The key in `Reading.blanks` for spellings that mean a blank wherever they stand."""


def _require(is_met: bool, option: str, expected: str, given: object) -> None:
    if not is_met:
        raise refusal(given, option, expected)


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and 0 <= int(value) <= 10**9


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _texts(option: str, given: Any) -> tuple[str, ...]:
    """Names or spellings, of which some may be given as numbers. One alone needs no list."""
    listed = list(given) if _is_list(given) else [given]
    is_plain = all(isinstance(each, str | Real) for each in listed)
    _require(is_plain, option, "text or numbers", given)
    return tuple(number_text(each) if isinstance(each, float) else str(each) for each in listed)


@dataclass(frozen=True)
class Reading:
    """How to read a file."""

    separator: str | None = None
    encoding: str | None = None
    skip_rows: int | None = None
    """Rows above the header, or above the data if there is no header."""
    header: bool | None = None
    """Whether the columns have names."""
    header_rows: int | None = None
    """How many rows the names take, such as 2 with a row of units."""
    skip_footer: int | None = None
    """Rows under the data, not counting empty ones."""
    skip_lines: tuple[int, ...] | None = None
    """Rows among the data that are no cases, such as subtotals, by their numbers in the file."""
    sheet: str | None = None
    decimal: Mark | None = None
    day_first: bool | None = None
    match_case: bool | None = None
    """Whether spellings that differ only in case stay apart, as the genotypes Aa and AA."""
    blanks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For some columns, exactly which spellings mean a blank, besides an empty cell. A plain list
    adds to the usual ones in every column."""
    as_text: tuple[str, ...] = ()
    """Columns to keep just as they are spelled, such as the versions 3.1 and 3.10."""
    quotes: bool | None = None
    """Whether a " at the start of a cell opens a quotation, and is no ditto or inch mark."""

    def __post_init__(self) -> None:
        for option, value in vars(self).items():
            if value is not None:
                _check_reading_option(option, value)
        if None not in (self.header, self.header_rows) and self.header != bool(self.header_rows):
            raise BncoreError("`header` and `header_rows` contradict each other. Give only one.")
        blanks: Any = {} if self.blanks is None else self.blanks
        by_column = blanks if isinstance(blanks, Mapping) else {EVERY_COLUMN: blanks}
        tidied = {
            "blanks": {str(name): _texts("blanks", each) for name, each in by_column.items()},
            "as_text": _texts("as_text", () if self.as_text is None else self.as_text),
            "skip_lines": None if self.skip_lines is None else tuple(map(int, self.skip_lines)),
        }
        for option, value in tidied.items():
            object.__setattr__(self, option, value)

    @property
    def named_columns(self) -> list[str]:
        """Those that `blanks` and `as_text` speak of."""
        return [name for name in (*self.blanks, *self.as_text) if name != EVERY_COLUMN]


def _check_reading_option(option: str, value: Any) -> None:
    if option == "separator":
        is_sign = isinstance(value, str) and len(value) == 1 and value.isascii()
        is_sign = is_sign and value not in '"\r\n\0'
        _require(is_sign, option, "one ASCII character, such as a comma", value)
    elif option in ("encoding", "sheet"):
        _require(isinstance(value, str), option, "a name", value)
    elif option in ("skip_rows", "header_rows", "skip_footer"):
        _require(_is_count(value), option, "a number of rows, from 0 to a billion", value)
    elif option == "skip_lines":
        is_numbers = _is_list(value) and hasattr(value, "__len__") and all(map(_is_count, value))
        _require(is_numbers, option, "a list of row numbers", value)
    elif option in ("header", "day_first", "match_case", "quotes"):
        # In pandas, header=0 means that there is one. Neither meaning may be assumed.
        _require(type(value).__name__ == "bool", option, "True or False", value)
    elif option == "decimal":
        _require(isinstance(value, str) and value in MARKS, option, '"." or ","', value)


class Question(NamedTuple):
    """What a file leaves open. Each answer has its wording and the reading options that give it."""

    text: str
    answers: dict[str, dict[str, Any]]

    @property
    def option(self) -> str:
        """The field of `Reading` that it is about."""
        return next(iter(next(iter(self.answers.values()))))


@dataclass(frozen=True)
class Column:
    """What one column becomes in learning. Whatever is left out is worked out from its values.

    >>> import pandas
    >>> table = pandas.DataFrame({"Age": range(100)})
    >>> columns = {"Age": bncore.Column(use="bins", cuts=[18, 65])}
    >>> len(bncore.learn(table, columns=columns).network.states("Age"))
    3
    >>> table = pandas.DataFrame({"Joined": pandas.date_range("2020-01-01", "2024-12-31")})
    >>> columns = {"Joined": bncore.Column(date_parts=["weekday", "age"])}
    >>> bncore.learn(table, columns=columns).network.nodes
    ['Joined (weekday)', 'Joined (age in months)']
    """

    use: Use | None = None
    """One of "states" (one for each value), "bins", "continuous" and "omit"."""
    bins: int | None = None
    """How many. By default 3 to 5, by the number of rows."""
    binning: Literal["quantile", "width"] = "quantile"
    """Whether the bins hold equal counts, or have equal widths."""
    cuts: tuple[float | str, ...] = ()
    """Cut points, in place of `bins` and `binning`; dates as ISO text."""
    pool_below: float | None = None
    """States with a smaller share of the rows are pooled into one."""
    blank_is_state: bool | None = None
    """Whether a blank is a state of its own. By default it is unobserved, unless it says much
    about a target that is learned for."""
    order: tuple[str, ...] = ()
    """States in the order wanted. Any others follow."""
    date_parts: tuple[DatePartName, ...] = ()
    """What a column of dates gives, each as a node: any of "era" (the default), "month", "weekday"
    and "age". With an age, the options above are the age's."""
    as_of: str | None = None
    """The day on which the age is taken. By default, the column's latest."""
    age_unit: AgeUnit | None = None
    """One of "years", "months" and "days". By default, the largest in which the ages span eight."""

    def __post_init__(self) -> None:
        uses = '"states", "bins", "continuous" or "omit"'
        _require(self.use in (None, *get_args(Use)), "use", uses, self.use)
        binnings = '"quantile" or "width"'
        _require(self.binning in ("quantile", "width"), "binning", binnings, self.binning)
        _require(self.bins is None or _is_count(self.bins), "bins", "a number of bins", self.bins)
        share = self.pool_below or 0
        is_share = isinstance(share, Real) and 0 <= share <= 1
        _require(is_share, "pool_below", "a share of the rows, from 0 to 1", share)
        is_truth = self.blank_is_state in (True, False, None)
        _require(is_truth, "blank_is_state", "True or False", self.blank_is_state)
        cuts = () if self.cuts is None else self.cuts
        _require(_is_list(cuts), "cuts", "a list of cut points", cuts)
        _require(_is_list(self.order), "order", "a list of states", self.order)
        object.__setattr__(self, "cuts", tuple(cuts))
        object.__setattr__(self, "order", _texts("order", self.order))
        self._tidy_dates()

    def _tidy_dates(self) -> None:
        parts = _texts("date_parts", () if self.date_parts is None else self.date_parts)
        names = get_args(DatePartName)
        expected = 'a list of "era", "month", "weekday" and "age"'
        _require(set(parts) <= set(names), "date_parts", expected, self.date_parts)
        object.__setattr__(self, "date_parts", tuple(name for name in names if name in parts))
        units = '"years", "months" or "days"'
        _require(self.age_unit in (None, *get_args(AgeUnit)), "age_unit", units, self.age_unit)
        if "age" not in parts and (self.as_of is not None or self.age_unit):
            raise BncoreError('`as_of` and `age_unit` are for an age. Add "age" to `date_parts`.')
        if self.as_of is not None:
            day = date(1970, 1, 1) + timedelta(seconds=parse_date(self.as_of))
            object.__setattr__(self, "as_of", day.isoformat())


Columns = Mapping[str, Column] | Literal["continuous"] | None
"""Choices for some columns; or "continuous", to keep all numbers that would be binned."""
