"""Which columns, and which pairs of them, become the parents of a target."""

import copy
import math
from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import logsumexp

from bncore.data.encode.cases import Cases
from bncore.learning.additive.budget import blocks_within, most_terms, rows_within
from bncore.learning.additive.regression import Regression
from bncore.learning.additive.terms import Block, blocks_of, pair_basis, pair_block
from bncore.model.tables import Array
from bncore.watch import Watch

_VARIANCES = 4.0 ** np.arange(-5, 2)
_TELLING = math.log(5)
"""The evidence, in nats, that it takes to say that anything predicts the target."""
_FAINT_COLUMNS = 80
"""Among fewer columns, one stays even if the evidence is slightly against it, since faint effects
add up. Among more, it needs evidence for it."""
_MOST_PAIRS = 8
_REFUSALS = 2
_PAIR_TERMS = 12
"""A column with more is in no pair."""
_SCREENED_TERMS = 400


def _log_bayes_factors(null: Regression, design: Array) -> Array:
    """For these terms against none, under each of `_VARIANCES`, by a score test."""
    total = np.zeros(len(_VARIANCES))
    # Two states have one score between them. More count once each, as if they were independent.
    for residuals, curvatures in zip(null.residuals, null.row_curvatures, strict=True):
        scaled = design * np.sqrt(curvatures)
        strengths, directions = np.linalg.eigh(scaled @ scaled.T)
        slopes = (design @ residuals) @ directions
        shrunk = np.maximum(strengths, 0) + 1 / _VARIANCES[:, None]
        total += (slopes**2 / shrunk - np.log(shrunk * _VARIANCES[:, None])).sum(axis=1) / 2
    return total * (1 - 1 / null.size if null.size else 1)


def _log_mean(logs: Array | Sequence[float]) -> float:
    return float(logsumexp(logs)) - math.log(len(logs))


def _alone(null: Regression, column: str) -> float:
    """The evidence for this column as the only parent."""
    design = np.vstack([block.design(null.cases, {}) for block in blocks_of(null.cases, column)])
    return _log_mean(_log_bayes_factors(null, design))


def _strongest_within(cases: Cases, target: str, ranked: Sequence[str]) -> list[str]:
    room = most_terms(cases, target)
    kept = []
    for column in ranked:
        size = blocks_of(cases, column)[0].size
        if size <= room:
            kept.append(column)
            room -= size
    return sorted(kept)


def _promising_pairs(fit: Regression, columns: Sequence[str]) -> dict[tuple[str, str], float]:
    """Each pair's rough evidence, best first, by a score test on what the fit leaves over."""
    cases = fit.cases
    bases = [pair_basis(cases, column) for column in columns if column not in cases.numbers]
    bases = [basis for basis in bases if 0 < basis.terms.shape[1] <= _PAIR_TERMS]
    ends = np.cumsum([basis.terms.shape[1] for basis in bases])
    bases = bases[: ends.searchsorted(_SCREENED_TERMS, "right")]
    if len(bases) < 2:
        return {}
    design = np.vstack([basis.design(cases, {}) for basis in bases])
    squares = design**2
    starts = np.append(0, ends[: len(bases) - 1])
    gains = np.zeros((len(_VARIANCES), len(design), len(design)))
    # With two states, the second's residuals mirror the first's.
    scores = 1 if fit.size == 2 else fit.size
    for residuals, curvatures in zip(
        fit.residuals[: scores or 1], fit.row_curvatures, strict=False
    ):
        slopes = (design * residuals) @ design.T
        strengths = (squares * curvatures) @ squares.T
        for gain, variance in zip(gains, _VARIANCES * fit.noise, strict=True):
            gain += slopes**2 / (strengths + 1 / variance) - np.log1p(strengths * variance)
    by_pair = np.add.reduceat(np.add.reduceat(gains, starts, axis=1), starts, axis=2).max(axis=0)
    first, second = np.triu_indices(len(bases), 1)
    order = np.argsort(-by_pair[first, second].round(6), kind="stable")
    pairs = zip(first[order].tolist(), second[order].tolist(), strict=True)
    return {(bases[a].column, bases[b].column): by_pair[a, b] / 2 for a, b in pairs}


def _with_pairs(fit: Regression, columns: Sequence[str], extra: float, watch: Watch) -> Regression:
    """A pair must outdo the best that chance would make of so many, and by `extra` nats."""
    tried: set[tuple[str, str]] = set()
    refusals = 0
    ranked = _promising_pairs(fit, columns)
    while refusals < _REFUSALS and len(tried) - refusals < _MOST_PAIRS and not watch.stopped:
        watch.report(len(tried) / (_MOST_PAIRS + _REFUSALS), "Trying pairs of columns")
        pair = next((each for each in ranked if each not in tried), None)
        price = math.log(len(ranked) or 1) + extra
        if not pair or ranked[pair] < price / 2:
            break
        tried.add(pair)
        block = pair_block(fit.cases, *pair)
        block.variance *= fit.noise
        trial = copy.copy(fit)
        trial.use([*fit.blocks, block])
        trial.tune(1, only="pair")
        if trial.evidence > fit.evidence + price:
            fit = trial
            fit.tune(1)
            ranked = _promising_pairs(fit, columns)
        else:
            refusals += 1
    return fit


def _needed_blocks(fit: Regression, required: Collection[str], most: int) -> list[Block]:
    """Without the columns that the others make needless, dropped weakest first.

    The evidence for a column is the prior density of its weights at zero over the posterior one
    (Dickey 1971). Dropping it conditions the posterior on that zero.
    """
    terms = len(fit.design)
    mean = fit.free_weights
    covariance = np.linalg.inv(fit.curvature)
    places = np.arange(len(mean)).reshape(-1, terms)
    own: dict[str, list[int]] = {}
    for block, span in zip(fit.blocks, fit.spans, strict=True):
        for column in block.columns:
            own.setdefault(column, []).extend(places[:, span].ravel().tolist())

    def worth(column: str) -> float:
        square = np.ix_(own[column], own[column])
        fit_gain = mean[own[column]] @ np.linalg.solve(covariance[square], mean[own[column]])
        narrowing = np.linalg.slogdet(covariance[square] @ fit.penalty[square]).logabsdet
        return round(float(fit_gain + narrowing) / 2, 6)

    least = max(math.log(len(own) / _FAINT_COLUMNS), -1) if own else 0
    while optional := sorted((column for column in own if column not in required), key=worth):
        count = len(own)
        for column in optional:
            is_surplus = len(own) == count > most
            if not is_surplus and worth(column) > least:
                continue
            gone = own.pop(column)
            pull = np.linalg.solve(covariance[np.ix_(gone, gone)], covariance[gone]).T
            mean = mean - pull @ mean[gone]
            covariance -= pull @ covariance[gone]
            # The weights of its pairs are gone for their other column too.
            dropped = set(gone)
            own = {name: [n for n in kept if n not in dropped] for name, kept in own.items()}
        if len(own) == count:
            break
    return [block for block in fit.blocks if own.keys() >= set(block.columns)]


def select(
    cases: Cases,
    target: str,
    candidates: Sequence[str],
    required: Collection[str],
    most_parents: int,
    seed: int,
    watch: Watch,
) -> Regression:
    """The target fitted on those candidates that bear on it. On pure noise that is none."""
    candidates = sorted(c for c in candidates if c in required or blocks_of(cases, c)[0].size)
    cases = rows_within(cases, target, candidates, seed).cases
    null = Regression(cases, target)
    if not candidates:
        return null
    null.solve(close=1e-9)
    alone = {column: _alone(null, column) for column in candidates}
    ranked = sorted(candidates, key=lambda column: (column not in required, -alone[column]))
    blocks = blocks_within(cases, target, _strongest_within(cases, target, ranked))
    watch.report(0.1, "Weighing the columns")
    fit = Regression(cases, target, blocks)
    # Either one column stands out or all do a little. Noise seldom passes for the one or the other.
    together = _log_mean(_log_bayes_factors(null, fit.design[1:]))
    is_telling = _log_mean([together, _log_mean([*alone.values()])]) > _TELLING
    if not is_telling:
        fit.use([block for block in blocks if block.columns[0] in required])
    fit.tune()
    paired = _with_pairs(fit, ranked, 0 if is_telling else _TELLING, watch.part(0.5, 1))
    paired.use(_needed_blocks(paired, required, most_parents))
    return paired
