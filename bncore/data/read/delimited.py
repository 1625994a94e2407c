"""From text with a separator to a grid."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from bncore.data import literals
from bncore.data.options import Question, Reading
from bncore.data.read.cells import Cells, Rows
from bncore.data.read.grid import Grid, check_extent
from bncore.errors import BncoreError

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
_SAMPLE_CHARACTERS = 2**20
_SAMPLE_ROWS = 200
_BLOCK_BYTES = 2**22
_END = "\0"
"""No text holds this. If it does not come back as a row of its own, a quote has swallowed it."""


def _split(text: str, separator: str, quotes: bool = True) -> Iterator[list[str]]:
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    return csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, quoting=quoting
    )


def _lengths(sample: str, separator: str) -> list[int]:
    """Of the rows that are not blank."""
    rows = itertools.islice(_split(sample, separator), _SAMPLE_ROWS)
    return [len(row) for row in rows if "".join(row).strip()] or [1]


def _usual(lengths: list[int]) -> int:
    """Among equally common lengths the last, since titles come first."""
    return Counter(reversed(lengths)).most_common(1)[0][0]


def _separator(sample: str) -> str | None:
    """The one that splits most rows into the same number of cells. None for a single column."""
    if declared := re.match(r'"?sep=([ -!#-~\t])"?\s*$', sample.split("\n", 1)[0], re.IGNORECASE):
        return declared[1]

    def merit(separator: str) -> tuple[float, bool, int]:
        lengths = _lengths(sample, separator)
        width = _usual(lengths)
        share = lengths.count(width) / len(lengths) if width > 1 else 0
        # Commas also occur inside cells, so the others win a tie.
        return share, separator != ",", width

    best = max(",;\t|", key=merit)
    return best if merit(best)[0] and not (best == "," and _is_one_column(sample)) else None


def _first_lines(sample: str) -> list[str]:
    return [line.strip() for line in sample.split("\n", _SAMPLE_ROWS)[:-1] if line.strip()]


def _commas_question(sample: str) -> list[Question]:
    """Under a lone name, "Paris, France" is as likely one cell as two."""
    name, *lines = _first_lines(sample) or [""]
    if "," in name or not lines or any(re.search(r',(\S| *\d)|"', line) for line in lines):
        return []
    text = f'The rows under "{name:.60}" were split at their commas, though it has none.'
    return [Question(text, {"One column": {"separator": "\t"}, "Split": {"separator": ","}})]


def _is_one_column(sample: str) -> bool:
    """A name, and under it numbers such as 72,5 whose commas separate nothing."""
    lines = _first_lines(sample)
    with_commas = [line for line in lines if "," in line]
    if len(with_commas) == len(lines) or "," in lines[0]:
        return False
    return all(
        any(literals.read_number(line, mark) for mark in literals.MARKS) for line in with_commas
    )


def _spaces_question(sample: str) -> list[Question]:
    lengths = _lengths(re.sub(r"(?m)^ +| +$", "", sample), " ")
    width = _usual(lengths)
    if width == 1 or lengths.count(width) < max(3, 0.9 * len(lengths)):
        return []
    text = f"It was read as one column, though spaces would split its rows into {width} cells."
    return [
        Question(text, {"Split at spaces": {"separator": " "}, "One column": {"separator": "\t"}})
    ]


def grid_of(text: str, name: str, reading: Reading) -> Grid:
    """`text` has \\n for every line break."""
    sample = text[:_SAMPLE_CHARACTERS]
    try:
        found = reading.separator or _separator(sample)
        questions = [] if found else _spaces_question(sample)
        if found == "," and not reading.separator:
            questions = _commas_question(sample)
        separator = found or "\t"
        if separator == " ":
            text = _with_single_spaces(text)
        width = _usual(_lengths(text[:_SAMPLE_CHARACTERS], separator))
        check_extent(text.count("\n"), width)
        grid = _parsed(text, replace(reading, separator=separator), width)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise BncoreError(f'"{name}" is not a table: {error}. A quote may be left open.') from None
    if grid.rows([-1])[0][0] != _END:
        raise BncoreError(
            f'"{name}": row {grid.lines[-1]} opens a quote that is never closed. Close it, or say '
            "in the options for reading that quotation marks are plain text."
        )
    assert grid.widths is not None
    rows = np.arange(len(grid.lines) - 1)
    columns = [_unguarded(column).take(rows) for column in grid.columns]
    if reading.quotes is None:
        questions += _quotes_question(grid, separator, width)
    return Grid(columns, grid.lines[rows], grid.reading, grid.widths[rows], questions=questions)


def _quotes_question(grid: Grid, separator: str, width: int) -> list[Question]:
    """Two stray quotes make one cell of the rows between them, separators and all."""
    breaks = np.diff(grid.lines) - 1
    rows = np.flatnonzero(breaks)[:_SAMPLE_ROWS]
    for row, cells in zip(rows, grid.rows(rows), strict=True):
        inside = sum(cell.count(separator) for cell in cells if "\n" in cell)
        if inside == breaks[row] * (width - 1):
            first, last = grid.lines[row], grid.lines[row] + breaks[row]
            text = f"Quotation marks join rows {first} to {last}, which look like separate cases."
            return [Question(text, {"Separate": {"quotes": False}, "One case": {"quotes": True}})]
    return []


def _with_single_spaces(text: str) -> str:
    """Columns are often lined up with runs of spaces and tabs."""
    trimmed = re.sub(r"(?m)^[ \t]++|(?<![ \t])[ \t]++$", "", text)
    return re.sub(r'("[^"\n]*+")|[ \t]++', lambda match: match[1] or " ", trimmed)


def _parsed(text: str, reading: Reading, width: int) -> Grid:
    """Arrow reads the rows of the usual width, and hands back the few others."""
    assert reading.separator
    quotes = reading.quotes is not False
    odd_rows: dict[int, str] = {}

    def hold(row: arrow_csv.InvalidRow) -> str:
        odd_rows[row.number - 1] = row.text
        return "skip"

    content = (text + (_END if text.endswith("\n") else f"\n{_END}")).encode()
    names = [str(place) for place in range(width)]
    table = arrow_csv.read_csv(
        pa.BufferReader(content),
        # With threads, it would not know the numbers of the rows.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        arrow_csv.ParseOptions(
            delimiter=reading.separator,
            quote_char='"' if quotes else False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=hold,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string())),
            check_utf8=False,
        ),
    )
    odd = [next(_split(row, reading.separator, quotes), []) for row in odd_rows.values()]
    widths = np.full(len(table) + len(odd), width, dtype=np.int16)
    widest = max([width, *map(len, odd)])
    check_extent(len(widths), widest)
    widths[list(odd_rows)] = list(map(len, odd))
    is_odd = np.zeros(len(widths), dtype=bool)
    is_odd[list(odd_rows)] = True
    order = np.where(is_odd, len(table) + is_odd.cumsum(), (~is_odd).cumsum()) - 1

    columns = []
    breaks = np.zeros(len(widths), dtype=np.intp)
    for place in range(widest):
        usual = table[place].chunks if place < width else [_no_cells(len(table))]
        others = pa.array([row[place] if place < len(row) else "" for row in odd], pa.string())
        cells = pa.chunked_array([*usual, others.dictionary_encode()]).combine_chunks()
        inside = pc.count_substring(cells.dictionary, "\n").to_numpy()
        if inside.any():
            breaks += inside[cells.indices.to_numpy()][order]
        columns.append(Cells.of(_unquoted(cells)).take(order))
    lines = 1 + np.arange(len(widths)) + breaks.cumsum() - breaks
    widths[np.isin(lines, _blank_lines(content))] = 0
    return Grid(columns, lines, reading, widths)


def _no_cells(count: int) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(np.zeros(count, dtype=np.int32), pa.array([""]))


def _blank_lines(content: bytes) -> Rows:
    if b"\n\n" not in content:
        return np.empty(0, dtype=np.intp)
    ends = np.flatnonzero(np.frombuffer(content, dtype=np.uint8) == ord("\n"))
    return np.flatnonzero(np.diff(ends) == 1) + 2


def _unquoted(cells: pa.DictionaryArray) -> pa.DictionaryArray:
    """Arrow takes a quote for a quote only if no space comes before it."""
    if not pc.any(pc.starts_with(cells.dictionary, " ")).as_py():
        return cells
    bare = pc.replace_substring_regex(cells.dictionary, r'^ +"(.*)" *$', r"\1")
    return pa.DictionaryArray.from_arrays(cells.indices, bare)


def _unguarded(cells: Cells) -> Cells:
    """An apostrophe is how a spreadsheet, and our own export, keeps text from being a formula."""
    if not pc.any(pc.starts_with(cells.spellings, "'")).as_py():
        return cells
    return cells.respelled(pc.replace_substring_regex(cells.spellings, r"^'([-+=@])", r"\1"))
