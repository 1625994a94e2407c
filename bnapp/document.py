"""One model with its findings: the unit of undo and of saving."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from bncore import Network

Finding = str | dict[str, float]
"""An observed state, or a likelihood for every state. Ruling out is a likelihood of 0."""
Draft = dict[int, dict[int, str]]
"""What was typed, by row and column, into rows that are not yet distributions."""
Value = TypeVar("Value")


def without(mapping: Mapping[str, Value], *names: str) -> dict[str, Value]:
    return {name: value for name, value in mapping.items() if name not in names}


@dataclass(frozen=True)
class Document:
    network: Network
    evidence: dict[str, Finding] = field(default_factory=dict)
    do: dict[str, str] = field(default_factory=dict)
    drafts: dict[str, Draft] = field(default_factory=dict)
    hint: str = ""
    disposable: bool = False
    """An untouched example, which need not be kept once another model is opened."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def title(self) -> str:
        return self.network.name or "Untitled"

    def with_finding(self, node: str, finding: Finding | None, force: bool = False) -> Document:
        """Replace whatever is known about a node. The newest finding comes last."""
        evidence, do = without(self.evidence, node), without(self.do, node)
        if force and isinstance(finding, str):
            do[node] = finding
        elif isinstance(finding, str) or (finding and set(finding.values()) != {1}):
            evidence[node] = finding
        return replace(self, evidence=evidence, do=do)

    def weights(self, node: str) -> dict[str, float]:
        """The node's finding as a likelihood; all ones if it has none."""
        finding = self.do.get(node, self.evidence.get(node))
        if isinstance(finding, dict):
            return dict(finding)
        return {state: float(finding in (None, state)) for state in self.network.states(node)}

    def with_network(self, network: Network) -> Document:
        """Take an edited network, keeping the findings and drafts that still have a place."""
        result = replace(self, network=network, evidence={}, do={}, disposable=False)
        for node, finding in (self.evidence | self.do).items():
            states = network.states(node) if node in network else []
            if isinstance(finding, dict):
                weights = {state: finding.get(state, 1.0) for state in states}
                result = result.with_finding(node, weights)
            elif finding in states:
                result = result.with_finding(node, finding, force=node in self.do)
        drafts = {
            node: draft
            for node, draft in self.drafts.items()
            if node in network and _axes(network, node) == _axes(self.network, node)
        }
        return replace(result, drafts=drafts)

    def rename_node(self, node: str, name: str) -> Document:
        def renamed(mapping: Mapping[str, Value]) -> dict[str, Value]:
            return {name if key == node else key: value for key, value in mapping.items()}

        return replace(
            self,
            network=self.network.rename_node(node, name),
            evidence=renamed(self.evidence),
            do=renamed(self.do),
            drafts=renamed(self.drafts),
            disposable=False,
        )

    def rename_state(self, node: str, state: str, name: str) -> Document:
        network = self.network.rename_state(node, state, name)
        finding = self.do.get(node, self.evidence.get(node))
        if isinstance(finding, dict):
            finding = dict(zip(network.states(node), finding.values(), strict=True))
        result = replace(self, network=network, disposable=False)
        return result.with_finding(node, name if finding == state else finding, node in self.do)


def _axes(network: Network, node: str) -> list[tuple[str, list[str]]]:
    return [(name, network.states(name)) for name in (*network.parents(node), node)]
