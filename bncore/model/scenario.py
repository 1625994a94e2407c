"""A set of findings that follows its nodes and states through edits."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

Observation = str | dict[str, float]
"""A state, or a likelihood for every state. Ruling out is a likelihood of 0."""


@dataclass(frozen=True)
class Scenario:
    evidence: dict[str, Observation] = field(default_factory=dict)
    do: dict[str, str] = field(default_factory=dict)

    def renamed_node(self, node: str, name: str) -> Scenario:
        return Scenario(
            {name if key == node else key: found for key, found in self.evidence.items()},
            {name if key == node else key: found for key, found in self.do.items()},
        )

    def renamed_state(self, node: str, state: str, name: str) -> Scenario:
        def renamed(old: str) -> str:
            return name if old == state else old

        evidence, do = dict(self.evidence), dict(self.do)
        if isinstance(found := evidence.get(node), dict):
            evidence[node] = {renamed(old): weight for old, weight in found.items()}
        elif found is not None:
            evidence[node] = renamed(found)
        if node in do:
            do[node] = renamed(do[node])
        return Scenario(evidence, do)

    def within(self, states_of: Callable[[str], Sequence[str]]) -> Scenario:
        """The findings that still have a place. A new state has likelihood 1."""
        evidence: dict[str, Observation] = {}
        for node, found in self.evidence.items():
            if isinstance(found, Mapping):
                weights = {state: found.get(state, 1.0) for state in states_of(node)}
                if set(weights.values()) - {1}:
                    evidence[node] = weights
            elif found in states_of(node):
                evidence[node] = found
        return Scenario(evidence, {n: s for n, s in self.do.items() if s in states_of(n)})
