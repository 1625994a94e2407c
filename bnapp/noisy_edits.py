"""The table of a noisy-OR or noisy-MAX node: a row for each cause, and one for the leak."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bnapp.table_edits import parse_value
from bncore import BncoreError, Network


class Cause(NamedTuple):
    label: str
    part: int
    state: int
    chances: tuple[float, ...]
    """Of each of the node's states but the last."""


def causes(network: Network, name: str) -> list[Cause]:
    """Each parent has a state in which it does nothing, and that needs no row."""
    node, found = network.node(name), []
    assert node.noisy
    for part, (parent, rows) in enumerate(zip(node.parents, node.noisy, strict=False)):
        idle = max((state for state, row in enumerate(rows) if not any(row[:-1])), default=None)
        found += [
            Cause(f"{parent} = {label}", part, state, rows[state][:-1])
            for state, label in enumerate(network.states(parent))
            if state != idle
        ]
    return [*found, Cause("anything else (leak)", len(node.parents), 0, node.noisy[-1][0][:-1])]


def type_cells(network: Network, name: str, cells: Iterable[tuple[int, int, str]]) -> Network:
    rows = causes(network, name)
    parts = [np.array(part)[:, :-1] for part in network.node(name).noisy or ()]
    for row, column, text in cells:
        if not (0 <= row < len(rows) and 0 <= column < len(rows[row].chances)):
            raise BncoreError(f'The table of "{name}" has changed shape. Type that cell again.')
        parts[rows[row].part][rows[row].state, column] = parse_value(text)
    return network.set_noisy(name, parts[:-1], parts[-1])
