"""The operations of the table editor."""

from dataclasses import replace

import numpy as np

from bnapp.state import noisy_edits, table_edits
from bnapp.state.document import owner, without
from bnapp.state.workspace import Notice, TableView, Workspace
from bncore import BncoreError


def view_rows(work: Workspace, page: int, only: list[list[str]]) -> None:
    work.table_view = replace(
        work.table_view, page=page, only=tuple((p, state) for p, state in only)
    )


def view_step(work: Workspace, first: bool) -> None:
    work.table_view = TableView(first_step=first)


def _type_cells(work: Workspace, node: str, cells: list[tuple[int, int, str]]) -> None:
    if table_edits.family(work.network, node).noisy:
        work.edit(noisy_edits.type_cells(work.network, node, cells))
    else:
        work.commit(table_edits.type_cells(work.document, node, cells))


def type_cell(work: Workspace, node: str, row: int, column: int, text: str) -> None:
    _type_cells(work, node, [(row, column, text)])


def paste(work: Workspace, node: str, row: int, column: int, text: str) -> None:
    own = table_edits.family(work.network, node)
    if own.noisy:
        rows = np.arange(len(noisy_edits.causes(work.network, node)))
    else:
        rows = table_edits.matching_rows(work.network, node, work.table_view.only)
    columns = len(table_edits.column_labels(own)) - bool(own.noisy)
    _type_cells(work, node, table_edits.pasted(rows[rows >= row].tolist(), column, columns, text))


def set_noisy(work: Workspace, node: str, noisy: bool) -> None:
    name, later = owner(work.network, node)
    before = table_edits.family(work.network, node)
    if noisy:
        after = work.network.set_noisy(name, later=later)
    else:
        after = work.network.set_plain(name, later)
    drafts = without(work.document.drafts, node)
    work.commit(replace(work.document.with_network(after), drafts=drafts))
    is_read_off = noisy and not before.noisy
    if is_read_off and not np.allclose(
        before.table, table_edits.family(after, node).table, 0, 1e-9
    ):
        work.notice = Notice(
            f'The table of "{node}" was not of this kind, so some of its rows have changed. '
            "Undo goes back.",
            "warning",
        )


def fill_rows(work: Workspace, node: str, action: str, row: int | None = None) -> None:
    """Normalise, complement, make uniform or randomise one row, or all that the filter shows."""
    own = table_edits.family(work.network, node)
    if own.noisy or not own.tabular:
        raise BncoreError("Only a table of probabilities can be filled in this way.")
    rows = table_edits.matching_rows(work.network, node, work.table_view.only)
    chosen = (rows if row is None else rows[rows == row]).tolist()
    if action in ("normalise", "complement"):
        work.commit(table_edits.repair(work.document, node, chosen, action))
    else:
        work.commit(table_edits.refill(work.document, node, chosen, action == "randomise"))


OPERATIONS = (
    view_rows,
    view_step,
    type_cell,
    paste,
    set_noisy,
    fill_rows,
)
