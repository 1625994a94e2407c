"""The columns of a grid that belong to the table, each with its name."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bncore.data.read.cells import Cells, Mask, Rows
from bncore.data.read.grid import Grid
from bncore.data.read.headers import is_filler, spread
from bncore.data.read.layout import Fate, Layout
from bncore.errors import BncoreError


class NamedColumn(NamedTuple):
    name: str
    title: str
    cells: Cells


def _names_and_titles(grid: Grid, rows: Sequence[int]) -> list[tuple[str, str]]:
    """For each column: as much of its header as tells it from the others, and the rest."""
    if not rows:
        return [("", "")] * len(grid.columns)
    header = spread(grid.rows(rows), [grid.spans.get(row, []) for row in rows])
    paths = []
    for first, *lower in zip(*header, strict=True):
        telling = [first, *(cell for cell in lower if not is_filler(cell))]
        paths.append([cell for cell in dict.fromkeys(telling) if cell])
    uses = Counter(tuple(path[:length]) for path in paths for length in range(1, len(path) + 1))
    # A merged cell heads a group of columns, so its row alone names none.
    has_groups = any(row in grid.spans for row in rows)
    found = []
    for path in paths:
        lengths = range(2 if has_groups else 1, len(path) + 1)
        length = next((each for each in lengths if uses[tuple(path[:each])] == 1), len(path))
        found.append((" ".join(path[:length]), " ".join(path[length:])))
    return found


def named_columns(layout: Layout, file_name: str) -> list[NamedColumn]:
    """Less the margins, which have neither a name nor content."""
    grid = layout.grid
    cases = layout.cases
    header = layout.rows(Fate.HEADER)
    labels = _names_and_titles(grid, header.tolist())
    width = _written_width(grid, header, cases)
    last_named = max((place for place, (name, _) in enumerate(labels) if name), default=width)
    named = []
    for place, ((name, title), cells) in enumerate(zip(labels, grid.columns, strict=True)):
        used = cases if name else cases[_is_filled(cells, cases)]
        is_rare = 0 < len(used) < len(cases) / 2
        if place >= width and is_rare:
            raise _wrong_width(grid, used[0], width, file_name)
        if place > last_named and is_rare:
            note = cells.texts(used[:1])[0]
            layout.notes.append(f'Set aside beside the table, with no name above it: "{note:.60}".')
        elif len(used):
            named.append(NamedColumn(name, title, cells))
    if len(header) and len(named) == width + 1 and _are_row_names(named[0].cells, cases):
        # R writes no header cell above its row names.
        shifted = [("Row", ""), *(column[:2] for column in named[:-1])]
        return [
            NamedColumn(*label, column.cells) for label, column in zip(shifted, named, strict=True)
        ]
    _check_short_rows(layout, min(width, last_named + 1), file_name)
    return named


def _is_filled(cells: Cells, rows: Rows) -> Mask:
    codes = cells.codes[rows]
    return np.asarray(~cells.is_empty[codes])


def _written_width(grid: Grid, header: Rows, cases: Rows) -> int:
    """How many cells a row should have: as many as the header, or else as most rows."""
    if grid.widths is None:
        return len(grid.columns)
    if len(header):
        return int(grid.widths[header].max())
    # With no header to say otherwise, rows may be lists of any length, as baskets are.
    widths = grid.widths[cases]
    usual = int(np.bincount(widths).argmax())
    return max(1, usual if (widths > usual).mean() < 0.02 else int(widths.max()))


def _check_short_rows(layout: Layout, width: int, file_name: str) -> None:
    grid = layout.grid
    cases = layout.cases
    if grid.widths is None or width == 1:
        return
    short = cases[grid.widths[cases] < width]
    if not len(short):
        return
    if layout.reading.separator == " ":
        # Spaces leave no trace of which cell is missing.
        raise _wrong_width(grid, short[0], width, file_name)
    layout.notes.append(f"Cells are missing at the end of {grid.in_words(short)}, and are blanks.")


def _wrong_width(grid: Grid, row: int, width: int, file_name: str) -> BncoreError:
    assert grid.widths is not None
    advice = (
        "Put quotes round any cell that holds the separator."
        if grid.widths[row] > width
        else "Mark each blank with a ?."
    )
    return BncoreError(
        f'"{file_name}": row {grid.lines[row]} has {grid.widths[row]} cells where the others have '
        f"{width}. {advice}"
    )


def _are_row_names(cells: Cells, cases: Rows) -> bool:
    return len(np.unique(cells.codes[cases])) == len(cases)
