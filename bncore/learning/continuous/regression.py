"""Least squares from moments, and logistic regression. Columns come in standard units."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bncore.inference.algebra import Indices
from bncore.model.equations import log_softmax
from bncore.model.tables import Array, tally

COLLINEAR = 1e-10
"""A column with less than this share of its variance left unexplained adds nothing."""
DEFAULT_RIDGE = 0.05
"""A softmax coefficient's prior has an sd of about 4.5, which keeps a perfect split finite."""
_NEWTON_STEPS = 60
_ROWS_TO_STUDY = 20_000


class Units(NamedTuple):
    """For each column. A discrete one has centre 0 and scale 1."""

    centres: Array
    scales: Array

    @classmethod
    def of(cls, floats: Array, continuous: Sequence[int]) -> Units:
        units = cls(np.zeros(len(floats)), np.ones(len(floats)))
        for column in continuous:
            if len(values := floats[column][~np.isnan(floats[column])]):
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
    order, ends = labels.argsort(kind="stable"), np.bincount(labels, minlength=count).cumsum()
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
    counts, inputs = sums[:, 0, 0], sums.shape[1] - 2
    means = sums[:, 0, 1:] / np.maximum(counts, 1e-300)[:, None]
    scatter = sums[:, 1:, 1:] - sums[:, 0, 1:, None] * means[:, None]
    thin, filled = counts < inputs + (3 if unbiased else 2) - 1e-9, counts > 1e-9
    means[~filled] = sums[:, 0, 1:].sum(axis=0) / counts.sum()
    pooled, pooled_rows, levels = scatter.sum(axis=0), counts.sum(), filled.sum()
    if pooled_rows < levels + inputs + 2:
        # Even together the groups say too little about their spread, so they are ignored for it.
        whole = sums.sum(axis=0)
        pooled, levels = whole[1:, 1:] - np.outer(whole[0, 1:], whole[0, 1:]) / pooled_rows, 1
    scatter[thin] = pooled
    rows, used = np.where(thin, pooled_rows, counts), np.where(thin, levels, 1)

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


class Logistic:
    """One group's softmax, by Newton's method. The first state's scores stay 0."""

    def __init__(
        self, design: Array, states: Indices, weights: Array, start: Array, ridge: float
    ) -> None:
        """`design` is [term, row], its first term being 1; `start` is [state, term]."""
        self.design, self.weights, size = design, weights, len(start)
        self.seen = (states == np.arange(size)[:, None]) * weights
        # The penalty is on the scores' spread about their mean, so that no state is special.
        self.penalty = ridge * (np.eye(size - 1) - 1 / size)
        self._move_to(start - start[0])

    def _move_to(self, coefficients: Array) -> None:
        self.coefficients = coefficients
        self._step: tuple[Array, float] | None = None
        self.logs = log_softmax(coefficients @ self.design, axis=0)
        self.log_likelihood = float(np.vdot(self.seen, self.logs))
        free = coefficients[1:]
        self.height = self.log_likelihood - float(np.vdot(free, self.penalty @ free)) / 2

    def step(self) -> tuple[Array, float]:
        """Newton's step, and the gain that it promises."""
        if self._step is None:
            chances, (terms, rows) = np.exp(self.logs[1:]), self.design.shape
            slope = (
                self.seen[1:] - chances * self.weights
            ) @ self.design.T - self.penalty @ self.coefficients[1:]
            # An array times its own transpose takes half the work of any other product.
            design = self.design * np.sqrt(self.weights)
            spread = (chances[:, None] * design).reshape(-1, rows)
            curve = -(spread @ spread.T).reshape(len(slope), terms, len(slope), terms)
            states, each = np.arange(len(slope)), np.arange(terms)
            curve[states, :, states] += (spread @ design.T).reshape(-1, terms, terms)
            curve[:, each, :, each] += self.penalty
            step = np.linalg.solve(curve.reshape(slope.size, -1), slope.ravel())
            self._step = step.reshape(slope.shape), float(step @ slope.ravel()) / 2
        return self._step

    def converge(self, close: float = 1e-9) -> Logistic:
        for _ in range(_NEWTON_STEPS if len(self.coefficients) > 1 else 0):
            (step, gain), start, height = self.step(), self.coefficients, self.height
            for halvings in range(30):
                self._move_to(start + np.insert(step, 0, 0, axis=0) / 2**halvings)
                if self.height >= height or gain < close:
                    break
            # The error after a step is about the square of the gain that it promised.
            if gain < close**0.5:
                break
        return self
