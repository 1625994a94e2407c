"""Solving a diagram by variable elimination (Jensen, Jensen and Dittmer 1994).

Nodes go in the reverse of the order in which they become known. A chance node is averaged out of
the utilities that hold it; a decision is maximised out, which leaves its policy.
"""

import functools
import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bncore import limits
from bncore.decisions.diagram import Diagram
from bncore.errors import LimitError
from bncore.graph.dag import ancestral_set
from bncore.graph.triangulation import moral_graph
from bncore.inference.factors import Factor, product
from bncore.inference.kernel.plan import Scope
from bncore.model.tables import Array, aligned

_BYTES_PER_CELL = 32


class Choice(NamedTuple):
    utilities: Factor
    """Of each option, on the last axis, leaving out what no option changes."""
    chances: list[Factor]
    """Of all that comes before the decision."""


class Solved(NamedTuple):
    expected_utility: float
    log_evidence: float
    choices: dict[int, Choice]


def _order(stages: list[set[int]], scopes: list[Scope], sizes: tuple[int, ...]) -> list[int]:
    """Within each stage, the node with the smallest table goes first."""
    neighbours = moral_graph([*scopes, *((node,) for stage in stages for node in stage)])
    order = []

    def cells(node: int) -> int:
        return sizes[node] * math.prod(map(sizes.__getitem__, neighbours[node]))

    for stage in stages:
        costs = {node: cells(node) for node in sorted(stage)}
        queue = sorted((cost, node) for node, cost in costs.items())
        while costs:
            cost, node = heapq.heappop(queue)
            if costs.get(node) != cost:
                continue
            order.append(node)
            if costs.pop(node) * _BYTES_PER_CELL > limits.QUERY_BYTES:
                raise LimitError(
                    "Solving this diagram exactly needs more than the limit of "
                    f"{limits.QUERY_BYTES / 1e9:g} "
                    "GB. Let the decisions know less, or remove some arcs."
                )
            for other in (around := neighbours.pop(node)):
                neighbours[other] |= around
                neighbours[other] -= {node, other}
                if other in costs:
                    costs[other] = cells(other)
                    heapq.heappush(queue, (costs[other], other))
    return order


class _Buckets:
    """Each factor waits under the first of its nodes to be eliminated."""

    def __init__(self, order: list[int], factors: list[Factor]) -> None:
        self._rank = {node: place for place, node in enumerate(order)}
        self._waiting = defaultdict[int | None, list[Factor]](list)
        for factor in factors:
            self.append(factor)

    def append(self, factor: Factor) -> None:
        self._waiting[min(factor.scope, key=self._rank.__getitem__, default=None)].append(factor)

    def take(self, node: int) -> list[Factor]:
        return self._waiting.pop(node, [])

    def __iter__(self) -> Iterator[Factor]:
        return itertools.chain.from_iterable(self._waiting.values())


def _summed(factors: list[Factor], scope: Scope, sizes: tuple[int, ...]) -> Array:
    """As `product`, but it may only broadcast to the scope, and may be a view."""
    parts = (aligned(factor.logs, factor.scope, scope) for factor in factors)
    return functools.reduce(np.add, parts) if factors else np.zeros(sizes[scope[0]])


def solve(diagram: Diagram) -> Solved:
    compiled = diagram.compiled.factored
    utilities = diagram.payoffs()
    needed = {
        compiled.index[name]: compiled.numbers(known) for name, known in diagram.needed().items()
    }
    wanted = [*compiled.observed, *needed, *(v for own in utilities for v in own.scope)]
    members = ancestral_set(compiled.parents | needed, wanted) - needed.keys()
    tables = compiled.factors(sorted(members))
    left = members - compiled.fixed.keys()
    stages: list[set[int]] = []
    for decision in map(compiled.index.__getitem__, diagram.open):
        stages += [left.intersection(needed[decision]), {decision} - compiled.fixed.keys()]
        left = left.difference(needed[decision])

    order = _order([left, *reversed(stages)], [f.scope for f in tables + utilities], compiled.sizes)
    chances = _Buckets(order, tables)
    payoffs = _Buckets(order, utilities)
    choices = {}
    for node in order:
        own = chances.take(node)
        worth = payoffs.take(node)
        scope, wide = (
            (*sorted({v for factor in factors for v in factor.scope} - {node}), node)
            for factors in (own, own + worth)
        )
        logs = _summed(own, scope, compiled.sizes)
        # The chance of what comes before a decision is the same whichever option is taken.
        top = logs.max(axis=-1, keepdims=True)
        if node in needed:
            chances.append(Factor(scope[:-1], top[..., 0]))
            scope = (*sorted({v for factor in worth for v in factor.scope} - {node}), node)
            total = product(worth, scope, compiled.sizes)
            choices[node] = Choice(total, list(chances))
            payoffs.append(Factor(scope[:-1], np.asarray(total.logs.max(axis=-1))))
            continue
        shares = np.exp(logs - np.maximum(top, -1e300))
        # Each sum is at least 1, unless all its terms are impossible.
        sums = np.maximum(shares.sum(axis=-1, keepdims=True), 1)
        chances.append(Factor(scope[:-1], (top + np.log(sums))[..., 0]))
        if worth:
            weighted = _summed(worth, wide, compiled.sizes) * aligned(shares / sums, scope, wide)
            payoffs.append(Factor(wide[:-1], np.asarray(weighted.sum(axis=-1))))
    utility, log_evidence = (math.fsum(float(f.logs) for f in each) for each in (payoffs, chances))
    return Solved(utility, log_evidence + compiled.findings.log_scale, choices)
