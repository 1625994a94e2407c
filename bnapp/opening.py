"""Bringing work into the workspace: from a file, the command line or the browser's storage."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from bnapp import examples, saves
from bnapp.dataset import Dataset
from bnapp.document import Document, click_hint
from bnapp.launcher import FILE_VARIABLE
from bnapp.operations import operation
from bnapp.sharing import link
from bnapp.workspace import Notice, Workspace
from bncore import BncoreError, Network, files, limits
from bncore.formats import is_network_file, parse_network

_MOST_NOTES, _MOST_RETITLED, _LONGEST_TITLE = 3, 500, 60
_ROOM_FOR_AN_ARROW = 28
_DEFAULT_NAME = re.compile(r"(network|net|sub|untitled|unnamed|unknown)_?\d*", re.IGNORECASE)


def _under_titles(network: Network) -> Network:
    """Other tools show a node's title, and keep an identifier such as Node12 out of sight."""
    titles = {name: " ".join(network.node(name).title.split()) for name in network.nodes}
    uses = Counter(titles.values())
    for name, title in titles.items() if len(titles) <= _MOST_RETITLED else ():
        if 0 < len(title) <= _LONGEST_TITLE and uses[title] == 1 and title not in network:
            with suppress(BncoreError):
                about = f"{network.node(name).description}\nIn the file: {name}".strip()
                network = network.describe_node(name, about).rename_node(name, title)
    return network.with_nodes(
        replace(node, title="") if node.title == node.name else node
        for node in map(network.node, network.nodes)
    )


def open_network(work: Workspace, content: bytes, name: str) -> None:
    network, notes = parse_network(content, name)
    is_foreign = ".json" not in name.lower()
    if not network.name or (is_foreign and _DEFAULT_NAME.fullmatch(network.name)):
        network = network.describe(name=name.split(".")[0])
    if is_foreign:
        network = _under_titles(network)
    hint = f"{click_hint(network)}, and again to retract."
    work.open(Document(network, hint=hint), _ROOM_FOR_AN_ARROW if is_foreign else 0)
    if network.scenarios and is_foreign:
        notes = [*notes, "The file's findings are on the Explain page, under Scenarios."]
    if notes:
        more = f" The command “bncore convert” lists {len(notes) - _MOST_NOTES} more such notes."
        said = " ".join(notes[:_MOST_NOTES]) + more * (len(notes) > _MOST_NOTES)
        work.notice = Notice(said, "warning")


def open_example(work: Workspace, name: str) -> None:
    with work.acting():
        work.open(examples.document(name))


@operation
def open_link(work: Workspace, text: str) -> None:
    work.open(link.decode(text))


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
