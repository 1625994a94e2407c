"""Wide additive nodes become chains that are quick to run, with their error measured."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bncore.graph.triangulation import eliminate, moral_graph
from bncore.inference.compiled import Compiled
from bncore.inference.kernel.plan import Scope, make_plan
from bncore.inference.sampling.forward import sample
from bncore.model.distributions import Additive, AdditiveGaussian
from bncore.model.distributions.softmax import log_softmax
from bncore.model.network import Network
from bncore.model.node import Node
from bncore.model.tables import Array
from bncore.portability.program import products_of
from bncore.portability.running_score import Chain, Score, Term, chained, terms_of

_SMALL_TABLE = 50_000
"""Up to this many cells, the exact table is kept."""
_POINTS = (16, 24, 32, 48, 64)
_CLOSE_ENOUGH = 0.001
_TOO_ROUGH = 0.05
"""On average. A chain that is further off is not used."""
_QUICK_PRODUCTS = 15_000_000
_TRIED_CASES = 5_000
_SEARCH_EFFORT = 10_000
"""Orders of the terms that are tried, times the variables in each trial's plan."""

_erfc = np.vectorize(math.erfc, otypes=[float])


def with_chains(net: Network, source: Network) -> tuple[Network, list[str]]:
    """`net` is `source`, or its binned copy. A note gives each chain's error."""
    notes = []
    for node in map(net.node, net.nodes):
        if not _is_wide(node) or not (score := _score(node, net, source)):
            continue
        surroundings = _Surroundings(net, node)
        score = score._replace(terms=surroundings.ordered(score.terms))
        chain, errors = _fitted(score, surroundings)
        if errors.mean() > _TOO_ROUGH:
            continue
        nodes = {name: net.node(name) for name in net.nodes}
        net = net.with_nodes((nodes | {node.name: replace(node, distribution=chain)}).values())
        notes.append(
            f'Approximate: the effects on "{node.name}" are added up with rounding. In '
            f"{_TRIED_CASES:,} random cases, its probabilities differed from the formula’s by "
            f"{_points(errors.mean())} percentage points on average, and at most by "
            f"{_points(errors.max())}."
        )
    return net, notes


def _points(error: float) -> str:
    return f"{math.ceil(error * 10_000) / 100:g}"


def _is_wide(node: Node) -> bool:
    return node.additive is not None and node.additive.table_cells > _SMALL_TABLE


def _score(node: Node, net: Network, source: Network) -> Score | None:
    """None for a node with three or more states, which has several scores."""
    original = source.node(node.name)
    if not original.additive or len(original.states) not in (0, 2):
        return None
    additive, lost_variance = _with_binned_parents(original, original.additive, net, source)
    if isinstance(additive, AdditiveGaussian):
        assert node.coding
        edges = np.array([-math.inf, *node.coding.cuts, math.inf]) - additive.intercept[0]
        width = math.sqrt(2 * (additive.sd**2 + lost_variance))

        def in_bins(means: Array) -> Array:
            return np.diff(_erfc((means[..., None] - edges) / width)) / 2

        return Score(additive.parent_sizes, terms_of(additive, np.ones(1)), in_bins)

    def logistic(log_odds: Array) -> Array:
        return np.exp(log_softmax(additive.intercept + log_odds[..., None] * [0, 1]))

    return Score(additive.parent_sizes, terms_of(additive, np.array([-1.0, 1.0])), logistic)


def _with_binned_parents(
    node: Node, additive: Additive, net: Network, source: Network
) -> tuple[Additive, float]:
    """Each bin acts as its mean. Also the variance of the first score that this leaves out."""
    if not node.inputs:
        return additive, 0.0
    cases = sample(source.without_decisions(), 4 * _TRIED_CASES, seed=0)
    effects = list(additive.effects)
    lost_variance = 0.0
    for name in node.inputs:
        coding = net.node(name).coding
        assert coding
        place = node.parents.index(name)
        values = cases[name].to_numpy()
        bins = np.searchsorted(coding.cuts, values, "right")
        counts = np.bincount(bins, minlength=len(coding.bins))
        means = np.bincount(bins, values, len(counts)) / counts.clip(min=1)
        lost_variance += float(np.var((values - means[bins]) * effects[place][0, 0]))
        effects[place] = means[:, None] * effects[place]
    binned = replace(additive, parent_sizes=tuple(map(len, effects)), effects=tuple(effects))
    return binned, lost_variance


class _Surroundings:
    """The tables that bear on a node's parents, among which its chain must be planned."""

    def __init__(self, net: Network, node: Node) -> None:
        compiled = Compiled.of(net.without_decisions()).factored
        self.parents = compiled.numbers(node.parents)
        self.sizes = compiled.sizes
        self.size = len(node.states)
        wide = compiled.numbers([name for name in compiled.names if _is_wide(net.node(name))])
        self.scopes: list[Scope] = [
            (variable,) if variable in wide else compiled.scopes[variable]
            for variable in compiled.relevant(self.parents)
        ]

    def products(self, terms: Sequence[Term], points: int) -> float:
        sizes = list(self.sizes)
        scopes = list(self.scopes)
        previous: Scope = ()
        sums = 1
        for term in terms:
            sums = min(points, sums * term.effects.size)
            scopes.append((*previous, *(self.parents[place] for place in term.places), len(sizes)))
            previous = (len(sizes),)
            sizes.append(sums)
        sizes[-1] = self.size
        plan = make_plan(scopes, sizes, merge_cells=0, most_trials=1)
        return products_of(plan) if plan else math.inf

    def ordered(self, terms: list[Term]) -> list[Term]:
        """Neighbours in the graph should be near in the chain, and large effects should come last.

        Work rises with the square of the grid's points as the error falls with it, so an order is
        judged by their product. The search moves one term at a time.
        """

        def badness(order: list[Term]) -> float:
            spans = np.cumsum([np.ptp(term.effects) for term in order[:-1]])
            return self.products(order, _POINTS[0]) * (1 + float(spans @ spans))

        elimination = eliminate(moral_graph(self.scopes), self.sizes, "weighted-fill") or []
        rank = {variable: place for place, (variable, _) in enumerate(elimination)}
        best = sorted(terms, key=lambda term: rank[self.parents[term.places[0]]])
        if self.products(best, _POINTS[-1]) <= _QUICK_PRODUCTS:
            return best
        least = badness(best)
        choices = random.Random(0)
        for _ in range(_SEARCH_EFFORT // (len(self.scopes) + len(terms))):
            order = list(best)
            moved = order.pop(choices.randrange(len(terms)))
            order.insert(choices.randrange(len(terms)), moved)
            if (found := badness(order)) < least:
                best = order
                least = found
        return best


def _fitted(score: Score, surroundings: _Surroundings) -> tuple[Chain, Array]:
    """The coarsest chain that is close enough, or the finest that is quick; and its errors."""
    generator = np.random.default_rng(0)
    states = [generator.integers(size, size=_TRIED_CASES) for size in score.parent_sizes]
    exact = score.probabilities(states)
    finer = [n for n in _POINTS[1:] if surroundings.products(score.terms, n) <= _QUICK_PRODUCTS]
    for points in (_POINTS[0], *finer):
        chain = chained(score, points)
        errors = np.abs(chain.probabilities(states) - exact).max(axis=-1)
        if errors.max() <= _CLOSE_ENOUGH:
            break
    return chain, errors
