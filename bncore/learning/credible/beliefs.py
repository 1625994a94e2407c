"""Credible intervals for beliefs (Van Allen, Singh, Greiner and Hooper 2008)."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bncore.arguments import ByName
from bncore.calls import checked
from bncore.errors import BncoreError, counted, quoted
from bncore.graph.dag import ancestral_set
from bncore.inference.analysis.sensitivity import CellShares
from bncore.inference.compiled import Compiled
from bncore.inference.exact.engine import Engine
from bncore.inference.findings import Evidence
from bncore.inference.sampling.forward import sample
from bncore.learning.credible.coefficients import CoefficientSpread
from bncore.learning.credible.tables import TableSpread, beta_interval
from bncore.model.network import Network
from bncore.model.node import Node, unchecked
from bncore.model.tables import Array, row_name
from bncore.watch import Watch

FEW_CASES = 10
_TELLING_SHARE = 0.25
_DRAWS = 200
_SIMULATED_CASES = 5000


class ThinRows(NamedTuple):
    """The rows of one table that have few cases."""

    node: str
    share: float
    """How much of the belief comes through them."""
    example: str
    """The one that bears on it most."""


@dataclass(frozen=True, repr=False)
class Credible:
    """`intervals["yes"]` is the lower and the upper end. A continuous node has "mean"."""

    node: str
    level: float
    beliefs: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    thin: list[ThinRows]
    """Where the belief rests on rows with fewer than ten cases, the largest share first."""
    exact: list[str]
    """The nodes that bear on it and have numbers supplied by hand. Those are taken as exact."""
    sampled: bool = False
    """Whether the intervals come from random draws of the tables."""

    @property
    def warning(self) -> str:
        """A sentence on the thin rows that the belief rests on; empty if there are none."""
        if not self.thin:
            return ""
        node, share, example = self.thin[0]
        others = [each.node for each in self.thin[1:]]
        also = f" The same goes for {quoted(others, 3)}." if others else ""
        return (
            f'{share:.0%} of this belief rests on rows of "{node}" with fewer than {FEW_CASES} '
            f"cases. {example}{also}"
        )

    def __repr__(self) -> str:
        parts = (
            f"{key} {self.beliefs[key]:.4g} ({low:.4g} to {high:.4g})"
            for key, (low, high) in self.intervals.items()
        )
        listed = "; ".join(parts)
        return f"{self.node}, with {self.level:.0%} intervals: {listed}. {self.warning}".strip()


@checked
def credible_interval(
    net: Network,
    node: str,
    evidence: Evidence | None = None,
    do: Evidence | None = None,
    level: float = 0.95,
    watch: Watch | None = None,
) -> Credible:
    """How far a belief could be off, given how few cases the tables were fitted to.

    The graph is taken as right. Over time, it is a belief at the first step.

    >>> net = bncore.read_network("assets/examples/sprinkler.bn.json")
    >>> fitted = bncore.fit(net, bncore.sample(net, 400, seed=0)).network
    >>> low, high = bncore.credible_interval(fitted, "Cloudy").intervals["yes"]
    >>> round(high - low, 2)
    0.1
    """
    evidence = evidence or {}
    do = do or {}
    part = _relevant_part(net, node, evidence, do)
    nodes = [part.node(name) for name in part.nodes if name not in do]
    if additive := [each.name for each in nodes if each.additive]:
        raise BncoreError(
            f"This belief rests on {quoted(additive, 3)}, whose effects add up and keep no record "
            "of how sure they are, so it has no interval. For intervals, learn a network of "
            "tables, or look at the target's rates in the table."
        )
    fitted = [each for each in nodes if each.experience]
    if not fitted:
        raise BncoreError(
            f'No table that bears on "{node}" was fitted to data, so its belief has no interval.'
        )
    if unseen := [each.name for each in fitted if _is_never_seen(each)]:
        raise BncoreError(
            f"No row shows {quoted(unseen, 3)} together with all its parents, so a belief that "
            "rests on that table has no interval."
        )
    belief = Engine(part).query(evidence, do).array(node)
    keys = part.states(node) or ["mean"]
    belief = belief[: len(keys)]
    if part.continuous_nodes:
        low, high, usage = _by_drawing(part, node, evidence, do, level, watch or Watch())
    else:
        low, high, usage = _by_slopes(part, node, evidence, do, level)
    ends = zip(np.minimum(low, belief).tolist(), np.maximum(high, belief).tolist(), strict=True)
    thin = (_thin_rows(part, name, used) for name, used in usage.items())
    return Credible(
        node,
        level,
        ByName(dict(zip(keys, belief.tolist(), strict=True))),
        ByName(dict(zip(keys, ends, strict=True))),
        sorted((each for each in thin if each.share >= _TELLING_SHARE), key=lambda e: -e.share),
        [n.name for n in nodes if not n.experience or np.isnan(n.experience.cases).any()],
        sampled=bool(part.continuous_nodes),
    )


def _is_never_seen(node: Node) -> bool:
    assert node.experience
    return not np.nansum(node.experience.cases)


def _relevant_part(net: Network, node: str, evidence: Evidence, do: Evidence) -> Network:
    net.check_no_decisions()
    first = net.first_step()
    names = [first.node(name).name for name in (node, *evidence, *do)]
    if node in do or isinstance(evidence.get(node), str | float | int):
        raise BncoreError(f'"{node}" is fixed by a finding, so its belief has no interval.')
    kept = ancestral_set({name: first.parents(name) for name in first.nodes}, names)
    return first.ancestral_part(name for name in first.nodes if name in kept)


def _thin_rows(net: Network, name: str, used: Array) -> ThinRows:
    """`used` is each row's probability, given the findings."""
    experience = net.node(name).experience
    assert experience
    cases = experience.effective_cases.ravel()
    shares = used * (cases < FEW_CASES)
    row = int(shares.argmax())
    seen = counted(round(np.nan_to_num(cases[row])), "case")
    return ThinRows(
        name, float(shares.sum()), f"{row_name(name, net.parent_states(name), row)} has {seen}."
    )


def _by_row(shares: CellShares, chosen: Array | None = None) -> dict[str, Array]:
    """By name and as [row, state], for the tables that do() has not replaced."""
    compiled = shares.compiled
    return {
        compiled.names[node]: cells.reshape(-1, compiled.sizes[node])
        for node, cells in zip(shares.nodes, shares.joints(chosen), strict=True)
        if node < len(compiled.names) and node not in compiled.findings.forced
    }


def _by_slopes(
    net: Network, node: str, evidence: Evidence, do: Evidence, level: float
) -> tuple[Array, Array, dict[str, Array]]:
    """The belief is nearly linear in the tables, so its variance follows from its derivatives."""
    joints = _by_row(CellShares(Compiled.discrete(net, evidence, do).factored, node))
    used = {name: joint.sum(axis=1) for name, joint in joints.items() if net.node(name).experience}
    spreads = {name: TableSpread(net.node(name), rows) for name, rows in used.items()}
    centred = net.with_numbers_of(
        replace(net.node(name), distribution=unchecked(spread.centre), experience=None)
        for name, spread in spreads.items()
    )
    question = CellShares(Compiled.discrete(centred, evidence, do).factored, node)
    means = question.belief
    whole = _by_row(question)
    variances = np.zeros(len(means))
    telling = {}
    for state, mean in enumerate(means):
        joints = _by_row(question, np.eye(len(means))[state])
        for name, spread in spreads.items():
            slopes = (joints[name] - mean * whole[name]) / np.maximum(spread.centre, 1e-300)
            by_row, shared = spread.variance(slopes)
            variances[state] += by_row.sum() + shared
            # A table that the findings screen off is used, but cannot move the belief.
            if by_row.sum() > 1e-6 * mean * (1 - mean):
                telling[name] = used[name]
    return *beta_interval(means, variances, level), telling


def _by_drawing(
    net: Network, node: str, evidence: Evidence, do: Evidence, level: float, watch: Watch
) -> tuple[Array, Array, dict[str, Array]]:
    """With continuous nodes, the question is put to many networks that fit the data as well."""
    cases = sample(net, _SIMULATED_CASES, seed=0)
    engine = Engine(net)
    random = np.random.default_rng(0)
    beliefs = engine.query(evidence, do)
    spreads: dict[str, TableSpread | CoefficientSpread] = {}
    usage = {}
    for own in (
        each for each in map(net.node, net.nodes) if each.experience and each.name not in do
    ):
        rows = np.zeros(_SIMULATED_CASES, dtype=np.intp)
        used = np.ones(1)
        for parent in own.switches:
            rows = rows * len(net.states(parent)) + cases[parent].cat.codes.to_numpy()
            # The parents are taken as independent here, which is enough for a warning.
            used = np.outer(used, beliefs.array(parent)).ravel()
        inputs = cases[list(own.inputs)].to_numpy(np.float64).T
        spreads[own.name] = (
            TableSpread(own, used) if own.tabular else CoefficientSpread(own, rows, inputs)
        )
        usage[own.name] = used
    answers = []
    for number in range(_DRAWS):
        watch.check()
        watch.report(number / _DRAWS, "Trying other tables that fit the data")
        drawn = net.with_numbers_of(
            replace(net.node(name), distribution=unchecked(spread.draw(random)), experience=None)
            for name, spread in spreads.items()
        )
        answers.append(Engine(drawn).query(evidence, do).array(node)[: len(net.states(node)) or 1])
    low, high = np.quantile(answers, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    return low, high, usage
