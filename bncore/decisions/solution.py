"""The best policies of a diagram, and what follows from them."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bncore.arguments import ByName, as_list
from bncore.calls import checked
from bncore.decisions.diagram import Diagram
from bncore.decisions.elimination import solve
from bncore.decisions.policy import Policy
from bncore.display import Displayed
from bncore.errors import BncoreError, UnknownNameError, quoted
from bncore.inference.beliefs import Beliefs
from bncore.inference.compiled import Compiled
from bncore.inference.exact.engine import Engine
from bncore.inference.factors import product
from bncore.inference.findings import Evidence
from bncore.inference.sampling.forward import Sampler
from bncore.model.network import Network
from bncore.model.node import node_names, unchecked
from bncore.model.tables import Array, tally

_MOST_OUTCOMES = 2_000_000
_SAMPLES = 100_000


class Outcomes(NamedTuple):
    """Each total utility that can arise, with its probability."""

    totals: Array
    probabilities: Array
    samples: int
    """0 if this is exact. With very many outcomes, it is estimated from so many samples."""

    @property
    def sd(self) -> float:
        """The standard deviation of the total utility."""
        gaps = self.totals - self.totals @ self.probabilities
        return math.sqrt(gaps**2 @ self.probabilities)

    def __repr__(self) -> str:
        return f"<Outcomes: {len(self.totals):,} from {self.totals[0]:g} to {self.totals[-1]:g}>"


class Policies(ByName[Policy], Displayed):
    """Each decision's policy, by its name."""

    def __missing__(self, name: object) -> Policy:
        if name in self:
            return super().__missing__(name)
        raise UnknownNameError(
            f'"{name}" is not a decision, so it has no policy. Decisions: {quoted(self) or "none"}.'
        )


class Solution(Displayed):
    """What `decide` found. `expected_utility` is that of following the best policies."""

    def __init__(self, net: Network, evidence: Evidence | None, do: Evidence | None) -> None:
        self.diagram = diagram = Diagram(net, evidence, do)
        self.expected_utility, self.log_evidence, self._choices = solve(diagram)
        if self.log_evidence == -math.inf:
            Engine(diagram.compiled.network).check_possible(diagram.evidence, diagram.do)

    @cached_property
    def policy(self) -> dict[str, Policy]:
        """For each decision, in the order in which they are made."""
        compiled = self.diagram.compiled.factored
        net = self.diagram.network
        policies = Policies()
        for name in self.diagram.known:
            node = compiled.index[name]
            if node in self._choices:
                policies[name] = Policy.of(compiled, self._choices[node])
            else:
                policies[name] = Policy.fixed(net.node(name), compiled.fixed[node])
        return policies

    @cached_property
    def network(self) -> Network:
        """An ordinary network in which each decision follows its policy."""
        chance = self.diagram.compiled.network
        followed = {
            name: replace(
                chance.node(name),
                distribution=unchecked(np.eye(len(own.options))[own.best.argmax(axis=-1)]),
                parents=own.given,
            )
            for name, own in self.policy.items()
        }
        return chance.with_nodes(followed.get(name) or chance.node(name) for name in chance.nodes)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.network)

    @cached_property
    def beliefs(self) -> Beliefs:
        """Of the chance nodes and the decisions, under the best policy."""
        return self._engine.query(self.diagram.evidence, self.diagram.do)

    @checked
    def options(self, decision: str) -> dict[str, float]:
        """The expected utility of committing to each option now, with the others at their best."""
        diagram = self.diagram
        if decision not in diagram.known:
            raise BncoreError(f'"{decision}" is not a decision.')
        found = {}
        for option in diagram.network.states(decision):
            solved = solve(
                Diagram(diagram.network, diagram.evidence, diagram.do | {decision: option})
            )
            if solved.log_evidence > -math.inf:
                found[option] = solved.expected_utility
        return found

    def parts(self) -> dict[str, float]:
        """Each utility node's share of the expected utility."""
        diagram = self.diagram
        return {
            node.name: float(
                (
                    self._engine.joint(node.parents, diagram.evidence, diagram.do).values
                    * node.table[..., 0]
                ).sum()
            )
            for node in map(diagram.network.node, diagram.network.utility_nodes)
        }

    def outcomes(self) -> Outcomes:
        """The distribution of the total utility."""
        diagram = self.diagram
        payoffs = self.diagram.payoffs()
        samples = 0
        compiled = Compiled.discrete(self.network, diagram.evidence, diagram.do)
        scope = tuple(sorted({variable for payoff in payoffs for variable in payoff.scope}))
        if compiled.cells(scope) <= _MOST_OUTCOMES:
            totals = product(payoffs, scope, compiled.sizes).logs.ravel()
            weights = self._engine.joint(
                compiled.named(scope), diagram.evidence, diagram.do
            ).values.ravel()
        else:
            samples = _SAMPLES
            blocks = Sampler(compiled, np.random.default_rng(0)).blocks(samples)
            draws, logs = (np.concatenate(each, axis=-1) for each in zip(*blocks, strict=True))
            if logs.max() == -math.inf:
                raise BncoreError(
                    "There are too many outcomes to list, and the findings are too rare to sample."
                )
            totals = sum(
                (payoff.logs[tuple(draws[v] for v in payoff.scope)] for payoff in payoffs),
                np.zeros(samples),
            )
            weights = np.exp(logs - logs.max())
        # Totals that differ by rounding alone are one outcome.
        digits = 12 - math.ceil(math.log10(np.abs(totals[weights > 0]).max() or 1))
        values, groups = np.unique(totals[weights > 0].round(digits), return_inverse=True)
        return Outcomes(values + 0.0, tally(groups, weights[weights > 0]) / weights.sum(), samples)

    def __repr__(self) -> str:
        return "\n".join(
            [f"Expected utility {self.expected_utility:.10g}", *map(repr, self.policy.values())]
        )


@checked
def decide(
    net: Network,
    evidence: Evidence | None = None,
    do: Evidence | None = None,
    order: Sequence[str] = (),
) -> Solution:
    """The policies with the greatest expected utility. Nothing once known is forgotten.

    A finding on a decision commits to that option. `order` lists decisions from first to last,
    where the arcs leave that open.

    >>> net = bncore.Network().add_node("Rain", table=[0.3, 0.7]).add_decision("Umbrella")
    >>> net = net.add_utility("Comfort", ["Rain", "Umbrella"], [70, 0, 80, 100])
    >>> bncore.decide(net)
    Expected utility 77
    Umbrella: Choose “yes”.
    """
    order = node_names(
        as_list(order, "order", "given as a list of decisions"), "decisions in order"
    )
    if strangers := [name for name in order if name not in net.decisions]:
        raise BncoreError(f"Only decisions can be put in order, and {quoted(strangers)} is none.")
    for earlier, later in itertools.pairwise(order):
        net = net if earlier in net.parents(later) else net.add_arc(earlier, later)
    return Solution(net, evidence, do)
