"""How closely a target goes with a grouping of the cases, and whether chance could explain that.

Everything works on the target's ranks, so that a few extreme values decide nothing. For a target of
yes and no, the statistic is then Pearson's chi-squared; for a number it is Kruskal and Wallis's.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincc, gammaln, logsumexp

from bncore.model.tables import Array

Labels = NDArray[np.integer[Any]]

LEVEL = 0.01
"""How often a table of pure noise may show a driver, or a segment."""


class Association(NamedTuple):
    strength: float
    p_value: float


def standard_ranks(values: Array, weights: Array) -> Array:
    """Mid-ranks, moved and scaled to a mean of 0 and a variance of 1. All 0 if none differ."""
    _, places = np.unique(values, return_inverse=True)
    counts = np.bincount(places, weights)
    if np.count_nonzero(counts) < 2:
        return np.zeros(len(values))
    shares = counts / counts.sum()
    middles = shares.cumsum() - shares / 2 - 0.5
    scaled: Array = middles / np.sqrt(shares @ middles**2)
    return scaled[places]


def association(groups: Labels, ranks: Array, weights: Array) -> Association:
    """`ranks` are standard ones. The strength is Kelley's epsilon squared, which is 0 by chance."""
    counts = np.bincount(groups, weights)
    sums = np.bincount(groups, weights * ranks)[counts > 0]
    counts = counts[counts > 0]
    total = counts.sum()
    size = len(counts)
    if not (1 < size < total and ranks.any()):
        return Association(0.0, 1.0)
    statistic = (sums**2 / counts).sum() * (total - 1) / total
    freedom = size - 1
    # With a rare state of the target, small groups make the statistic vary far more than
    # chi-squared does (Haldane 1937). So the tail is that of a gamma with the wider variance.
    kurtosis = max(np.average(np.square(ranks**2), weights=weights) - 3, 0)
    variance = 2 * freedom + kurtosis * ((1 / counts).sum() - size**2 / total)
    p_value = gammaincc(freedom**2 / variance, statistic * freedom / variance)
    strength = (statistic - freedom) / (total - size)
    return Association(float(np.clip(strength, 0, 1)), float(p_value))


def fisher(counts: Array) -> float:
    """The chance of a first cell this large or larger in a 2 by 2 table with these margins."""
    (a, b), (c, d) = counts.round()
    moved = np.arange(-min(a, d), min(b, c) + 1)
    cells = np.array([a + moved, b - moved, c - moved, d + moved])
    logs = -gammaln(cells + 1).sum(axis=0)
    return float(np.exp(logsumexp(logs[moved >= 0]) - logsumexp(logs)))


def holm(p_values: list[float]) -> list[float]:
    """Each p-value, allowing for the number of tests (Holm 1979)."""
    order = np.argsort(p_values)
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    adjusted = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(each) for each in adjusted[order.argsort()]]
