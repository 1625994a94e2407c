"""Tables out, safe to open in a spreadsheet."""

from __future__ import annotations

import re

import pandas as pd

_FORMULA = re.compile(r"\s*[-+=@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d++\.?\d*")


def _inert(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def to_csv(frame: pd.DataFrame, for_excel: bool = True) -> bytes:
    """CSV in which no text can run as a formula. `read_table` takes the guard off again.

    `for_excel` adds the byte-order mark without which Excel would not read it as UTF-8.
    """
    safe = frame.copy(deep=False)
    for place, (_, values) in enumerate(frame.items()):
        if values.dtype.kind == "O":
            safe.isetitem(place, values.map(_inert, na_action="ignore"))  # type: ignore[arg-type]
    header = [str(_inert(name)) for name in frame.columns]
    # With these line ends, a cell holding either line-break character is quoted.
    text = safe.to_csv(index=False, header=header, lineterminator="\r\n")
    return text.encode("utf-8-sig" if for_excel else "utf-8")
