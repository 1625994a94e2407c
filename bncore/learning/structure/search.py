"""What every search is given, and how it records its steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import ne

from bncore.learning.scores.decomposable import Scorer, members
from bncore.learning.structure.knowledge import Constraints
from bncore.watch import Step, Watch

Graph = list[int]
"""Each column's parents, as the bits of an int."""


def arcs_of(graph: Sequence[int]) -> list[tuple[int, int]]:
    return [(parent, child) for child, own in enumerate(graph) for parent in members(own)]


def reaches(graph: Sequence[int], ancestor: int, node: int) -> bool:
    """Whether a directed path leads from `ancestor` to `node`."""
    seen = 0
    frontier = 1 << node
    while frontier and not frontier >> ancestor & 1:
        seen |= frontier
        for member in members(frontier):
            frontier |= graph[member]
        frontier &= ~seen
    return bool(frontier)


@dataclass
class Search:
    """Columns are numbered in the order of their names, which is what breaks ties."""

    names: Sequence[str]
    scorer: Scorer
    constraints: Constraints
    start: Graph
    watch: Watch
    seed: int = 0
    effort: float = 1.0
    significance: float = 0.01
    target: int | None = None
    shown: Graph = field(default_factory=list)
    """The graph as of the last recorded step."""
    notes: list[str] = field(default_factory=list)
    doubtful: list[tuple[int, int]] = field(default_factory=list)
    """Arcs whose direction the method had to guess."""

    def record(
        self, graph: Graph, move: str = "", score: float | None = None, always: bool = False
    ) -> None:
        before = self.shown or [0] * len(graph)
        if graph == before and not always:
            return
        added = []
        removed = []
        for child in compress(range(len(graph)), map(ne, before, graph, strict=True)):
            old = before[child]
            new = graph[child]
            name = self.names[child]
            added += [(self.names[parent], name) for parent in members(new & ~old)]
            removed += [(self.names[parent], name) for parent in members(old & ~new)]
        if not move:
            if added and removed:
                verb = "Reverse"
            elif added:
                verb = "Add"
            else:
                verb = "Remove"
            move = f"{verb} {' → '.join((removed or added)[0])}"
        score = self.scorer.graph(graph) if score is None else score
        self.watch.steps.append(Step(score, tuple(added), tuple(removed), move))
        self.shown = list(graph)
