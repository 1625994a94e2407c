"""Rows inside or under a table that are no cases: notes, totals and subtotals."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from bncore.data.numerals import matching

_TOTALS = {
    *("total", "totals", "grand total", "subtotal", "sum", "total général", "total general"),
    *("summe", "gesamt", "gesamtsumme", "gesamtergebnis", "insgesamt", "somme", "suma", "soma"),
    *("totale", "totaal", "eindtotaal", "totalt", "summa", "i alt", "yhteensä", "razem", "celkem"),
    *("összesen", "toplam", "итого", "всего", "разом", "合计", "总计", "合計", "総計", "합계"),
}
# These are also states, so they count only under a total.
_SUMMARIES = {"average", "mean", "median", "count", "min", "max", "mittelwert", "moyenne"}
_SENTENCE_OR_RULE = re.compile(r"\w[^\w ]*+ \W*+\w|^\W{3,}$")
_SUBTOTAL = r"(?i). (total|ergebnis|summe)$"
_FOOTER_ROWS, _LEAST_SUMMED = 6, 10


def row_cells(columns: Sequence[pa.DictionaryArray], row: int) -> list[str]:
    return [column[row].as_py().strip() for column in columns]


def labelled_footer(columns: Sequence[pa.DictionaryArray], rows: NDArray[Any]) -> int:
    """How many of these rows, at the bottom, are a note or a total."""
    footer = 0
    for count, row in enumerate(rows[::-1][:_FOOTER_ROWS].tolist(), 1):
        filled = [(place, cell) for place, cell in enumerate(row_cells(columns, row)) if cell]
        if not filled or count == len(rows):
            break
        place, label = filled[0]
        codes, word = columns[place].indices.to_numpy(), label.rstrip(" :").casefold()
        is_alone = len(filled) == 1 < len(columns) and place == 0
        if np.count_nonzero(codes == codes[row]) > 1:
            break
        if word in _TOTALS or (is_alone and _SENTENCE_OR_RULE.search(label)):
            footer = count
        elif not (is_alone or word in _SUMMARIES):
            break
    return footer


def summed_footer(frame: pd.DataFrame) -> int:
    """How many rows there are from one near the bottom that holds the sum of a column above it."""
    for _, column in frame.select_dtypes("number").items():
        values = column.to_numpy(np.float64, na_value=0)
        for count in range(1, min(4, len(values) - _LEAST_SUMMED + 1)):
            above, total = values[:-count], values[-count]
            # A series that doubles also ends in about the sum of the rest, but in no leap.
            if total / 3 > above.max() > 0 and np.count_nonzero(above) >= _LEAST_SUMMED:  # noqa: SIM102
                if abs((above / total).sum() - 1) < 1e-3:
                    return count
    return 0


def subtotals(columns: Sequence[pa.DictionaryArray], rows: NDArray[Any]) -> NDArray[Any]:
    """The places, among these rows, of a spreadsheet's "North Total" under each run of "North"."""
    places: list[int] = []
    for column in columns[:3]:
        is_label = matching(column.dictionary, _SUBTOTAL)
        if np.count_nonzero(is_label) > 1:
            cells = column.take(rows)
            found = np.flatnonzero(is_label[cells.indices.to_numpy()]).tolist()
            if len(found) > 1 and all(
                place and cells[place].as_py().rpartition(" ")[0] == cells[place - 1].as_py()
                for place in found
                if cells[place].as_py().casefold() not in _TOTALS
            ):
                places += found
    return np.unique(np.array(places, np.intp))
