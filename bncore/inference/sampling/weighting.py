"""Beliefs from independent weighted samples: forward, rejection and likelihood weighting."""

import math
from typing import NamedTuple

import numpy as np

from bncore.errors import BncoreError, LimitError, counted
from bncore.inference.beliefs import Beliefs
from bncore.inference.compiled import Compiled
from bncore.inference.exact.engine import check_possible
from bncore.inference.factors import Factor, log_sum
from bncore.inference.kernel.contraction import Contraction
from bncore.inference.sampling.estimate import Estimate
from bncore.inference.sampling.forward import Draws, Sampler
from bncore.model.tables import Array
from bncore.watch import Watch

_POOL = 4096
_EXACT_DRAWS = 256


def weighted_beliefs(sampler: Sampler, method: str, samples: int, watch: Watch) -> Beliefs:
    compiled = sampler.compiled
    estimate = Estimate(compiled.network, compiled.findings)
    for cases, log_weights in sampler.blocks(samples):
        watch.check()
        estimate.add(cases, log_weights)
        watch.report(estimate.samples / samples, "Sampling")
    if estimate.is_empty:
        raise _nothing_drawn(compiled, samples)
    return estimate.beliefs(method)


def _nothing_drawn(compiled: Compiled, samples: int) -> BncoreError:
    """Impossible findings raise their own error here, where exact inference can tell."""
    try:
        check_possible(compiled)
        verdict = "possible but very rare. Draw more samples, or use Gibbs sampling"
        if not compiled.is_discrete:
            verdict = "possible, but rare or deterministic. Use exact inference"
    except LimitError:
        verdict = "impossible or very rare. Retract one, or draw more samples"
    return BncoreError(
        f"None of {counted(samples, 'sample')} fits the findings, which are {verdict}."
    )


class Pool(NamedTuple):
    """Weighted cases that agree with the findings, for other methods to start from."""

    draws: Draws
    log_weights: Array
    log_evidence: float


def starting_pool(compiled: Compiled, random: np.random.Generator, size: int = _POOL) -> Pool:
    """By likelihood weighting; if that finds nothing, by exact draws where those are affordable."""
    sampler = Sampler(compiled, random)
    draws, log_weights = next(sampler.blocks(size))
    if log_weights.max() > -math.inf:
        return Pool(draws, log_weights, float(log_sum(log_weights)) - math.log(len(log_weights)))
    core = compiled.relevant()
    copies = len(compiled.sizes)
    try:
        check_possible(compiled)
        factors = [*compiled.factors(core), Factor((copies,), np.zeros(1))]
        exact = Contraction(factors, (*compiled.sizes, 1), (copies,))
    except LimitError:
        raise _nothing_drawn(compiled, len(log_weights)) from None
    draws = draws[:, :_EXACT_DRAWS].copy()
    for node, states in exact.draw({copies: np.zeros(draws.shape[1], np.intp)}, random).items():
        if node != copies:
            draws[node] = states
    drawn = set(core)
    sampler.draw(draws, [node for node in compiled.order if node not in drawn])
    return Pool(draws, np.zeros(draws.shape[1]), exact.total.item())
