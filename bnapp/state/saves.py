"""The record that a browser keeps of one piece of work. docs/file-format.md describes it.

Bulky parts are blobs, named by their digest, so that a click rewrites only the small record.
"""

import base64
import gzip
import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from bnapp.state import migrations, table_edits
from bnapp.state.dataset import Dataset, Settings
from bnapp.state.document import Document, Draft
from bnapp.state.workspace import Workspace
from bncore import BncoreError, Network, files, limits
from bncore.errors import counted
from bncore.formats import from_json, to_json
from bncore.model import Observation, Scenario


class Blob(NamedTuple):
    digest: str
    text: str


class _Table(BaseModel):
    name: str
    settings: Settings


class _Record(BaseModel):
    format: Literal[1, 2]
    id: str
    title: str
    summary: str
    hint: str
    disposable: bool
    blobs: dict[str, str]
    # Lists of pairs: JavaScript would reorder the keys of an object that look like numbers.
    positions: list[tuple[float, float] | None]
    evidence: list[tuple[str, str | float | list[float]]]
    do: list[tuple[str, str | float]]
    drafts: list[tuple[str, Draft]]
    table: _Table | None
    timeline: list[list[tuple[str, str | float]]] = []


def _blob(packed: bytes) -> Blob:
    return Blob(hashlib.sha256(packed).hexdigest()[:32], base64.b64encode(packed).decode())


def _network_blob(network: Network) -> Blob:
    return _blob(gzip.compress(to_json(network).encode(), compresslevel=1, mtime=0))


class Packer:
    """Remembers the blobs, so that only what changed is packed again."""

    def __init__(self) -> None:
        self._network: Network | None = None
        self._unplaced: Network | None = None
        self._content: bytes | None = None
        self._blobs: dict[str, Blob] = {}

    def blobs(self, work: Workspace) -> dict[str, Blob]:
        if work.network is not self._network:
            self._network = work.network
            unplaced = work.network.move(dict.fromkeys(work.network.nodes))
            if unplaced != self._unplaced:
                self._unplaced = unplaced
                self._blobs["network"] = _network_blob(unplaced)
        dataset = work.dataset
        content = dataset.packed if dataset else None
        if content is not self._content:
            self._content = content
            self._blobs = {"network": self._blobs["network"]}
            if dataset and content:
                self._blobs["table"] = _blob(content)
                if dataset.truth:
                    self._blobs["truth"] = _network_blob(dataset.truth)
        return self._blobs


def snapshot(work: Workspace, packer: Packer) -> tuple[dict[str, Any], dict[str, Blob]]:
    blobs = packer.blobs(work)
    document = work.document
    network = work.network
    dataset = work.dataset
    table = _Table(name=dataset.name, settings=dataset.settings) if dataset else None
    arcs = network.arcs + network.lagged_arcs
    record = _Record(
        format=2,
        id=document.id,
        title=document.title,
        summary=f"{counted(len(network.nodes), 'node')}, {counted(len(arcs), 'arc')}"
        + (f", with {dataset.name}" if dataset else ""),
        hint=document.hint,
        disposable=document.disposable,
        blobs={role: blob.digest for role, blob in blobs.items()},
        positions=[network.node(node).position for node in network.nodes],
        evidence=[
            (node, list(finding.values()) if isinstance(finding, dict) else finding)
            for node, finding in document.evidence.items()
        ],
        do=list(document.do.items()),
        drafts=list(document.drafts.items()),
        table=table,
        timeline=[[*step.evidence.items()] for step in document.timeline],  # type: ignore[list-item]
    )
    return record.model_dump(mode="json"), blobs


class Restored(NamedTuple):
    document: Document
    dataset: Dataset | None
    lost_table: str | None
    """The name of a table that was too large to keep."""


def restore(saved: Mapping[str, Any], blobs: Mapping[str, str]) -> Restored:
    try:
        return _restore(_Record.model_validate(saved), blobs)
    except (ValidationError, ValueError, KeyError, TypeError) as error:
        raise BncoreError(
            "The work saved in this browser could not be opened; a newer release may have saved "
            "it. It has been left as it is."
        ) from error


def _restore(record: _Record, blobs: Mapping[str, str]) -> Restored:
    def content(role: str, limit: int) -> bytes:
        return files.unpack(base64.b64decode(blobs[record.blobs[role]]), role, limit)

    def network_in(role: str) -> Network:
        return from_json(content(role, 5 * limits.NETWORK_FILE_BYTES).decode()).network

    network = network_in("network")
    network = network.move(dict(zip(network.nodes, record.positions, strict=True)))
    evidence: dict[str, Observation] = {
        node: found
        if not isinstance(found, list)
        else dict(zip(network.states(node), found, strict=True))
        for node, found in record.evidence
    }
    do = dict(record.do)
    drafts = dict(record.drafts)
    document = Document(network, evidence, do, drafts, record.hint, record.disposable, record.id)
    if record.timeline:
        document = replace(
            document, timeline=tuple(Scenario(dict(step)) for step in record.timeline)
        )
    document = document.received()
    for name, draft in drafts.items():
        cells = ((row, *cell) for row, typed in draft.items() for cell in typed.items())
        table_edits.type_cells(document, name, cells)  # Refuses cells that the table lacks.
    if record.table is None or "table" not in record.blobs:
        return Restored(document, None, record.table.name if record.table else None)
    truth = network_in("truth") if "truth" in record.blobs else None
    table = content("table", limits.DATA_FILE_BYTES)
    dataset = Dataset(record.table.name, table, record.table.settings, truth)
    if record.format == 1:
        migrations.settle_as_version_1_did(dataset)
    return Restored(document, dataset, None)
