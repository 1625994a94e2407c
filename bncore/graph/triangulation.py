"""Greedy elimination orders, which triangulate a moral graph (Kjærulff 1990)."""

import heapq
import math
import random
from collections.abc import Iterable, Sequence
from typing import Literal

Heuristic = Literal["weighted-fill", "fill", "size"]
Elimination = list[tuple[int, frozenset[int]]]
"""Each variable in the order of its removal, with the neighbours that it then had."""

# A variable with more neighbours is never the cheap choice, and an array has few more axes.
_CROWDED = 48


def moral_graph(scopes: Iterable[Sequence[int]]) -> dict[int, set[int]]:
    """Join the variables that share a table."""
    graph: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            graph.setdefault(variable, set()).update(scope)
    for variable, neighbours in graph.items():
        neighbours.remove(variable)
    return graph


def eliminate(
    moral: dict[int, set[int]],
    sizes: Sequence[int],
    heuristic: Heuristic,
    most_cells: float = math.inf,
    seed: int | None = None,
    kept: int | None = None,
) -> Elimination | None:
    """Remove the cheapest variable each time. None once a clique passes `most_cells`.

    With a seed, costs are jittered, so that repeated calls explore different orders. The `kept`
    variable is never removed, but counts in the cliques of its neighbours.
    """
    graph = _Shrinking(moral, sizes, heuristic)
    neighbours_of = graph.neighbours
    cells = graph.cells
    prices = cells if heuristic == "size" else graph.fill
    jitter = random.Random(seed).random if seed is not None else None
    queue: list[tuple[float, int, int]] = []
    current: dict[int, tuple[float, int, int]] = {}
    elimination: Elimination = []
    changed: Iterable[int] = moral
    remaining = 1 if kept in moral else 0
    while len(neighbours_of) > remaining:
        for variable in changed:
            if len(neighbours_of[variable]) <= _CROWDED and variable != kept:
                price = prices[variable] * (1 + jitter()) if jitter else prices[variable]
                current[variable] = entry = price, cells[variable], variable
                heapq.heappush(queue, entry)
            else:
                current.pop(variable, None)
        while queue and current.get(queue[0][2]) is not queue[0]:
            heapq.heappop(queue)
        if not queue or queue[0][1] > most_cells:
            return None
        variable = queue[0][2]
        del current[variable]
        elimination.append((variable, frozenset(neighbours_of[variable])))
        changed = graph.remove(variable)
    return elimination


class _Shrinking:
    """A graph that keeps each variable's clique size and fill-in up to date as it changes.

    The fill-in is the sum, over pairs of neighbours that are not joined, of their weights' product.
    """

    def __init__(
        self, moral: dict[int, set[int]], sizes: Sequence[int], heuristic: Heuristic
    ) -> None:
        self.sizes = sizes
        self.weights = weights = sizes if heuristic == "weighted-fill" else [1] * len(sizes)
        self.neighbours = {variable: set(around) for variable, around in moral.items()}
        self.cells = {}
        self.around = {}
        self.fill = {}
        for variable, around in moral.items():
            cells = sizes[variable]
            total = 0
            pairs = 0
            for other in around:
                cells *= sizes[other]
                pairs += total * weights[other]
                total += weights[other]
            self.cells[variable] = cells
            self.around[variable] = total
            self.fill[variable] = pairs
        fill = self.fill
        for variable, around in moral.items():
            for other in around:
                if other < variable:
                    joined = weights[variable] * weights[other]
                    for common in around & moral[other]:
                        fill[common] -= joined

    def remove(self, variable: int) -> set[int]:
        """Join its neighbours and take it out. Returns the variables whose costs changed."""
        neighbours = self.neighbours
        weights = self.weights
        around = self.around
        fill = self.fill
        clique = neighbours[variable]
        changed = set(clique)
        if fill[variable]:
            for one in clique:
                for other in clique - neighbours[one]:
                    if other != one:
                        changed |= self._join(one, other)
            changed.remove(variable)
        weight = weights[variable]
        size = self.sizes[variable]
        inside = around[variable]
        for other in neighbours.pop(variable):
            neighbours[other].remove(variable)
            around[other] -= weight
            fill[other] -= weight * (around[other] + weights[other] - inside)
            self.cells[other] //= size
        return changed

    def _join(self, one: int, other: int) -> set[int]:
        weights = self.weights
        fill = self.fill
        common = self.neighbours[one] & self.neighbours[other]
        joined = weights[one] * weights[other]
        shared = 0
        for each in common:
            fill[each] -= joined
            shared += weights[each]
        for end, far in (one, other), (other, one):
            fill[end] += weights[far] * (self.around[end] - shared)
            self.around[end] += weights[far]
            self.cells[end] *= self.sizes[far]
            self.neighbours[end].add(far)
        return common
