"""From what a file lists to a checked network, with the same repairs for every format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bncore.errors import BncoreError, counted
from bncore.model import tables
from bncore.model.network import Network
from bncore.model.node import Node, checked_names


class Opened(NamedTuple):
    network: Network
    notes: list[str]


def assemble(nodes: Sequence[Node], name: str = "", description: str = "") -> Opened:
    """Rescale rows that are slightly off, and say so where it is more than rounding."""
    checked_names((node.name for node in nodes), "nodes")
    states = {node.name: node.states for node in nodes}
    repaired, notes = [], []
    for node in nodes:
        for parent in checked_names(node.parents, f'parents of "{node.name}"'):
            if parent not in states:
                raise BncoreError(f'"{node.name}" has a parent "{parent}" that is not in the file.')
        given = {parent: states[parent] for parent in node.parents}
        if not (node.states and all(given.values())) or node.role != "chance":
            repaired.append(node)
            continue
        table = tables.checked_table(
            node.name, node.states, given, node.table, tables.FILE_TOLERANCE
        )
        sums = np.sum(node.table, axis=-1).ravel()
        off = np.flatnonzero(np.abs(sums - 1) > tables.ROUNDING_NOISE)
        if off.size:
            others = f", as were {counted(off.size - 1, 'other row')}" if off.size > 1 else ""
            row = tables.row_name(node.name, given, int(off[0]))
            notes.append(f"{row} summed to {sums[off[0]]:g} and was rescaled to 1{others}.")
        repaired.append(replace(node, table=table))
    return Opened(Network(repaired, name, description), notes)
