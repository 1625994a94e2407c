"""Beliefs and their standard errors, from weighted cases."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bncore.arguments import ByName
from bncore.inference.beliefs import FEW_SAMPLES, Approximation, Belief, Beliefs
from bncore.inference.findings import Findings
from bncore.inference.kernel.algebra import Indices
from bncore.inference.mixture import Mixture
from bncore.model.network import Network
from bncore.model.node import Node
from bncore.model.tables import Array, tally

Marginal = Array | Mixture

_COMPONENTS = 400
_POWERS = np.array([1, 2])


def effective_samples(log_weights: Array) -> float:
    weights = np.exp(log_weights - log_weights.max())
    return float(weights.sum() ** 2 / (weights @ weights))


def too_few(effective: float) -> str:
    """A warning, if one is due."""
    return "The effective samples are too few to trust." if effective < FEW_SAMPLES else ""


def state_errors(node: Node, variances: Array, effective: float, is_sampled: bool) -> Belief:
    """A state that no sample had may still be about one sample's share, so no error is less."""
    errors = np.sqrt(np.maximum(variances, (effective + 1) ** -2))
    return Belief(node, (errors if is_sampled else np.zeros_like(errors)).tolist())


def _among_relatives(misses: Array, ancestors: Sequence[Indices]) -> Array:
    """The variance of each line's sum, if each ancestor's descendants are one draw.

    Both too near an ancestor and too remote a one give too little, so the largest counts
    (Mastrototaro and Olsson 2023).
    """
    largest = np.zeros(len(misses))
    for own in ancestors:
        largest = np.maximum(largest, [np.square(tally(own, line)).sum() for line in misses])
    return largest


class Estimate:
    """Cases can be added in blocks, of which only the counts are kept.

    Continuous nodes and `ancestors` need every case, so those come in a single block.
    """

    def __init__(self, net: Network, findings: Findings) -> None:
        self.network = net
        self.findings = findings
        self.samples = 0
        self._nodes = list(map(net.node, net.nodes))
        self._top = -math.inf
        """Weights are relative to the largest so far, whose logarithm this is."""
        self._totals = np.zeros(2)
        """The sum of the weights, and of their squares."""
        self._sums = [np.zeros((2, len(node.states))) for node in self._nodes]
        """The same for each state."""
        self._averaged: dict[int, Marginal] = {}

    @property
    def is_empty(self) -> bool:
        """Whether no case has any weight."""
        return self._top == -math.inf

    def add(self, cases: NDArray[Any], log_weights: Array) -> None:
        self.samples += len(log_weights)
        highest = float(log_weights.max())
        if highest == -math.inf:
            return
        shrink = math.exp(min(self._top - highest, 0)) ** _POWERS
        self._top = max(self._top, highest)
        self._cases = cases
        self._weights = np.exp(log_weights - self._top)
        powers = self._weights, self._weights**2
        totals = [power.sum() for power in powers]
        self._totals = self._totals * shrink + totals
        for number, sums in enumerate(self._sums):
            sums *= shrink[:, None]
            if number in self.findings.states:
                sums[:, self.findings.states[number]] += totals
            elif sums.size:
                states = cases[number].astype(np.intp)
                sums += [tally(states, power, sums.shape[1]) for power in powers]

    def average(self, number: int, by_case: Marginal) -> None:
        """For a node with nothing observed below it, use its distribution in each case.

        That is far steadier than counting its draws. It is [state, case], or a component per case.
        """
        self._averaged[number] = by_case

    def _shares(self, number: int, ancestors: Sequence[Indices]) -> tuple[Array, Array]:
        """A discrete node's probabilities, and their variances."""
        total, total_squares = self._totals
        if isinstance(chances := self._averaged.get(number), np.ndarray):
            shares = chances @ self._weights / total
            return shares, (chances - shares[:, None]) ** 2 @ self._weights**2 / total**2
        weight, squares = self._sums[number]
        shares = weight / total
        # The delta-method variance of a ratio estimate: Σ w² (indicator − estimate)².
        spread = squares * (1 - shares) ** 2 + (total_squares - squares) * shares**2
        if ancestors:
            is_state = self._cases[number] == np.arange(len(shares))[:, None]
            misses = self._weights * (is_state - shares[:, None])
            spread = np.maximum(spread, _among_relatives(misses, ancestors))
        return shares, spread / total**2

    def _mixture(self, number: int, ancestors: Sequence[Indices]) -> tuple[Mixture, float, float]:
        """A continuous node's belief, and the standard errors of its mean and its sd."""
        weights = self._weights / self._totals[0]
        mixture = Mixture(weights, self._cases[number], np.zeros(len(weights)))
        if isinstance(components := self._averaged.get(number), Mixture):
            mixture = components._replace(weights=weights)
        gaps = mixture.means - mixture.mean
        variance = float(mixture.variance)
        excess = gaps**2 + mixture.sds**2 - variance
        misses = weights * np.array([gaps, excess / (math.sqrt(variance) or 1)])
        spread = np.maximum((misses**2).sum(axis=1), _among_relatives(misses, ancestors))
        of_mean, of_variance = np.sqrt(spread).tolist()
        return mixture.merged(_COMPONENTS), of_mean, of_variance / 2

    def beliefs(
        self,
        method: str,
        exact: Mapping[int, Marginal] | None = None,
        ancestors: Sequence[Indices] = (),
    ) -> Beliefs:
        """`exact` are known already. `ancestors` has each case's, at some earlier times."""
        findings = self.findings
        settled = {v: Mixture.at(value) for v, value in findings.values.items()} | dict(exact or {})
        effective = float(self._totals[0] ** 2 / self._totals[1])
        marginals: list[Marginal] = []
        errors: dict[str, Mapping[str, float]] = {}
        mean_error = 0.0
        for number, node in enumerate(self._nodes):
            if node.states:
                is_open = number not in settled and number not in findings.states
                is_sampled = is_open and len(node.states) > 1
                shares, variances = self._shares(number, ancestors if is_sampled else ())
                marginals.append(settled.get(number, shares))
                errors[node.name] = state_errors(node, variances, effective, is_sampled)
            elif number in settled:
                marginals.append(settled[number])
                errors[node.name] = {"mean": 0.0, "sd": 0.0}
            else:
                mixture, of_mean, of_sd = self._mixture(number, ancestors)
                marginals.append(mixture)
                errors[node.name] = {"mean": of_mean, "sd": of_sd}
                mean_error = max(mean_error, of_mean / (math.sqrt(mixture.variance) or 1))
        log_evidence = findings.log_scale
        if findings.observed:
            log_evidence += self._top + math.log(self._totals[0] / self.samples)
        how = Approximation(
            method,
            self.samples,
            effective,
            ByName(errors),
            warning=too_few(effective),
            mean_error=mean_error,
        )
        return Beliefs.of(self.network, marginals, log_evidence, how, findings)
