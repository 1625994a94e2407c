"""Columns that say the same thing in other words, such as a code and its name."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from bncore.data.encode.cases import BLANK, Cases
from bncore.errors import quoted
from bncore.learning.structure.knowledge import Constraints
from bncore.learning.structure.search import Graph

_FIRST_LOOK = 500
_FEWEST_OTHERS = 10
"""Columns that are nearly constant can agree by chance."""


def _pattern(codes: np.ndarray) -> bytes:
    """The same for any naming of the states. A blank stays a blank."""
    states, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
    return bytes(np.where(states == BLANK, -1, firsts)[places].tobytes())


def twins(cases: Cases) -> list[list[int]]:
    """Each group of columns that are equal up to the names of their states."""
    groups = [list(range(len(cases.names)))]
    for rows in slice(_FIRST_LOOK), slice(None):
        by_pattern = defaultdict[bytes, list[int]](list)
        for column in (column for group in groups for column in group):
            by_pattern[_pattern(cases.codes[column, rows])].append(column)
        groups = [sorted(group) for group in by_pattern.values() if len(group) > 1]
    return [group for group in groups if _varies(cases, group[0])]


def _varies(cases: Cases, column: int) -> bool:
    counts = np.bincount(cases.codes[column] + 1, cases.weights)[1:]
    return bool(counts.sum() - counts.max(initial=0) >= _FEWEST_OTHERS)


def without_twins(
    cases: Cases, constraints: Constraints, start: Graph
) -> tuple[Constraints, list[str]]:
    """Let each twin be only a child of the first, which then has all their arcs; and say so.

    A twin is left alone if prior knowledge tells it from the first.
    """
    allowed = constraints.allowed.copy()
    notes = []
    for group in twins(cases):
        first, *others = group
        for twin in others:
            rest = np.isin(range(len(allowed)), group, invert=True)
            is_drawn = start[twin] or any(own >> twin & 1 for own in start)
            as_parent = allowed[twin, rest] > allowed[first, rest]
            as_child = allowed[rest, twin] > allowed[rest, first]
            if allowed[first, twin] and not (is_drawn or as_parent.any() or as_child.any()):
                allowed[twin] = allowed[:, twin] = False
                allowed[first, twin] = True
        notes.append(
            f"{quoted([cases.names[column] for column in group], 6)} say the same in every row, so "
            "no data can tell which of them an arc belongs to."
        )
    return replace(constraints, allowed=allowed), notes
