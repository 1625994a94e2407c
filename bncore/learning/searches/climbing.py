"""Hill climbing and tabu search over single arcs: add, remove or reverse."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from bncore.graph.dag import topological_order
from bncore.learning.scores import members
from bncore.learning.searches.search import Graph, Search

_TABU_TENURE = 20


class _Climber:
    def __init__(self, search: Search, graph: Graph) -> None:
        self.scorer, self.constraints = search.scorer, search.constraints
        count = len(graph)
        self.graph = list(graph)
        self.arcs = np.zeros((count, count), dtype=bool)
        self.gains = np.full((count, count), -math.inf)
        """[parent, child]: the change in score if that arc were added or, if present, removed."""
        self.scores = [0.0] * count
        for child in range(count):
            if not search.watch.stopped:
                self._rescore(child)
        self._find_paths()

    def _rescore(self, child: int) -> None:
        scorer, parents = self.scorer, self.graph[child]
        listed = members(parents)
        gains = np.full(len(self.graph), -math.inf)
        if len(listed) < self.constraints.most_parents:
            options = scorer.with_each_parent(child, parents)
            np.copyto(gains, options, where=self.constraints.allowed[:, child])
        for parent in members(parents & ~self.constraints.required[child]):
            gains[parent] = scorer.family(child, parents ^ 1 << parent)
        self.scores[child] = scorer.family(child, parents)
        self.gains[:, child] = gains - self.scores[child]
        self.arcs[:, child] = False
        self.arcs[listed, child] = True

    def _find_paths(self) -> None:
        self.above = np.eye(len(self.graph), dtype=bool)
        """[node, other]: whether `other` is the node or one of its ancestors."""
        parents = dict(enumerate(map(members, self.graph)))
        for node in topological_order(parents):
            for parent in parents[node]:
                self.above[node] |= self.above[parent]

    def best_move(self, barred: deque[tuple[int, int]]) -> tuple[float, list[tuple[int, int]]]:
        """The gain of the best move that keeps the graph acyclic, and the arcs that it toggles."""
        gains = self.gains
        if barred:
            gains = gains.copy()
            for one, other in barred:
                gains[one, other] = gains[other, one] = -math.inf
        single = np.where(self.above, -math.inf, gains)
        gain = float(single.max())
        parent, child = divmod(int((single >= gain - self.scorer.tolerance).argmax()), len(gains))

        parents, children = self.arcs.nonzero()
        turned = gains[parents, children] + gains[children, parents]
        better = np.flatnonzero(turned > gain + self.scorer.tolerance)
        for arc in better[
            np.argsort(-np.round(turned[better] / self.scorer.tolerance), kind="stable")
        ]:
            tail, head = int(parents[arc]), int(children[arc])
            # Reversing is safe if the arc is the only path from its tail to its head.
            if np.count_nonzero(self.above[:, tail] & self.arcs[:, head]) == 1:
                return float(turned[arc]), [(tail, head), (head, tail)]
        return gain, [(parent, child)]

    def apply(self, toggles: list[tuple[int, int]]) -> None:
        parent, child = toggles[0]
        is_addition = not self.arcs[parent, child]
        for tail, head in toggles:
            self.graph[head] ^= 1 << tail
            self._rescore(head)
        if is_addition:
            self.above[self.above[:, child]] |= self.above[parent]
        else:
            self._find_paths()


def climb(search: Search, start: Graph, patience: int = 0, share: float = 1) -> Graph:
    """Take the best move until none helps; then go on for up to `patience` moves past the best.

    `share` is the part of the whole search that this climb makes up.
    """
    climber = _Climber(search, start)
    best, best_score = list(start), sum(climber.scores)
    recent: deque[tuple[int, int]] = deque(maxlen=_TABU_TENURE)
    moves = since_best = 0
    while not search.watch.stopped:
        gain, toggles = climber.best_move(deque())
        if sum(climber.scores) + gain <= best_score + search.scorer.tolerance:
            if since_best >= patience:
                break
            gain, toggles = climber.best_move(recent)
            if gain == -math.inf:
                break
            recent.append(toggles[0])
        climber.apply(toggles)
        moves, since_best, score = moves + 1, since_best + 1, sum(climber.scores)
        search.record(climber.graph, score=score)
        search.watch.report(share * (1 - math.exp(-moves / len(start))), "Trying arcs")
        if score > best_score + search.scorer.tolerance:
            best, best_score, since_best = list(climber.graph), score, 0
    search.record(best, "Return to the best graph")
    return best


def hill_climb(search: Search) -> Graph:
    return climb(search, search.start)


def tabu(search: Search) -> Graph:
    return climb(search, search.start, patience=max(30, len(search.start)))
