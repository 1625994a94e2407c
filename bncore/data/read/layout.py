"""Which rows of a grid are the header, and which are cases.

The result is plain options. Any that the user gave are followed, and only the others are looked
for. A row is set aside only on proof; a doubtful one stays, and is asked about.
"""

from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from bncore.data.options import Question, Reading
from bncore.data.read.cells import Rows
from bncore.data.read.footers import Body
from bncore.data.read.grid import Grid
from bncore.data.read.headers import Fit, Top
from bncore.errors import BncoreError, counted


class Fate(IntEnum):
    """What became of a row of the file. ABOVE, INSIDE and BELOW the data, it was set aside."""

    CASE = 0
    DOUBTFUL = 1
    """A case, though it may be none."""
    EMPTY = 2
    ABOVE = 3
    HEADER = 4
    INSIDE = 5
    BELOW = 6


@dataclass
class Layout:
    """Which rows of a file are its header, which are cases, and which are neither."""

    grid: Grid
    reading: Reading
    """With every option of the layout settled."""
    fates: NDArray[np.int8]
    """For each row of the grid."""
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def rows(self, *fates: Fate) -> Rows:
        """The indices of the rows with any of these fates."""
        return np.flatnonzero(np.isin(self.fates, fates))

    @property
    def cases(self) -> Rows:
        """The indices of the rows that are in the table."""
        return self.rows(Fate.CASE, Fate.DOUBTFUL)

    def ask(self, rows: Rows, text: str, answers: dict[str, dict[str, object]]) -> None:
        """Keep these rows as cases, and leave it to the user to say otherwise."""
        self.fates[rows] = Fate.DOUBTFUL
        stays = "It stays as a case" if len(rows) == 1 else "They stay as cases"
        self.questions.append(Question(f"{text}: {self.grid.in_words(rows)}. {stays}.", answers))


def find_layout(grid: Grid, name: str) -> Layout:
    fates = np.where(grid.is_filled, Fate.CASE, Fate.EMPTY).astype(np.int8)
    layout = Layout(grid, grid.reading, fates, [*grid.notes], [*grid.questions])
    _find_top(layout, name)
    if not len(layout.cases):
        raise BncoreError(f'"{name}" has a header and no rows under it.')
    _find_rest(layout, name)
    cases = layout.cases
    between = np.arange(cases[0], cases[-1])
    empty = between[fates[between] == Fate.EMPTY]
    # In a table of one column an empty row is a blank cell, unless every other row is empty.
    if len(grid.columns) == 1 and not (np.diff(cases) == 2).all():
        fates[empty] = Fate.CASE
    elif len(empty):
        layout.notes.append(f"Passed over {counted(len(empty), 'empty row')}.")
    return layout


def _find_top(layout: Layout, name: str) -> None:
    grid = layout.grid
    given = layout.reading
    top = Top(grid, given.skip_rows or 0)
    if not top.rows:
        raise BncoreError(f'"{name}" has no rows.')
    if given.skip_rows is None and (first := top.first_row()):
        top = Top(grid, int(top.places[first]))
    start = int(top.places[0])
    count = given.header_rows
    if count is None:
        has_header = top.is_names(0) if given.header is None else given.header
        count = top.header_rows() if has_header else 0
    layout.reading = replace(given, skip_rows=start, header=count > 0, header_rows=count)

    filled = layout.cases
    above = filled[filled < start]
    header = filled[len(above) : len(above) + count]
    layout.fates[above] = Fate.ABOVE
    layout.fates[header] = Fate.HEADER
    if len(above):
        layout.notes.append(f"Set aside above the table: {grid.in_words(above)}.")
    if count > 1:
        layout.notes.append(f"The header has {count} rows, from row {grid.lines[header[0]]}.")
    if given.header_rows is None and given.header is None:
        _ask_about_names(layout, top)
    if given.header_rows is None and count:
        _ask_about_first_case(layout, top, count)
    if given.skip_rows is None and (index := top.second_header()) and index > count:
        answers: dict[str, dict[str, object]] = {
            "The header": {"skip_rows": int(top.places[index])},
            "A case": {"skip_rows": start},
        }
        layout.ask(top.places[index : index + 1], "After an empty row, names may follow", answers)


def _ask_about_first_case(layout: Layout, top: Top, count: int) -> None:
    if top.is_odd(count):
        text = "Words stand above numbers"
    elif top.completes_names(0, count):
        text = "The names may go on in a second row"
    else:
        return
    answers: dict[str, dict[str, object]] = {"Part of the header": {"header_rows": count + 1}}
    if count == 1:
        answers["The header itself"] = {"skip_rows": int(top.places[1]), "header_rows": 1}
    answers["A case"] = {"header_rows": count}
    layout.ask(top.places[count : count + 1], text, answers)


def _ask_about_names(layout: Layout, top: Top) -> None:
    fits = top.fits(0)
    row = layout.grid.in_words(top.places[:1])
    answers = {"Names": {"header": True}, "A case": {"header": False}}
    if not layout.reading.header:
        text = f"The columns are numbered, since {row} looks like a case."
        if Fit.ABOVE_NUMBERS in fits:
            layout.questions.append(Question(text, answers))
        else:
            layout.notes.append(text)
    elif min(fit.value for fit in fits) < 0 and sum(fit.value for fit in fits) < 2:
        text = f"The columns are named after {row}, which could also be a case."
        layout.questions.append(Question(text, answers))


def _find_rest(layout: Layout, name: str) -> None:
    grid = layout.grid
    given = layout.reading
    cases = layout.cases
    footer = given.skip_footer or 0
    if footer >= len(cases):
        raise BncoreError(f'"{name}" has no rows above the {footer:,} to skip at the foot.')
    body = Body(grid, cases[: len(cases) - footer], given)
    totals = cases[:0]
    if given.skip_lines is None:
        repeats = _repeats(layout, body)
        body.set_aside(repeats)
        totals = body.subtotals()
        if given.skip_footer is not None:
            # The user has said where the cases end, so a total in the footer is one of them.
            rest = Body(grid, np.setdiff1d(body.cases, totals), given)
            totals = totals[totals < np.setdiff1d(rest.cases, rest.footer(totals))[-1]]
        body.set_aside(totals)
    else:
        if strays := sorted(set(given.skip_lines) - set(grid.lines[layout.cases].tolist())):
            raise BncoreError(f'Row {strays[0]} of "{name}" cannot be skipped: it is no case.')
        body.set_aside(np.flatnonzero(np.isin(grid.lines, given.skip_lines)))
    if not len(body.cases):
        raise BncoreError(f'"{name}" has no rows but those to skip.')
    if given.skip_footer is None:
        body.set_aside(body.footer(totals))

    aside = np.setdiff1d(cases, body.cases, assume_unique=True)
    inside, below = aside[aside < body.cases[-1]], aside[aside > body.cases[-1]]
    layout.fates[inside] = Fate.INSIDE
    layout.fates[below] = Fate.BELOW
    lines = tuple(grid.lines[inside].tolist())
    layout.reading = replace(given, skip_footer=len(below), skip_lines=lines)
    if len(inside):
        why = ", as subtotals or the header again" if given.skip_lines is None else ""
        layout.notes.append(f"Set aside among the cases{why}: {grid.in_words(inside)}.")
    if len(below):
        layout.notes.append(f"Set aside below the table: {grid.in_words(below)}.")
    _ask_about_rest(layout, body, given)


def _repeats(layout: Layout, body: Body) -> Rows:
    header = layout.rows(Fate.HEADER)
    found = [body.repeats_of(row) for row in header.tolist()]
    return np.concatenate([header[:0], *(rows for rows, is_proved in found if is_proved)])


def _ask_about_rest(layout: Layout, body: Body, given: Reading) -> None:
    grid = layout.grid
    settled = layout.reading
    last = body.cases[:0] if given.skip_footer is not None else body.doubtful_footer()
    if len(last):
        # Rows that were set aside among these are then below the table too.
        count = np.count_nonzero(grid.is_filled[last[0] :])
        answers: dict[str, dict[str, object]] = {
            "Set aside": {"skip_footer": int(count)},
            "Keep": {"skip_footer": settled.skip_footer},
        }
        layout.ask(last, "The table may end in a summary or a note, but nothing proves it", answers)
    if given.skip_lines is not None:
        return
    header = layout.rows(Fate.HEADER)
    repeats = header[:0]
    if len(header) and len(grid.columns) > 1:
        repeats, _ = body.repeats_of(int(header[0]))
    for rows, text in (
        (body.called_totals(), "Called a total, but no sum of the rows above"),
        (repeats, "The same as the header"),
    ):
        doubtful = np.setdiff1d(rows, last).astype(np.intp)
        if len(doubtful) and (given.skip_footer is None or doubtful[0] < body.cases[-1]):
            lines = sorted([*(settled.skip_lines or ()), *grid.lines[doubtful].tolist()])
            answers = {
                "Set aside": {"skip_lines": lines},
                "Keep": {"skip_lines": settled.skip_lines},
            }
            layout.ask(doubtful, text, answers)
