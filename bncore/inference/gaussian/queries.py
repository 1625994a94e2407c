"""Beliefs in a network with continuous or wide nodes."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from bncore.errors import quoted
from bncore.graph.dag import ancestral_set
from bncore.inference.beliefs import FEW_SAMPLES, Beliefs
from bncore.inference.compiled import FEW_COMBINATIONS, Compiled
from bncore.inference.findings import Findings, impossible
from bncore.inference.gaussian.posterior import Layout, Posterior
from bncore.inference.gaussian.sampling import AdaptiveProposal, blocked, weighted_draws
from bncore.inference.gaussian.stand_ins import open_combinations, with_stand_ins
from bncore.inference.mixture import Mixture
from bncore.inference.sampling.estimate import Estimate, Marginal, effective_samples
from bncore.model.distributions import AdditiveGaussian, AdditiveLogit
from bncore.model.tables import Array

_SAMPLES = 50_000
_SAMPLED_CELLS = 20_000_000
_ENOUGH_SAMPLES = 2000
_ADAPTING_ROUNDS = 12
_TRIAL_SAMPLES = 4000


def _observed_part(compiled: Compiled) -> Posterior:
    findings = compiled.findings
    core = ancestral_set(compiled.parents, findings.observed | findings.forced)
    return Posterior(Layout(compiled, compiled.known, core), findings.likelihoods)


def _is_mostly_observed(layout: Layout) -> bool:
    """Whether the findings' ancestors cost so much that parts would save nothing."""
    compiled = layout.compiled
    core = Layout(compiled, compiled.known, compiled.relevant())
    return layout.fits_memory and layout.cells < 3 * core.cells


def _weighted_cases(posterior: Posterior) -> tuple[Array, Array]:
    """Cases with every node filled in, and their log weights."""
    random = np.random.default_rng(0)
    everything = posterior.layout.compiled.parents
    rows = np.zeros(min(_SAMPLES, _SAMPLED_CELLS // len(everything)), np.intp)
    cases, logs = weighted_draws(posterior, rows, everything, random)
    effective = effective_samples(logs)
    if effective < _ENOUGH_SAMPLES:
        proposal = AdaptiveProposal(random)
        for _ in range(_ADAPTING_ROUNDS):
            _, trial = weighted_draws(posterior, rows[:_TRIAL_SAMPLES], (), random, proposal)
            proposal.follow(trial)
        adapted = weighted_draws(posterior, rows, everything, random, proposal)
        # The plain draws can look the more even only by missing where the weight is.
        if effective_samples(adapted[1]) > min(effective, FEW_SAMPLES):
            return adapted
    return cases, logs


def _given_parents(compiled: Compiled, node: int, cases: Array) -> Marginal:
    """An additive node's distribution in each case."""
    family = compiled.families[node]
    given = family.given(cases, cases.shape[1])
    if isinstance(family.distribution, AdditiveGaussian):
        means = family.distribution.scores(given)[0]
        return Mixture(np.ones(len(means)), means, np.full(len(means), family.distribution.sd))
    assert isinstance(family.distribution, AdditiveLogit)
    return np.exp(family.distribution.log_probabilities(given))


class MixedEngine:
    def __init__(self, compiled: Compiled) -> None:
        self.network = compiled.network
        self._compiled = compiled

    def possible(self, findings: Findings) -> bool:
        compiled = self._compiled.intervene(findings)
        return bool(_observed_part(with_stand_ins(compiled, compiled.wide)).log_rows[0] > -math.inf)

    def _checked(self, posterior: Posterior, findings: Findings) -> Posterior:
        if posterior.log_rows[0] == -math.inf:
            raise impossible(self.network, findings, self.possible)
        return posterior

    def query(self, findings: Findings) -> Beliefs:
        compiled = self._compiled.intervene(findings)
        lacking = blocked(compiled, compiled.known, compiled.parents)
        too_open = [
            node
            for node in compiled.wide
            if open_combinations(compiled, node, compiled.known)[0] > FEW_COMBINATIONS
        ]
        inexact = {*lacking, *too_open}
        for node in compiled.order if inexact else ():
            if not inexact.isdisjoint(compiled.parents[node]):
                inexact.add(node)
        exact: dict[int, Marginal] = {}
        if inexact.isdisjoint(findings.observed):
            exact, log_evidence = self._exact(compiled, compiled.parents.keys() - inexact)
            if not inexact:
                rows = [exact[v] for v in compiled.parents]
                return Beliefs.of(self.network, rows, log_evidence, findings=findings)
        simpler = with_stand_ins(compiled, too_open)
        cases, log_weights = _weighted_cases(self._checked(_observed_part(simpler), findings))
        estimate = Estimate(self.network, findings)
        estimate.add(cases, log_weights)
        for node in set(too_open).difference(compiled.relevant()):
            estimate.average(node, _given_parents(compiled, node, cases))
        beliefs = estimate.beliefs("likelihood-weighting", exact)
        assert beliefs.approximation
        causes = too_open or list(lacking)
        verb = "has" if len(causes) == 1 else "have"
        why = "too many unobserved parents" if too_open else "an unobserved continuous parent"
        cause = f"{quoted(compiled.named(causes), 3)} {verb} {why}."
        beliefs.approximation = replace(beliefs.approximation, cause=cause)
        return beliefs

    def _exact(
        self, compiled: Compiled, nodes: Collection[int]
    ) -> tuple[dict[int, Marginal], float]:
        """From one posterior for them all, or else from a few ancestral subnetworks."""
        findings = compiled.findings
        parents = {parent for node in nodes for parent in compiled.parents[node]}
        waiting = [[node for node in sorted(nodes) if node not in parents]]
        found: dict[int, Marginal] = {}
        while waiting:
            sinks = waiting.pop()
            members = set(compiled.relevant(sinks))
            layout = Layout(compiled, compiled.known, members)
            if not layout.is_cheap and len(sinks) > 1 and not _is_mostly_observed(layout):
                waiting += [sinks[: len(sinks) // 2], sinks[len(sinks) // 2 :]]
                continue
            posterior = self._checked(Posterior(layout, findings.likelihoods), findings)
            for node in members - found.keys():
                if compiled.families[node].size:
                    found[node] = posterior.chances(node)[0]
                elif node in findings.values:
                    found[node] = Mixture.at(findings.values[node])
                else:
                    mixture = posterior.mixture(node)
                    found[node] = Mixture(*(part[mixture.weights > 0] for part in mixture))
        if not findings.observed:
            return found, 0.0
        return found, float(posterior.log_rows[0]) + findings.log_scale
