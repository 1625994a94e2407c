"""Greedy elimination orders, which triangulate a moral graph (Kjærulff 1990)."""

from __future__ import annotations

import heapq
import math
import random
from collections.abc import Iterable, Sequence
from typing import Literal

Heuristic = Literal["weighted-fill", "fill", "size"]
Elimination = list[tuple[int, frozenset[int]]]
"""Each variable in the order of its removal, with the neighbours that it then had."""

# A variable with more neighbours is never the cheap choice, and scoring it would take long.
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
) -> Elimination | None:
    """Remove the cheapest variable each time. None once a clique passes `most_cells`.

    With a seed, costs are jittered, so that repeated calls explore different orders.
    """
    graph = {variable: set(neighbours) for variable, neighbours in moral.items()}
    size_of = sizes.__getitem__
    jitter = random.Random(seed).random

    def cost(variable: int) -> tuple[float, int, int]:
        neighbours = graph[variable]
        if len(neighbours) > _CROWDED:
            return math.inf, len(neighbours), variable
        cells = sizes[variable] * math.prod(map(size_of, neighbours))
        if heuristic == "size":
            price = cells
        elif heuristic == "fill":
            price = sum([len(neighbours - graph[other]) - 1 for other in neighbours])
        else:
            price = sum(
                [
                    sizes[other] * (sum(map(size_of, neighbours - graph[other])) - sizes[other])
                    for other in neighbours
                ]
            )
        return (price if seed is None else price * (1 + jitter())), cells, variable

    costs = {variable: cost(variable) for variable in graph}
    queue = list(costs.values())
    heapq.heapify(queue)
    elimination: Elimination = []
    while graph:
        entry = heapq.heappop(queue)
        price, cells, variable = entry
        if costs.get(variable) is not entry:
            continue
        if price == math.inf or cells > most_cells:
            return None
        del costs[variable]
        neighbours = graph.pop(variable)
        elimination.append((variable, frozenset(neighbours)))
        stale = set(neighbours)
        for other in neighbours:
            graph[other].remove(variable)
        for other in neighbours:
            for joined in neighbours - graph[other] - {other}:
                graph[other].add(joined)
                graph[joined].add(other)
                if heuristic != "size":
                    stale |= graph[other] & graph[joined]
        for other in stale:
            costs[other] = cost(other)
            heapq.heappush(queue, costs[other])
    return elimination
