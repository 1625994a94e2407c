"""What the user knows before looking at the data."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bncore import limits
from bncore.data.encode.cases import Cases
from bncore.errors import BncoreError, quoted
from bncore.graph.dag import topological_order
from bncore.learning.scores.decomposable import members
from bncore.model import tables
from bncore.model.node import previous

Arc = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Constraints:
    allowed: NDArray[np.bool_]
    """[parent, child]."""
    required: list[int]
    """Each column's set of required parents."""
    most_parents: int

    def settled(self, arcs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """The arcs that the user's knowledge does not let point the other way."""
        return [(parent, child) for parent, child in arcs if not self.allowed[child, parent]]


def _number(cases: Cases, name: str, role: str) -> int:
    if name not in cases.places:
        raise BncoreError(
            f'{role} names "{name}", which is not among the columns in use: {quoted(cases.names)}.'
        )
    return cases.places[name]


def contradiction(parent: str, child: str) -> BncoreError:
    return BncoreError(
        f"The arc {parent} → {child} is required, but it is also forbidden or runs against the "
        "tiers."
    )


def parent_sets(cases: Cases, arcs: Iterable[Arc], role: str) -> list[int]:
    """Arcs as a set of parents per column."""
    parents = [0] * len(cases.names)
    for parent, child in arcs:
        parents[_number(cases, child, role)] |= 1 << _number(cases, parent, role)
    return parents


def check_graph(cases: Cases, parents: Sequence[int]) -> None:
    if not any(parents):
        return
    names = cases.names
    sizes = cases.sizes
    topological_order(
        {n: [names[p] for p in members(own)] for n, own in zip(names, parents, strict=True)}
    )
    for child, own in enumerate(parents):
        tables.check_shape(names[child], [sizes[column] for column in (*members(own), child)])


def constraints(
    cases: Cases,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    tiers: Sequence[Sequence[str]] = (),
    max_parents: int | None = None,
    parentless: Collection[str] = (),
) -> Constraints:
    names = cases.names
    most = min(limits.PARENTS, limits.PARENTS if max_parents is None else int(max_parents))
    allowed = ~np.eye(len(names), dtype=bool)
    allowed[:, np.array([name in parentless for name in names], bool)] = False
    for child, barred in enumerate(parent_sets(cases, forbidden, "A forbidden arc")):
        allowed[members(barred), child] = False
    levels = [[_number(cases, name, "A tier") for name in tier] for tier in tiers]
    for earlier, later in itertools.combinations(levels, 2):
        if twice := set(earlier) & set(later):
            raise BncoreError(f'"{names[min(twice)]}" is in two tiers. Keep it in one.')
        allowed[np.ix_(later, earlier)] = False

    needed = parent_sets(cases, required, "A required arc")
    # Columns in no tier come after all of them, unless they are from the step before.
    tiered = set(itertools.chain(*levels))
    lagged = set(map(previous, names)).intersection(parentless)
    rest = [c for c, name in enumerate(names) if c not in tiered and name not in lagged]
    for child in tiered:
        allowed[[column for column in rest if not needed[child] >> column & 1], child] = False

    check_graph(cases, needed)
    for child, own in enumerate(map(members, needed)):
        if len(own) > most:
            raise BncoreError(
                f'"{names[child]}" has {len(own)} required parents; the limit is {most}.'
            )
        for parent in own:
            if not allowed[parent, child]:
                raise contradiction(names[parent], names[child])
        allowed[child, own] = False
    return Constraints(allowed, needed, most)
