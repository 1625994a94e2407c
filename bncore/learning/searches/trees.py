"""Trees of strongest dependence: Chow and Liu (1968), and tree-augmented naive Bayes."""

from __future__ import annotations

import math

import numpy as np

from bncore.errors import BncoreError
from bncore.learning.scores import members
from bncore.learning.searches.search import Graph, Search


def _spanning_tree(search: Search, base: Graph, nodes: list[int], given: int) -> Graph:
    """Add to each of `nodes` at most one parent, by mutual information given a set (Prim)."""
    constraints, names = search.constraints, search.names
    likelihood = search.scorer.plain()
    weights = np.full((len(base), len(base)), -math.inf)
    for child in nodes:
        search.watch.check()
        search.watch.report(child / len(base), "Measuring each pair")
        required = members(constraints.required[child] & ~given)
        if len(required) > 1:
            raise BncoreError(f'In a tree, "{names[child]}" cannot have two required parents.')
        if required:
            weights[required, child] = math.inf
        elif base[child].bit_count() < constraints.most_parents:
            gains = likelihood.with_each_parent(child, given) - likelihood.family(child, given)
            rounded = np.round(gains / likelihood.tolerance)
            np.copyto(weights[:, child], rounded, where=constraints.allowed[:, child])

    graph, outside = list(base), list(nodes)
    best, source = np.full(len(base), -math.inf), np.zeros(len(base), dtype=int)
    # A root is the node with the fewest possible parents, such as one in the first tier.
    openness = np.where(
        (weights == math.inf).any(axis=0), math.inf, (weights > -math.inf).sum(axis=0)
    )
    while outside:
        node = outside[int(best[outside].argmax())]
        if best[node] > -math.inf:
            graph[node] |= 1 << int(source[node])
            search.record(graph, f"Add {names[source[node]]} → {names[node]}")
        else:
            node = outside[int(openness[outside].argmin())]
        outside.remove(node)
        source[weights[node] > best] = node
        best = np.maximum(best, weights[node])
    return graph


def chow_liu(search: Search) -> Graph:
    count = len(search.names)
    return _spanning_tree(search, [0] * count, list(range(count)), 0)


def tree_augmented(search: Search) -> Graph:
    target, constraints = search.target, search.constraints
    if target is None:
        raise BncoreError("Tree-augmented naive Bayes needs a target: the column to predict.")
    if constraints.required[target]:
        raise BncoreError(f'The target "{search.names[target]}" cannot have a required parent.')
    linked = constraints.allowed[target] & (constraints.most_parents > 0)
    base = [int(is_linked) << target for is_linked in linked]
    search.record(base, f"Make {search.names[target]} a parent of the other columns")
    others = [node for node in range(len(base)) if node != target]
    return _spanning_tree(search, base, others, 1 << target)
