"""Trees of strongest dependence: Chow and Liu (1968), and tree-augmented naive Bayes."""

import math

import numpy as np

from bncore.errors import BncoreError
from bncore.graph.branching import heaviest_branching
from bncore.learning.scores.decomposable import members
from bncore.learning.structure.search import Graph, Search


def _spanning_tree(search: Search, base: Graph, nodes: list[int], given: int) -> Graph:
    """Add to each of `nodes` at most one parent, by mutual information given a set."""
    constraints = search.constraints
    names = search.names
    likelihood = search.scorer.plain()
    weights = np.full((len(base), len(base)), -math.inf)
    bound = np.zeros(len(base), dtype=bool)
    for child in nodes:
        search.watch.check()
        search.watch.report(child / len(base), "Measuring each pair")
        required = members(constraints.required[child] & ~given)
        if len(required) > 1:
            raise BncoreError(f'In a tree, "{names[child]}" cannot have two required parents.')
        if required:
            weights[required, child] = 0
            bound[child] = True
        elif base[child].bit_count() < constraints.most_parents:
            gains = likelihood.with_each_parent(child, given) - likelihood.family(child, given)
            rounded = np.round(gains / likelihood.tolerance)
            np.copyto(weights[:, child], rounded, where=constraints.allowed[:, child])
    weights[members(given)] = -math.inf

    # Weights are whole numbers, so an arc that gains nothing still beats having no parent.
    graph = list(base)
    parents = heaviest_branching(weights, np.where(bound, -math.inf, -0.5))
    for child in sorted(parents, key=lambda child: (-weights[parents[child], child], child)):
        graph[child] |= 1 << parents[child]
        search.record(graph, f"Add {names[parents[child]]} → {names[child]}")
    return graph


def chow_liu(search: Search) -> Graph:
    count = len(search.names)
    return _spanning_tree(search, [0] * count, list(range(count)), 0)


def tree_augmented(search: Search) -> Graph:
    target = search.target
    constraints = search.constraints
    if target is None:
        raise BncoreError("Tree-augmented naive Bayes needs a target: the column to predict.")
    if constraints.required[target]:
        raise BncoreError(f'The target "{search.names[target]}" cannot have a required parent.')
    linked = constraints.allowed[target] & (constraints.most_parents > 0)
    base = [int(is_linked) << target for is_linked in linked]
    search.record(base, f"Make {search.names[target]} a parent of the other columns")
    others = [node for node in range(len(base)) if node != target]
    return _spanning_tree(search, base, others, 1 << target)
