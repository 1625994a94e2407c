"""PC-stable (Colombo and Maathuis 2014): remove edges by independence tests, then orient."""

import itertools
import math

from bncore.errors import quoted
from bncore.graph.equivalence import Pattern
from bncore.learning.independence import independence_test
from bncore.learning.structure.search import Graph, Search, arcs_of, reaches

Separators = dict[tuple[int, int], tuple[int, ...]]


def _skeleton(search: Search) -> tuple[list[tuple[int, int]], Separators]:
    scorer = search.scorer
    constraints = search.constraints
    count = len(search.names)
    allowed = constraints.allowed
    kept = {(min(arc), max(arc)) for arc in arcs_of(constraints.required)}
    edges = [
        (a, b) for a, b in itertools.combinations(range(count), 2) if allowed[a, b] or allowed[b, a]
    ]
    separators: Separators = {}
    for size in itertools.count():
        # Neighbours are frozen for the whole level, so the order of the tests cannot matter.
        neighbours = Pattern(edges).adjacent
        if all(len(others) <= size for others in neighbours.values()):
            break
        for done, (a, b) in enumerate(edges):
            search.watch.check()
            search.watch.report(
                1 - 0.5**size * (1 - done / len(edges) / 2), f"Testing, given {size}"
            )
            pools = sorted(neighbours[a] - {b}), sorted(neighbours[b] - {a})
            options = dict.fromkeys(g for pool in pools for g in itertools.combinations(pool, size))
            for given in () if (a, b) in kept else options:
                search.watch.check()
                statistic, p_value = independence_test(scorer, a, b, given)
                if p_value > search.significance and not math.isnan(statistic):
                    separators[a, b] = given
                    break
        edges = [edge for edge in edges if edge not in separators]
    return edges, separators


def _colliders(
    search: Search, pattern: Pattern[int], separators: Separators
) -> list[tuple[int, int, int]]:
    """Triples a → middle ← b, the clearest first."""
    found = []
    for middle in sorted(pattern.adjacent):
        for a, b in itertools.combinations(sorted(pattern.adjacent[middle]), 2):
            if (a, b) in separators and middle not in separators[a, b]:
                p_value = independence_test(search.scorer, a, b, (*separators[a, b], middle))[1]
                if p_value <= search.significance:
                    found.append((p_value, a, middle, b))
    return [(a, middle, b) for _, a, middle, b in sorted(found)]


def pc_stable(search: Search) -> Graph:
    edges, separators = _skeleton(search)
    constraints = search.constraints
    names = search.names
    scorer = search.scorer
    pattern = Pattern(edges)
    graph = [0] * len(names)
    dropped = []

    def can_direct(parent: int, child: int) -> bool:
        cells = scorer.cells([child, parent, *pattern.parents[child]])
        room = graph[child].bit_count() < constraints.most_parents and cells <= scorer.most_cells
        return (
            bool(constraints.allowed[parent, child]) and room and not reaches(graph, child, parent)
        )

    def direct(parent: int, child: int, required: bool = False) -> None:
        """As asked if that is lawful, otherwise the other way round, otherwise not at all."""
        for tail, head in ((parent, child), (child, parent)):
            if required or can_direct(tail, head):
                pattern.direct(tail, head)
                graph[head] |= 1 << tail
                return
        pattern.open[parent].discard(child)
        pattern.open[child].discard(parent)
        dropped.append(f"{names[parent]} – {names[child]}")

    for arc in arcs_of(constraints.required):
        direct(*arc, required=True)
    for edge in pattern.open_edges:
        for arc in constraints.settled([edge, edge[::-1]]):
            direct(*arc)
    search.record(graph, "Direct the arcs that prior knowledge settles")
    colliders = _colliders(search, pattern, separators)
    for a, middle, b in colliders:
        if not graph[a] >> middle & 1 and not graph[b] >> middle & 1:
            for end in {a, b} & pattern.open[middle]:
                direct(end, middle)
            search.record(graph, f"Collider: {names[a]} → {names[middle]} ← {names[b]}")
    while True:
        for arc in pattern.forced():
            direct(*arc)
        search.record(graph, "Direct the arcs that follow")
        if not (remaining := pattern.open_edges):
            break
        direct(*remaining[0])
        search.record(graph, f"Choose a direction for {' – '.join(names[n] for n in remaining[0])}")

    drawn = {
        (a, middle, b)
        for middle in sorted(pattern.parents)
        for a, b in itertools.combinations(sorted(pattern.parents[middle]), 2)
        if (a, b) in separators
    }
    if conflicts := sorted({names[middle] for _, middle, _ in drawn ^ set(colliders)}):
        search.notes.append(
            f"No DAG fits the independence tests exactly: they conflict at {quoted(conflicts)}, so "
            "directions there are a compromise. A hidden cause, feedback or chance can do this."
        )
        search.doubtful = [
            arc for arc in arcs_of(graph) if {names[n] for n in arc} & set(conflicts)
        ]
    if dropped:
        search.notes.append(f"These links fit the limits in neither direction: {quoted(dropped)}.")
    return graph
