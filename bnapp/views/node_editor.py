"""What the editor beside the canvas is given: the selected node and a page of its table."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bnapp import components, table_edits
from bnapp.workspace import Workspace

_CELLS_PER_PAGE = 400
_MOST_ROWS_PER_PAGE = 64


def show(work: Workspace) -> None:
    network = work.network
    data = {
        "network": {"name": network.name, "description": network.description},
        "names": network.nodes if work.selected else [],
        "node": _node(work, work.selected) if work.selected else None,
    }
    components.mount("editor", "editor", data)


def _node(work: Workspace, name: str) -> dict[str, Any]:
    node = work.network.node(name)
    return {
        "name": name,
        "description": node.description,
        "states": node.states,
        "parents": [
            {"name": parent, "states": states, "unconfirmed": parent in node.unconfirmed}
            for parent, states in work.network.parent_states(name).items()
        ],
        "weights": [table_edits.format_number(w) for w in work.document.weights(name).values()],
        "hasFinding": name in work.document.evidence or name in work.document.do,
        "rawKind": (
            node.coding and node.coding.bins and ("date" if node.coding.dates else "number")
        )
        or None,
        "table": _table(work, name),
    }


def _table(work: Workspace, name: str) -> dict[str, Any]:
    network, view = work.network, work.table_view
    parents, rows = network.parent_states(name), table_edits.rows_of(network, name)
    draft = work.document.drafts.get(name, {})
    only = [(parent, state) for parent, state in view.only if state in parents.get(parent, ())]
    matching = table_edits.matching_rows(network, name, only)
    per_page = min(_MOST_ROWS_PER_PAGE, max(1, _CELLS_PER_PAGE // rows.shape[1]))
    page_count = math.ceil(len(matching) / per_page)
    page = min(max(view.page, 0), page_count - 1)

    def entry(row: int) -> dict[str, Any]:
        typed = draft.get(row, {})
        indices = np.unravel_index(row, network.cpt(name).shape[:-1]) if parents else ()
        return {
            "row": row,
            "given": [states[i] for states, i in zip(parents.values(), indices, strict=True)],
            "cells": [typed.get(c, table_edits.format_number(p)) for c, p in enumerate(rows[row])],
            "shares": None if typed else rows[row].round(3).tolist(),
            "fault": table_edits.row_fault(rows[row], typed) if typed else "",
        }

    return {
        "rows": [entry(row) for row in matching[page * per_page :][:per_page].tolist()],
        "first": page * per_page + 1,
        "matching": len(matching),
        "total": len(rows),
        "page": page,
        "pages": page_count,
        "only": only,
        "unfinished": len(draft),
        "unfinishedPage": min(draft) // per_page if draft else None,
    }
