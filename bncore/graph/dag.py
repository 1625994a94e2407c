"""Directed graphs given as a mapping from each node to its parents."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from graphlib import CycleError as GraphlibCycleError
from graphlib import TopologicalSorter
from typing import TypeVar

from bncore.errors import CycleError

Vertex = TypeVar("Vertex", bound=Hashable)


def topological_order(parents: Mapping[Vertex, Sequence[Vertex]]) -> tuple[Vertex, ...]:
    """Every node after its parents. Raises CycleError if there is no such order."""
    try:
        return tuple(TopologicalSorter(parents).static_order())
    except GraphlibCycleError as error:
        raise CycleError([str(node) for node in error.args[1]]) from None


def ancestral_set(
    parents: Mapping[Vertex, Sequence[Vertex]], nodes: Iterable[Vertex]
) -> set[Vertex]:
    """The nodes together with all their ancestors."""
    found = set(nodes)
    frontier = list(found)
    while frontier:
        for parent in parents[frontier.pop()]:
            if parent not in found:
                found.add(parent)
                frontier.append(parent)
    return found
