"""From a workbook's bytes to a grid."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
lazy from defusedxml.ElementTree import iterparse
lazy from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from bncore import files, limits
from bncore.data.literals import Mark, number_text
from bncore.data.options import Reading
from bncore.data.read.cells import Cells
from bncore.data.read.grid import Grid, check_extent
from bncore.errors import BncoreError, quoted

_Merge = tuple[range, range]
"""The rows and the columns of a merged cell."""
_Corners = tuple[tuple[int, int], tuple[int, int]]
_OPEN_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def _cell_text(value: object, decimal: Mark | None) -> str:
    """A stored number gets the mark by which numbers typed as text are to be read."""
    if isinstance(value, float):
        is_long_code = value.is_integer() and abs(value) < 2**63
        return str(int(value)) if is_long_code else number_text(value).replace(".", decimal or ".")
    return value.isoformat() if isinstance(value, datetime) else str(value)


def grid_of(content: bytes, name: str, reading: Reading) -> Grid:
    try:
        if content.startswith(b"PK"):
            size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            files.check_size(size, name, limits.DATA_FILE_BYTES)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        # calamine cannot list the merged cells of an OpenDocument file.
        has_merges = b"opendocument" not in content[:200]
        sheet = _sheet(book, name, reading.sheet, has_merges)
        check_extent(sheet.height, sheet.width)
        rows = sheet.to_python(skip_empty_area=True)
        corners = sheet.merged_cell_ranges if has_merges else _spanned(content, sheet.name)
        merges = _merges(sheet, corners)
    except BaseException as error:
        # A panic in calamine, as over an absurd date, is of a class that cannot be imported.
        faults = CalamineError, zipfile.BadZipFile, NotImplementedError, ValueError, SyntaxError
        is_fault = isinstance(error, faults) or type(error).__name__ == "PanicException"
        if isinstance(error, BncoreError) or not is_fault:
            raise
        raise BncoreError(f'"{name}" cannot be read as a workbook: {error}.') from None
    if not rows:
        raise BncoreError(f'The sheet "{sheet.name}" of "{name}" has no rows.')
    check_extent(sum(len(down) + len(across) for down, across in merges), 1)
    spans: dict[int, list[range]] = {}
    for down, across in merges:
        for row in down[1:]:
            rows[row][across[0]] = rows[down[0]][across[0]]
        if len(across) > 1:
            spans.setdefault(down[0], []).append(across)
    columns = [
        Cells.of([_cell_text(value, reading.decimal) for value in values])
        for values in zip(*rows, strict=True)
    ]
    lines = np.arange(len(rows)) + sheet.start[0] + 1
    settled = replace(reading, sheet=sheet.name, separator=None, encoding=None)
    grid = Grid(columns, lines, settled, spans=spans, sheets=book.sheet_names)
    if len(book.sheet_names) > 1:
        grid.notes.append(f'Read the sheet "{sheet.name}" of {quoted(book.sheet_names)}.')
    if any(len(down) > 1 for down, _ in merges):
        grid.notes.append("Cells merged downwards count in each of their rows.")
    return grid


def _sheet(book: Any, name: str, wanted: str | None, has_merges: bool) -> Any:
    if wanted is not None and wanted not in book.sheet_names:
        raise BncoreError(f'"{name}" has no sheet "{wanted}": {quoted(book.sheet_names)}.')
    if not book.sheet_names:
        raise BncoreError(f'"{name}" has no sheets.')
    shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    candidates = [wanted] if wanted else shown or book.sheet_names
    sheets = (book.get_sheet_by_name(each, load_merged_cells=has_merges) for each in candidates)
    # A first sheet that holds only notes is passed over.
    return max(sheets, key=lambda each: (each.height > 1) + (each.width > 1))


def _spanned(content: bytes, sheet_name: str) -> Iterator[_Corners]:
    """The merged cells of an OpenDocument sheet, which each say how far they reach."""

    def count(element: Any, attribute: str) -> int:
        return int(element.get(f"{_OPEN_TABLE}number-{attribute}", 1))

    xml = zipfile.ZipFile(io.BytesIO(content)).read("content.xml")
    if b"-spanned" not in xml:
        return
    row = 0
    is_wanted = False
    for event, element in iterparse(io.BytesIO(xml), ("start", "end")):
        if event == "start" and element.tag == f"{_OPEN_TABLE}table":
            is_wanted = element.get(f"{_OPEN_TABLE}name") == sheet_name
        elif event == "end" and element.tag == f"{_OPEN_TABLE}table-row":
            column = 0
            for cell in element if is_wanted else ():
                down, across = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                if down * across > 1:
                    yield (row, column), (row + down - 1, column + across - 1)
                column += count(cell, "columns-repeated")
            row += count(element, "rows-repeated") if is_wanted else 0
            element.clear()


def _merges(sheet: Any, corners: Iterable[_Corners]) -> list[_Merge]:
    top, left = sheet.start or (0, 0)
    merges = []
    for (first_row, first_column), (last_row, last_column) in corners:
        down = range(first_row - top, min(last_row - top + 1, sheet.height))
        across = range(first_column - left, min(last_column - left + 1, sheet.width))
        if first_row >= top and first_column >= left and down and across:
            merges.append((down, across))
    return merges
