"""How to look for a graph: the methods, and the options that they share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from bncore.arguments import as_arcs, as_choice, as_name, as_number, as_tiers, as_whole
from bncore.errors import BncoreError
from bncore.learning.scores.decomposable import DEFAULT_SCORE, SCORES
from bncore.learning.structure import climbing, exact, orders, pc, trees
from bncore.learning.structure.search import Graph, Search
from bncore.model.network import Network
from bncore.watch import Arc

Arcs = Network | Iterable[Arc]
"""(parent, child) pairs, or a network that has them."""

METHODS: dict[str, tuple[str, Callable[[Search], Graph]]] = {
    "order": ("Order search", orders.order_search),
    "hill-climb": ("Hill climbing", climbing.hill_climb),
    "tabu": ("Tabu search", climbing.tabu),
    "pc": ("PC-stable", pc.pc_stable),
    "chow-liu": ("Chow-Liu tree", trees.chow_liu),
    "tan": ("Tree-augmented naive Bayes", trees.tree_augmented),
    "exact": ("Provably best graph", exact.best_graph),
}
ADDITIVE = "additive"
"""The method for a target. It leaves the other columns to the order search."""
_NAMING_OPTIONS: dict[str, Callable[[Any, str], Any]] = {
    "required": as_arcs,
    "forbidden": as_arcs,
    "start": as_arcs,
    "tiers": as_tiers,
    "target": as_name,
}


@dataclass(frozen=True)
class Options:
    """How to look for a graph. These are the keyword arguments of `learn`."""

    method: str = "order"
    score: str = DEFAULT_SCORE
    seed: int = 0
    required: Sequence[Arc] = ()
    forbidden: Sequence[Arc] = ()
    tiers: Sequence[Sequence[str]] = ()
    """Groups of columns in time order: no arc may point to an earlier group. The rest come last."""
    max_parents: int | None = None
    start: Sequence[Arc] = ()
    """The graph from which the order search, hill climbing and tabu set out."""
    target: str | None = None
    """The column to explain, for the additive method and tree-augmented naive Bayes."""
    significance: float = 0.01
    """The level of PC's tests."""
    imaginary_rows: float = 1.0
    """BDeu's equivalent sample size."""
    effort: float = 1.0
    """How long the order search keeps trying, relative to the default."""
    prior: float | None = None
    """As in `fit`."""

    @classmethod
    def of(cls, method: object, score: object, seed: int | None, **others: Any) -> Options:
        """From a caller's arguments, which may give names and arcs in several ways."""
        for key, convert in _NAMING_OPTIONS.items():
            if (value := others.pop(key)) is not None:
                others[key] = convert(value, key)
        if method is None:
            method = ADDITIVE if "target" in others else "order"
        return cls(str(method).lower(), str(score).lower(), seed or 0, **others)

    def __post_init__(self) -> None:
        as_choice(self.method, "method", [*METHODS, ADDITIVE])
        if self.method == ADDITIVE and self.target is None:
            raise BncoreError(f'The method "{ADDITIVE}" needs a target.')
        as_choice(self.score, "score", SCORES)
        as_whole(self.seed, "seed")
        as_number(self.effort, "effort")
        if self.max_parents is not None:
            as_whole(self.max_parents, "max_parents")
        if self.prior is not None:
            as_number(self.prior, "prior")
        if not 0 < as_number(self.significance, "significance", most=1) < 1:
            raise BncoreError("The significance level must be between 0 and 1.")
        if not as_number(self.imaginary_rows, "imaginary_rows"):
            raise BncoreError("BDeu's imaginary rows must be above zero.")
