"""Bringing work into the workspace: from a file, the command line or the browser's storage."""

from __future__ import annotations

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

from bnapp import saves
from bnapp.dataset import Dataset
from bnapp.document import Document, click_hint
from bnapp.launcher import FILE_VARIABLE
from bnapp.operations import operation
from bnapp.workspace import Notice, Workspace
from bncore import BncoreError, files, limits
from bncore.formats import is_network_file, parse_network


def open_network(work: Workspace, content: bytes, name: str) -> None:
    network, notes = parse_network(content, name)
    if not network.name:
        network = network.describe(name=name.split(".")[0])
    work.open(Document(network, hint=f"{click_hint(network)}, and again to retract."))
    if notes:
        more = f" Rows of {len(notes) - 2} more nodes were rescaled too." if len(notes) > 2 else ""
        work.notice = Notice(" ".join(notes[:2]) + more, "warning")


@cache
def _launch_file() -> tuple[bytes, str] | None:
    path = os.environ.get(FILE_VARIABLE)
    return (files.read_bytes(path, limits.DATA_FILE_BYTES), Path(path).name) if path else None


@cache
def launch_digest() -> str | None:
    """Names the file given to `bnapp`, so that a tab opens it once and then keeps its edits."""
    file = _launch_file()
    return hashlib.sha256(file[0]).hexdigest() if file else None


def _take_table(work: Workspace, restored: saves.Restored) -> None:
    work.dataset = restored.dataset or work.dataset
    if restored.lost_table:
        text = f'The table "{restored.lost_table}" was too large to keep. Upload it again.'
        work.notice = Notice(text, "warning")


@operation
def open_saved(work: Workspace, record: dict[str, Any], blobs: dict[str, str]) -> None:
    restored = saves.restore(record, blobs)
    work.commit(restored.document)
    work.select(None)
    _take_table(work, restored)


def resume(
    work: Workspace, record: dict[str, Any] | None, blobs: dict[str, str], launched: str | None
) -> None:
    """Start a tab where its browser left off."""
    try:
        if record:
            restored = saves.restore(record, blobs)
            # Something done before the browser answered stays on top, with Undo leading back.
            meanwhile = work.document if work.past else None
            work.start_from(restored.document)
            _take_table(work, restored._replace(dataset=work.dataset or restored.dataset))
            if meanwhile:
                work.commit(meanwhile)
    except BncoreError as error:
        work.refuse(error)
    file = _launch_file()
    if file and launched != launch_digest():
        if is_network_file(file[1]):
            open_network(work, *file)
        else:
            work.use(Dataset(file[1], file[0]))
            work.notice = Notice(f'The table "{file[1]}" is open on the Data page.')
