"""What a column of text holds: numbers, dates or states. All work is on its distinct spellings."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bncore.data.options import Reading
from bncore.errors import quoted

ALWAYS_BLANK = ("?", "nan", "#n/a", "<na>", "nat", "\\n")
BLANK_AMONG_NUMBERS = (
    *("na", "n/a", "n.a.", "null", "nil", "none", "missing", "unknown"),
    *("-", "--", "–", "—", ".", "..", "#div/0!", "#value!", "#num!", "#ref!"),
)
SAY_WHICH = "Say which, in the options for reading the table"
_FEW_VALUES, _MANY_VALUES = 10, 20

_UNITS = r"^[$€£¥]\s?|[\s\x{a0}\x{202f}]?[%$€£]$"
# Digits and signs as East Asian keyboards type them, among ordinary ones.
_FULL_WIDTH = r"^[ -~−€£¥\x{ff01}-\x{ff5e}\x{ffe5}]*$"
_NUMBER = {
    ".": r"^[-+]?(([1-9]\d{0,2}([,'’ \x{a0}\x{202f}]\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$",
    ",": r"^[-+]?(([1-9]\d{0,2}([.'’ \x{a0}\x{202f}]\d{3})+|\d+)(,\d*)?|,\d+)([eE][-+]?\d+)?$",
}
# Leading zeros and more digits than a float holds both mark a code, such as 007.
_CODE = r"^0\d+$|^\d{16,}$"
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_PLAIN_DATES = (
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
)
_DAY_FIRST_DATES = ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y")
_LADDERS = (
    ("very low", "low", "medium", "normal", "average", "avg", "moderate", "high", "very high"),
    ("none", "mild", "moderate", "severe"),
    ("small", "medium", "large"),
    ("never", "rarely", "sometimes", "often", "always"),
    ("strongly disagree", "disagree", "neutral", "agree", "strongly agree"),
)


@dataclass
class Typed:
    values: pd.Series
    blanks: dict[str, int] = field(default_factory=dict)
    """The spellings, besides an empty cell, that were read as a blank, and how often."""
    kept: list[str] = field(default_factory=list)
    """Spellings that could mean a blank and were read as states."""
    notes: list[str] = field(default_factory=list)
    doubt: str = ""
    """Why the column stayed text although it looks like numbers or dates."""


def _all_match(texts: pa.Array, pattern: str) -> bool:
    # The first few nearly always settle it, which spares long columns a full pass.
    return all(
        pc.all(pc.match_substring_regex(part, pattern)).as_py() is not False
        for part in (texts[:50], texts[50:])
    )


def _are_whole(numbers: NDArray[Any]) -> bool:
    return not (numbers % 1).any()


class TextColumn:
    def __init__(self, cells: pa.DictionaryArray) -> None:
        self.codes = cells.indices.fill_null(len(cells.dictionary)).to_numpy()
        spellings = pa.concat_arrays([cells.dictionary.cast(pa.string()), pa.array([""])])
        self.spellings = pc.utf8_trim_whitespace(spellings)
        self.counts = np.bincount(self.codes, minlength=len(spellings))

    def _among(self, words: tuple[str, ...]) -> NDArray[np.bool_]:
        lower = pa.array([word.strip().lower() for word in ("", *words)])
        return np.array(pc.is_in(pc.utf8_lower(self.spellings), lower))

    @cached_property
    def _markers(self) -> NDArray[np.bool_]:
        return self._among(ALWAYS_BLANK + BLANK_AMONG_NUMBERS)

    def _bare(self, blank: NDArray[np.bool_]) -> tuple[pa.Array, pa.Array]:
        """The spellings in use, in ordinary digits, and the same without units."""
        used = self.spellings.filter(~blank & (self.counts > 0))
        if _all_match(used, r"^[-+.,\deE]*$"):
            return used, used
        # Only then: the same normal form would turn 10² into 102.
        narrow = pc.utf8_normalize(used, "NFKC") if _all_match(used, _FULL_WIDTH) else used
        bare = pc.replace_substring(pc.replace_substring_regex(narrow, _UNITS, ""), "−", "-")
        return narrow, bare

    @cached_property
    def decimal_marks(self) -> list[str]:
        """The decimal marks under which every cell is a number."""
        return self._marks(self._bare(self._markers)[1])

    @staticmethod
    def _marks(bare: pa.Array) -> list[str]:
        marks = [mark for mark, pattern in _NUMBER.items() if _all_match(bare, pattern)]
        is_code = marks and pc.any(pc.match_substring_regex(bare, _CODE)).as_py()
        return marks if len(bare) and not is_code else []

    def typed(self, reading: Reading, blanks: tuple[str, ...] | None = None) -> Typed:
        """`blanks` are the spellings that mean a blank, if the user has said which."""
        blank = self._markers if blanks is None else self._among(blanks)
        used, bare = self._bare(blank)
        marks = self.decimal_marks if blanks is None else self._marks(bare)
        values, remark = _numbers(used, bare, marks, reading) if marks else _dates(used, reading)
        if values is not None and blanks is None and marks and len(values) <= _FEW_VALUES:
            # Beside a few whole numbers, "None" is an answer: None, 1, 2.
            is_none = self._among(("none",)) & ~self._among(()) & (self.counts > 0)
            values = None if is_none.any() and _are_whole(values) else values
        if values is None:
            result = self._states(self._among(ALWAYS_BLANK) if blanks is None else blank, reading)
            result.doubt = remark or ("" if marks else _stray_text(bare))
            return result
        by_code = np.full(len(blank), None if values.dtype.kind == "M" else np.nan, values.dtype)
        by_code[~blank & (self.counts > 0)] = values
        column = pd.Series(by_code[self.codes])
        if marks and (np.abs(values) < 2**53).all() and _are_whole(values):
            column = column.astype("Int64")
        return Typed(column, self._found(blank), notes=[remark] if remark else [])

    def _found(self, chosen: NDArray[np.bool_]) -> dict[str, int]:
        found: dict[str, int] = {}
        for code in np.flatnonzero(chosen & (self.counts > 0)):
            if spelling := self.spellings[code].as_py():
                found[spelling] = found.get(spelling, 0) + int(self.counts[code])
        return found

    def _states(self, blank: NDArray[np.bool_], reading: Reading) -> Typed:
        # An apostrophe is how a spreadsheet, and our own export, keeps text from being a formula.
        spellings = pc.replace_substring_regex(self.spellings, r"^'([-+=@])", r"\1")
        used = ~blank & (self.counts > 0)
        encoded = spellings.filter(used).dictionary_encode()
        texts, text_codes = encoded.dictionary, encoded.indices.to_numpy()
        keys = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFC"), r"[\s\x{a0}]+", " ")
        keys = keys if reading.match_case else pc.utf8_lower(keys)
        words = keys.dictionary_encode().indices.to_numpy()
        # Not pandas: its grouping costs milliseconds for each of what may be thousands of columns.
        order = pc.sort_indices(texts).to_numpy()
        totals = np.bincount(text_codes, self.counts[used])
        order = order[np.argsort(-totals[order], kind="stable")]
        commonest = order[np.unique(words[order], return_index=True)[1]]
        names = texts.take(commonest).to_pylist()
        states = in_natural_order(names)
        place = {state: number for number, state in enumerate(states)}
        by_code = np.full(len(blank), -1, dtype=np.int32)
        by_code[used] = np.array([place[name] for name in names])[words[text_codes]]
        categories = pd.Index(states, dtype="str")
        result = Typed(pd.Series(pd.Categorical.from_codes(by_code[self.codes], categories)))
        result.blanks, result.kept = self._found(blank), list(self._found(self._markers & ~blank))
        if merged := sorted(texts.take(np.delete(np.arange(len(texts)), commonest)).to_pylist()):
            result.notes.append(f"{quoted(merged, 4)} joined a commoner spelling of the same word")
        return result


def _stray_text(spellings: pa.Array) -> str:
    """What keeps these from being numbers, if that is only a few among many."""
    if len(spellings) <= _MANY_VALUES:
        return ""
    sample = spellings[:2000]
    strays = sample.filter(pc.invert(pc.match_substring_regex(sample, "|".join(_NUMBER.values()))))
    if not 0 < len(strays) < len(sample) / 10:
        return ""
    return (
        f'it mixes numbers with text such as "{strays[0].as_py()}"; mark that as a blank to use it'
    )


def _numbers(
    used: pa.Array, bare: pa.Array, marks: list[str], reading: Reading
) -> tuple[NDArray[np.float64] | None, str]:
    mark, remark = marks[0], ""
    if len(marks) > 1 and len(unclear := bare.filter(pc.match_substring_regex(bare, "[.,]"))):
        example = unclear[0].as_py()
        written = "," if "," in example else "."
        # Those who separate with semicolons mostly write a decimal comma, but by no means all.
        usual = {",": ".", ";": ","}.get(reading.separator or "")
        is_open = usual is None if written == "," else usual == ","
        if is_open and not reading.decimal:
            sign = "comma" if written == "," else "point"
            return None, f'"{example}" could have a decimal or a thousands {sign}. {SAY_WHICH}'
        mark = reading.decimal or usual or "."
        if "," in (written, mark):
            role = "decimal mark" if mark == written else "thousands separator"
            remark = f'the mark in "{example}" was read as a {role}'
    digits = bare
    if mark == "," or not _all_match(bare, r"^[-.\deE]*$"):
        digits = pc.replace_substring_regex(bare, rf"^\+|[^-+\deE{mark}]", "")
    values = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    if not np.isfinite(values).all():
        return None, "it holds a number too large to use"
    if bare is not used:
        units = pc.unique(pc.replace_substring_regex(used, "[^%$€£¥]", "")).to_pylist()
        if len(units := [unit for unit in units if unit]) > 1:
            return None, f"it mixes the units {quoted(units)}"
        remark = f'the sign "{units[0]}" was left off the numbers' if units else remark
    return values, remark


def with_decimal_point(text: str) -> str:
    """From a table with decimal commas. What is no number there stays as it is."""
    spelled = pa.array([text])
    if not _all_match(spelled, _NUMBER[","]):
        return text
    return re.sub(r"[^-+\deE,]", "", text).replace(",", ".")


def _dates(used: pa.Array, reading: Reading) -> tuple[NDArray[np.datetime64] | None, str]:
    if not len(used) or not _all_match(
        used, r"^(\d{1,4}[-/. ]\w{1,9}[-/. ]\d|[A-Za-z]{3,9} \d+,? \d{4})"
    ):
        return None, ""
    texts = used.to_pandas()

    def parsed(*formats: str) -> NDArray[np.datetime64] | None:
        for form in formats:
            for time in ("",) if form == "ISO8601" else _TIMES:
                try:
                    pd.to_datetime(texts[:3], format=form + time, utc=True)
                    moments = pd.to_datetime(texts, format=form + time, utc=True)
                except ValueError:
                    continue
                return moments.dt.tz_localize(None).to_numpy("datetime64[us]")  # type: ignore[no-any-return]
        return None

    if (plain := parsed("ISO8601", *_PLAIN_DATES)) is not None:
        return plain, ""
    day_first = parsed(*_DAY_FIRST_DATES)
    month_first = parsed(*(re.sub("%d(.)%m", r"%m\1%d", form) for form in _DAY_FIRST_DATES))
    if day_first is None or month_first is None or (day_first == month_first).all():
        return (month_first if day_first is None else day_first), ""
    if reading.day_first is None:
        example = texts[int((day_first != month_first).argmax())]
        return None, f'"{example}" could have the day or the month first. {SAY_WHICH}'
    return (day_first if reading.day_first else month_first), ""


def in_natural_order(states: list[str]) -> list[str]:
    """Low before high, "<20" before "20-39" before "100+", and otherwise alphabetical."""
    if len(states) > 2000:
        return sorted(states)
    for ladder in _LADDERS:
        if all(state.lower() in ladder for state in states):
            return sorted(states, key=lambda state: (ladder.index(state.lower()), state))

    def key(state: str) -> tuple[object, ...]:
        if bound := re.match(r"([<≤>≥]?)(=?)\s*[(\[]?(-?\d+\.?\d*)", state):
            side = {"<": -1, "≤": -1, "": 0}.get(bound[1], 1)
            return 0, float(bound[3]), side, state
        parts = re.split(r"(\d{1,18})", state.casefold())
        return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], state

    return sorted(states, key=key)
