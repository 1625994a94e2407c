"""The table of a noisy-OR or noisy-MAX node: a row for each cause, and one for the leak."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bnapp.state.document import owner
from bnapp.state.table_edits import Given, changed_shape, family, parse_probability
from bncore import BncoreError, Network


class Cause(NamedTuple):
    given: tuple[tuple[str, str], ...]
    """The parent and its state; nothing for the leak."""
    part: int
    state: int
    chances: list[float]
    """Of each of the node's states but the last."""

    @property
    def label(self) -> str:
        return " = ".join(self.given[0]) if self.given else "anything else (leak)"


def causes(network: Network, table: str) -> list[Cause]:
    """A parent's absent state needs no row. No number that is typed changes which that is."""
    noisy = family(network, table).noisy
    assert noisy
    parents = network.parent_states(*owner(network, table))
    found = []
    for part, (parent, absent) in enumerate(zip(parents, noisy.absent, strict=True)):
        rows = noisy.causes[part][:, :-1].tolist()
        found += [
            Cause(((parent, label),), part, state, rows[state])
            for state, label in enumerate(parents[parent])
            if state != absent
        ]
    return [*found, Cause((), len(parents), 0, noisy.leak[:-1].tolist())]


def row_of(network: Network, table: str, given: Given) -> int:
    wanted = tuple(map(tuple, given))
    for row, cause in enumerate(causes(network, table)):
        if cause.given == wanted:
            return row
    raise changed_shape(table)


def type_cells(network: Network, name: str, cells: Iterable[tuple[int, int, str]]) -> Network:
    """Where a row would sum to more than 1, its other cells make room."""
    rows = causes(network, name)
    typed = defaultdict[int, list[int]](list)
    parts = [part[:, :-1].copy() for part in family(network, name).distribution.numbers]
    for row, column, text in cells:
        chance = parse_probability(text)
        if np.isnan(chance):
            raise BncoreError(f"“{text}” is not a number from 0 to 1.")
        parts[rows[row].part][rows[row].state, column] = chance
        typed[row].append(column)
    for row, columns in typed.items():
        chances = parts[rows[row].part][rows[row].state]
        others = np.delete(np.arange(len(chances)), columns)
        room = 1 - chances[columns].sum()
        if chances[others].sum() > room >= 0:
            chances[others] = (chances[others] * room / chances[others].sum()).round(12)
    node, later = owner(network, name)
    return network.set_noisy(node, parts[:-1], parts[-1], later)


def add_state(network: Network, name: str, state: str) -> Network:
    """As the mildest but one, which no cause brings about yet."""
    *present, absent = network.states(name)
    return network.add_state(name, state).reorder_states(name, [*present, state, absent])
