"""Exact inference."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.errors import ImpossibleEvidenceError
from bncore.inference import subnetworks
from bncore.inference.beliefs import Beliefs, Explanation
from bncore.inference.findings import Evidence, Findings, describe, encode_findings, minimal_clash
from bncore.inference.subnetworks import Pattern, Structure
from bncore.inference.tree import Layout, Tree
from bncore.model.network import Network


class _Spans(NamedTuple):
    """Where each node's probabilities lie in one flat array."""

    by_name: dict[str, slice]
    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]
    total: int


def structure_of(net: Network) -> Structure:
    index = {name: number for number, name in enumerate(net.nodes)}
    nodes = [net.node(name) for name in index]
    return Structure(
        tuple(len(node.states) for node in nodes),
        tuple(tuple(index[name] for name in (*node.parents, node.name)) for node in nodes),
    )


class Engine:
    """Exact answers for one network. Reusable, and safe to share between threads."""

    def __init__(self, net: Network) -> None:
        self.network = net
        self._names = net.nodes
        self._index = {name: number for number, name in enumerate(self._names)}
        self._tables = [net.cpt(name) for name in self._names]
        self._structure = structure_of(net)

    def query(self, evidence: Evidence | None = None, do: Evidence | None = None) -> Beliefs:
        """Every node's distribution, given findings and after interventions.

        A finding is a state, a set of states that remain possible, or a likelihood for each
        state. `do` sets nodes to states regardless of their parents.
        """
        findings = encode_findings(self.network, self._index, evidence, do)
        if self._whole:
            spans = self._whole_spans
            probabilities = np.zeros(spans.total)
            log_evidence = self._whole.marginals(findings, probabilities)
        else:
            layouts = subnetworks.layouts_for_marginals(self._structure, _pattern(findings))
            spans = self._spans([v for part in layouts for v in part.order] + [*findings.states])
            probabilities = np.zeros(spans.total)
            start = 0
            for layout in layouts:
                tree = self._sliced(layout, findings)
                log_evidence = tree.marginals(_unfixed(findings), probabilities[start:])
                start += sum(self._structure.sizes[variable] for variable in layout.order)
                if log_evidence == -math.inf:
                    break
            for variable, state in findings.states.items():
                probabilities[spans.by_name[self._names[variable]].start + state] = 1
        if log_evidence == -math.inf:
            raise self._impossible(findings)
        if spans.total:
            probabilities /= np.add.reduceat(probabilities, spans.starts).repeat(spans.lengths)
        if len(findings.states) == len(findings.forced) and not findings.likelihoods:
            log_evidence = 0.0  # Exactly, where the sum would carry rounding.
        return Beliefs(
            self.network, probabilities, spans.by_name, log_evidence + findings.log_scale
        )

    def most_probable(
        self, evidence: Evidence | None = None, do: Evidence | None = None
    ) -> Explanation:
        """The single most probable state of all the nodes together."""
        log_evidence = self.query(evidence, do).log_evidence
        findings = encode_findings(self.network, self._index, evidence, do)
        if self._whole:
            best, log_joint = self._whole.most_probable(findings)
        else:
            layout = subnetworks.layout_for_total(self._structure, _pattern(findings), True)
            best, log_joint = self._sliced(layout, findings).most_probable(_unfixed(findings))
            best |= findings.states
        states = {name: self.network.node(name).states[best[v]] for name, v in self._index.items()}
        return Explanation(states, min(0.0, log_joint + findings.log_scale - log_evidence))

    @cached_property
    def _whole(self) -> Tree | None:
        layout = subnetworks.whole_layout(self._structure)
        return Tree(layout, self._structure.families, self._tables) if layout else None

    @cached_property
    def _whole_spans(self) -> _Spans:
        assert self._whole
        return self._spans(self._whole.layout.order)

    def _spans(self, order: Sequence[int]) -> _Spans:
        lengths = np.array([self._structure.sizes[variable] for variable in order], dtype=np.intp)
        ends = lengths.cumsum()
        slices = map(slice, (ends - lengths).tolist(), ends.tolist())
        by_name = dict(zip((self._names[variable] for variable in order), slices, strict=True))
        return _Spans(by_name, ends - lengths, lengths, int(lengths.sum()))

    def _sliced(self, layout: Layout, findings: Findings) -> Tree:
        """A tree over tables from which the fixed variables have been taken out."""
        families, tables = list(self._structure.families), list(self._tables)
        fixed = findings.states
        for node in layout.members:
            family = families[node]
            if node in findings.forced:
                families[node], tables[node] = (), np.ones(())
            elif not fixed.keys().isdisjoint(family):
                index = tuple(fixed.get(variable, slice(None)) for variable in family)
                families[node] = tuple(variable for variable in family if variable not in fixed)
                tables[node] = np.asarray(tables[node][index])
        return Tree(layout, families, tables)

    def _possible(self, findings: Findings) -> bool:
        if self._whole:
            return self._whole.possible(findings)
        layout = subnetworks.layout_for_total(self._structure, _pattern(findings), False)
        return self._sliced(layout, findings).possible(_unfixed(findings))

    def _impossible(self, findings: Findings) -> ImpossibleEvidenceError:
        clash = {self._names[v]: v for v in minimal_clash(findings, self._possible)}
        return ImpossibleEvidenceError(
            {name: describe(self.network.node(name), v, findings) for name, v in clash.items()}
        )


def _pattern(findings: Findings) -> Pattern:
    return Pattern(
        frozenset(findings.states), frozenset(findings.forced), frozenset(findings.likelihoods)
    )


def _unfixed(findings: Findings) -> Findings:
    return Findings(likelihoods=findings.likelihoods)
