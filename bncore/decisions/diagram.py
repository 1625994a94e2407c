"""The order of a diagram's decisions, and what each one knows and needs to know."""

import itertools
from collections.abc import Mapping

from bncore.errors import BncoreError, OpenOrderError, UndecidedError
from bncore.graph.dag import ancestral_set
from bncore.graph.separation import Flow
from bncore.inference.compiled import Compiled
from bncore.inference.factors import Factor
from bncore.inference.findings import Evidence, describe, encode_findings
from bncore.model.network import Network


def decision_order(net: Network) -> list[str]:
    """A directed path must lead from each decision to the next."""
    parents = {name: net.node(name).parents for name in net.nodes}
    above = {name: ancestral_set(parents, [name]) for name in net.decisions}
    order = sorted(above, key=lambda name: len(above[name]))
    for earlier, later in itertools.pairwise(order):
        if earlier not in above[later]:
            raise OpenOrderError(earlier, later)
    return order


def known_before(net: Network) -> dict[str, list[str]]:
    """For each decision in order: its parents, the earlier decisions, and all that those knew."""
    known = list[str]()
    found = {}
    for decision in decision_order(net):
        found[decision] = known = list(dict.fromkeys([*known, *net.parents(decision)]))
        known = [*known, decision]
    return found


class Diagram:
    """A diagram with findings. One on a decision, seen or forced, commits to that option."""

    def __init__(self, net: Network, evidence: Evidence | None, do: Evidence | None) -> None:
        if not net.utility_nodes:
            raise BncoreError(
                "There is no utility node, so no option is better than another. Add one, with "
                "arcs from what matters."
            )
        if net.is_temporal:
            raise BncoreError(
                "Decisions cannot be solved over time. Remove the lagged arcs and static nodes."
            )
        self.network = net
        self.known = known_before(net)
        for name in (n for each in (evidence, do) if isinstance(each, Mapping) for n in each):
            if net.node(name).role == "utility":
                raise BncoreError(f'"{name}" is a utility node, which cannot have a finding.')
        if evidence is not None or do is not None:
            encode_findings(net, {name: n for n, name in enumerate(net.nodes)}, evidence, do)
        chance = net.without_decisions()
        seen = dict(evidence or {})
        self.evidence = {name: found for name, found in seen.items() if name not in self.known}
        self.do = {name: found for name, found in seen.items() if name in self.known} | dict(
            do or {}
        )
        if soft := [name for name in self.do if not isinstance(self.do[name], str | int | float)]:
            raise BncoreError(
                f'"{soft[0]}" is a decision. Commit to one of its options, or leave it open.'
            )
        self.compiled = compiled = Compiled.discrete(chance, self.evidence, self.do)
        self.open = [name for name in self.known if name not in self.do]
        for node in sorted(compiled.observed):
            above = compiled.named(ancestral_set(compiled.parents, [node]))
            if causes := [decision for decision in self.open if decision in above]:
                finding = describe(net.node(compiled.names[node]), node, compiled.findings)
                raise UndecidedError(compiled.names[node], finding, causes[0])

    def needed(self, under_any_findings: bool = False) -> dict[str, list[str]]:
        """What can matter to each open decision, found from the last one back (Shachter 1998)."""
        compiled = self.compiled
        utilities = self.network.utility_nodes
        parents = {
            name: compiled.named(compiled.parents[v]) for v, name in enumerate(compiled.names)
        }
        parents |= {name: self.network.node(name).parents for name in utilities}
        fixed = set(compiled.named(compiled.fixed))
        hinted = (
            compiled.names if under_any_findings else compiled.named(compiled.findings.likelihoods)
        )
        needed = {}
        flow = Flow(parents)
        for decision in reversed(self.open):
            affected = ancestral_set(flow.children, [decision]).intersection(utilities)
            flow.observe({*self.known[decision], decision, *fixed}, hinted)
            reached = flow.bayes_ball(affected).reached - fixed
            parents[decision] = tuple(name for name in self.known[decision] if name in reached)
            needed[decision] = list(parents[decision])
            for name in parents[decision]:
                flow.children[name].append(decision)
        return needed

    def payoffs(self) -> list[Factor]:
        """The utility tables, as plain numbers."""
        nodes = map(self.network.node, self.network.utility_nodes)
        return [
            self.compiled.sliced(Factor(self.compiled.numbers(n.parents), n.table[..., 0]))
            for n in nodes
        ]
