"""Numbers as people write them: either decimal mark, thousands, currencies and percentages."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bncore.data.options import SAY_WHICH, Reading
from bncore.errors import quoted
from bncore.model.tables import Array

_MANY_VALUES = 20
_SPACE = r"[\s\x{a0}\x{202f}]*"
_CURRENCY = r"R?\p{Sc}|zł|Kč|Ft|kr\.?|CHF|EUR|USD|GBP"
_UNITS = rf"^([-+(]?)(?:{_CURRENCY}){_SPACE}|{_SPACE}(?:%|{_CURRENCY})(\)?)$"
# Digits and signs as East Asian keyboards type them, among ordinary ones.
_FULL_WIDTH = r"^[ -~−\p{Sc}\x{ff01}-\x{ff5e}]*$"
_LAKHS = r"[1-9]\d?(,\d\d)+,\d{3}"
_NUMBER = {
    mark: rf"^[-+]?(({whole}|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"
    for mark, whole in (
        (".", r"[1-9]\d{0,2}([,'’ \x{a0}\x{202f}]\d{3})+|" + _LAKHS),
        (",", r"[1-9]\d{0,2}([.'’ \x{a0}\x{202f}]\d{3})+"),
    )
}
# Leading zeros and more digits than a float holds both mark a code, such as 007.
_CODE = r"^0\d+$|^\d{16,}$"


def all_match(texts: pa.Array, pattern: str) -> bool:
    # The first few nearly always settle it, which spares long columns a full pass.
    return all(
        pc.all(pc.match_substring_regex(part, pattern)).as_py() is not False
        for part in (texts[:50], texts[50:])
    )


def matching(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.array(pc.match_substring_regex(texts, pattern))


class Parsed(NamedTuple):
    values: Array | None
    remark: str = ""
    """What was decided on the way; or, with no values, why there are none."""


class Numerals:
    """Some different spellings, none of them a blank."""

    def __init__(self, spellings: pa.Array) -> None:
        self.spellings = self.bare = spellings
        self._bracketed = False
        if all_match(spellings, r"^[-+.,\deE]*$"):
            return
        # Only then: the same normal form would turn 10² into 102.
        if all_match(spellings, _FULL_WIDTH):
            self.spellings = pc.utf8_normalize(spellings, "NFKC")
        signed = pc.replace_substring(self.spellings, "−", "-")
        # Accountants write a currency sign and a dash for zero.
        signed = pc.replace_substring_regex(signed, r"^\p{Sc}\s*-$", "0")
        self.bare = pc.replace_substring_regex(signed, _UNITS, r"\1\2")
        # They also bracket what is negative. If everything is in brackets, those are labels.
        self._bracketed = 0 < int(matching(self.bare, r"^\(").sum()) < len(spellings)
        if self._bracketed:
            self.bare = pc.replace_substring_regex(self.bare, r"^\((\d.*)\)$", r"-\1")

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks under which every spelling is a number."""
        return [mark for mark, pattern in _NUMBER.items() if all_match(self.bare, pattern)]

    @cached_property
    def are_quantities(self) -> bool:
        return bool(len(self.bare) and self.marks and not matching(self.bare, _CODE).any())

    def numeric(self, reading: Reading) -> NDArray[np.bool_]:
        """Which spellings are numbers, under the decimal mark that makes most of them so."""
        marks = sorted(_NUMBER, key=lambda mark: mark != reading.decimal)
        return max((matching(self.bare, _NUMBER[mark]) for mark in marks), key=np.count_nonzero)

    def only(self, chosen: NDArray[np.bool_]) -> Numerals:
        part = Numerals(self.spellings.filter(chosen))
        if part.bare is not part.spellings:
            part.bare = self.bare.filter(chosen)  # What a bracket means was settled by them all.
        return part

    def obstacle(self) -> str:
        """What keeps these from being numbers, if they nearly are."""
        if len(self.bare) <= _MANY_VALUES or self.marks:
            return ""
        sample = self.spellings[:2000]
        point, comma = (matching(self.bare[:2000], pattern) for pattern in _NUMBER.values())
        strays = sample.filter(~(point | comma))
        if not len(strays) and not (point.all() or comma.all()):
            examples = sample[int(comma.argmin())].as_py(), sample[int(point.argmin())].as_py()
            return f"it mixes decimal points and commas, as in {quoted(examples)}"
        return (
            mixed_with_text("numbers", strays[0].as_py())
            if 0 < len(strays) < len(sample) / 10
            else ""
        )

    def parsed(self, reading: Reading) -> Parsed:
        """For spellings that have `marks`."""
        mark, remarks = self.marks[0], []
        if len(self.marks) > 1 and len(unclear := self.bare.filter(matching(self.bare, "[.,]"))):
            example = unclear[0].as_py()
            written = "," if "," in example else "."
            # Those who separate with semicolons mostly write a decimal comma, but not all do.
            usual = {",": ".", ";": ","}.get(reading.separator or "")
            is_open = usual is None if written == "," else usual == ","
            if is_open and not reading.decimal:
                sign = "comma" if written == "," else "point"
                return Parsed(
                    None, f'"{example}" could have a decimal or a thousands {sign}. {SAY_WHICH}'
                )
            mark = reading.decimal or usual or "."
            if "," in (written, mark):
                role = "decimal mark" if mark == written else "thousands separator"
                remarks.append(f'the mark in "{example}" was read as a {role}')
        elif reading.decimal and reading.decimal not in self.marks:
            remarks.append(f'the decimal mark can only be "{mark}"')
        digits = self.bare
        if mark == "," or not all_match(digits, r"^[-.\deE]*$"):
            digits = pc.replace_substring_regex(digits, rf"^\+|[^-+\deE{mark}]", "")
        digits = pc.replace_substring(digits, ",", ".")
        units = self._units()
        if len(units) > 1:
            return Parsed(None, f"it mixes the units {quoted(units)}")
        if units == ["%"]:
            if not all_match(self.spellings, r"^[^eE]*%\)?$|^0$"):
                return Parsed(None, "it mixes percentages with other numbers")
            # As a workbook stores them. Dividing would put some on the wrong side of a cut point.
            digits = pc.replace_substring_regex(digits, "$", "e-2")
            remarks.append("percentages were read as fractions, so 45% is 0.45")
        elif units:
            remarks.append(f'the sign "{units[0]}" was left off the numbers')
        remarks += ["numbers in brackets were read as negative"] * self._bracketed
        values = digits.cast(pa.float64()).to_numpy()
        if not np.isfinite(values).all():
            return Parsed(None, "it holds a number too large to use")
        return Parsed(values, "; ".join(remarks))

    def _units(self) -> list[str]:
        if self.bare is self.spellings:
            return []
        found = pc.extract_regex(self.spellings, rf"(?P<unit>%|{_CURRENCY})").drop_null()
        return list(pc.unique(found.field("unit")).to_pylist())


def mixed_with_text(kind: str, stray: str) -> str:
    advice = "correct that, mark it as a blank, or use the column as states"
    return f'it mixes {kind} with text such as "{stray}"; {advice}'
