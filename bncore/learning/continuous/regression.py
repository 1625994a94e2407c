"""Least squares from moments, and logistic regression. Columns come in standard units."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bncore.inference.kernel.algebra import Indices
from bncore.learning.logit import Logit, ridge_penalty
from bncore.model.tables import Array, tally

COLLINEAR = 1e-10
"""A column with less than this share of its variance left unexplained adds nothing."""
DEFAULT_RIDGE = 0.05
"""A softmax coefficient's prior has an sd of about 4.5, which keeps a perfect split finite."""
_ROWS_TO_STUDY = 20_000


class Units(NamedTuple):
    """For each column. A discrete one has centre 0 and scale 1."""

    centres: Array
    scales: Array

    @classmethod
    def of(cls, floats: Array, continuous: Sequence[int]) -> Units:
        units = cls(np.zeros(len(floats)), np.ones(len(floats)))
        for column in continuous:
            values = floats[column][~np.isnan(floats[column])]
            if len(values):
                constant = values.min() == values.max()
                units.centres[column] = values[0] if constant else values.mean()
                units.scales[column] = 1 if constant else values.std() or 1
        return units

    def standardised(self, floats: Array) -> Array:
        return (floats - self.centres[:, None]) / self.scales[:, None]

    @property
    def inverse(self) -> Units:
        return Units(-self.centres / self.scales, 1 / self.scales)


def least_sd(values: Array) -> float:
    """No fit should claim more precision than the numbers were recorded with.

    This is the sd of rounding to the smallest step between them, but at most a hundredth.
    """
    steps = np.diff(np.sort(values[:_ROWS_TO_STUDY]))
    return float(np.clip(steps.min(where=steps > 0, initial=1) / 12**0.5, 1e-6, 0.01))


def group_rows(labels: Indices, count: int) -> Iterator[tuple[int, Indices | slice]]:
    """The rows of each label that occurs."""
    if count == 1:
        yield 0, slice(None)
        return
    order = labels.argsort(kind="stable")
    ends = np.bincount(labels, minlength=count).cumsum()
    for label in np.flatnonzero(np.diff(ends, prepend=0)).tolist():
        yield label, order[ends[label - 1] if label else 0 : ends[label]]


def moments(labels: Indices, count: int, columns: Sequence[Array], weights: Array) -> Array:
    """[label, a, b]: the weighted sum of a · b, over 1 and the columns."""
    terms = [np.ones(len(labels)), *columns]
    found = np.empty((count, len(terms), len(terms)))
    for a, term in enumerate(terms):
        weighted = weights * term
        for b in range(a + 1):
            found[:, a, b] = found[:, b, a] = (
                weighted @ terms[b] if count == 1 else tally(labels, weighted * terms[b], count)
            )
    return found


class Lines(NamedTuple):
    rows: Array
    """[group, coefficient]: intercept, weights, sd."""
    thin: np.ndarray
    """The groups that had too few rows for weights and an sd of their own."""
    collinear: bool


def least_squares(sums: Array, unbiased: bool, floor: float) -> Lines:
    """Regress the last column of some `moments` on the others, within each group.

    A thin group keeps its own level, and takes the weights and the sd that fit all groups together.
    """
    counts = sums[:, 0, 0]
    inputs = sums.shape[1] - 2
    means = sums[:, 0, 1:] / np.maximum(counts, 1e-300)[:, None]
    scatter = sums[:, 1:, 1:] - sums[:, 0, 1:, None] * means[:, None]
    thin = counts < inputs + (3 if unbiased else 2) - 1e-9
    filled = counts > 1e-9
    means[~filled] = sums[:, 0, 1:].sum(axis=0) / counts.sum()
    pooled = scatter.sum(axis=0)
    pooled_rows = counts.sum()
    levels = int(filled.sum())
    if pooled_rows < levels + inputs + 2:
        # Even together the groups say too little about their spread, so they are ignored for it.
        whole = sums.sum(axis=0)
        pooled = whole[1:, 1:] - np.outer(whole[0, 1:], whole[0, 1:]) / pooled_rows
        levels = 1
    scatter[thin] = pooled
    rows = np.where(thin, pooled_rows, counts)
    used = np.where(thin, levels, 1)

    # Directions in which the inputs do not vary get no weight, so collinear ones share theirs.
    spreads, directions = np.linalg.eigh(scatter[:, :-1, :-1])
    varies = spreads > COLLINEAR * rows[:, None]
    pulls = (scatter[:, -1:, :-1] @ directions)[:, 0] * varies
    shares = pulls / np.where(varies, spreads, 1)
    weights = (directions @ shares[..., None])[..., 0]
    squares = np.maximum(scatter[:, -1, -1] - (shares * pulls).sum(axis=1), 0)
    freedom = rows - used - varies.sum(axis=1) if unbiased else rows
    sds = np.where(freedom > 0.5, np.sqrt(squares / np.maximum(freedom, 0.5)), 1)
    intercepts = means[:, -1] - (weights * means[:, :-1]).sum(axis=1)
    return Lines(
        np.column_stack([intercepts, weights, np.maximum(sds, floor)]), thin, not varies.all()
    )


def softmax_regression(
    design: Array, states: Indices, weights: Array, start: Array, ridge: float
) -> Logit:
    """Ready to converge. `design` is [term, row], its first term being 1."""
    counts = (states == np.arange(len(start))[:, None]) * weights
    return Logit(design, counts, ridge_penalty(len(start), np.full(len(design), ridge)), start)
