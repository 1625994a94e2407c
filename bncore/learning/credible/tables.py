"""What the cases behind a fitted table leave open about its probabilities.

Each row has a Dirichlet distribution of its own. Rows that were drawn towards a logit also err
together, as that logit does.
"""

from functools import cached_property

import numpy as np
lazy from scipy.special import betaincinv

from bncore.learning import logit
from bncore.learning.parameters.shrinkage import design_of, ridges_by_term
from bncore.model.node import Node
from bncore.model.tables import Array, normalised

_ROWS_AT_A_TIME = 10_000
_LEAST_MASS = 1e-9
_UNDER_ONE_CASE = 0.99


def beta_interval(mean: Array, variance: Array, level: float) -> tuple[Array, Array]:
    """Of the Beta distribution with these moments. With no variance, it is the mean alone."""
    is_open = (variance > 1e-24) & (mean > 0) & (mean < 1)
    share = np.where(is_open, mean, 0.5)
    mass = np.maximum(share * (1 - share) / np.where(is_open, variance, 1) - 1, 0.1)
    low, high = (
        np.where(is_open, betaincinv(mass * share, mass * (1 - share), tail), mean)
        for tail in ((1 - level) / 2, (1 + level) / 2)
    )
    # With less than one case on a side, the data cannot rule out that there are none.
    low[is_open & (mass * share < _UNDER_ONE_CASE)] = 0
    high[is_open & (mass * (1 - share) < _UNDER_ONE_CASE)] = 1
    return low, high


class TableSpread:
    """Arrays are [row] or [row, state]. A row that was supplied by hand is taken as exact."""

    def __init__(self, node: Node, used: Array | float = 1.0) -> None:
        """`used` is how much of the question comes through each row."""
        assert node.experience
        self.shape = node.table.shape
        self.ridge = node.experience.ridge
        self.is_fitted = ~np.isnan(node.experience.cases.ravel())
        self.cases = np.nan_to_num(node.experience.effective_cases.ravel())
        self.strength = node.experience.strength
        mass = self.cases + self.strength
        # A prior that is absent, or was chosen to suit the counts, would rule out a state that
        # merely happened not to occur. One more imaginary case keeps it open. The rows share
        # it, since one for each would make a rare state look common.
        extra = used * (self.is_fitted & (self.ridge > 0 or not self.strength))
        self.mass = np.maximum(mass + extra, _LEAST_MASS)
        self.centre = normalised(node.rows * mass[:, None] + extra[:, None] / self.shape[-1])
        self.borrowed = self.is_fitted * self.strength / self.mass if self.ridge else None
        """Each row's share that comes from the logit."""

    @cached_property
    def _root(self) -> Array:
        """Times standard normal noise, it gives the errors of the logit's coefficients."""
        rows = np.flatnonzero(self.cases)
        design = design_of(self.shape, rows)
        cases = self.cases[rows]
        # However many cases a row has, it is only one draw from around the logit.
        worth = cases * (self.strength + 1) / (self.strength + cases)
        precision = logit.ridge_penalty(self.shape[-1], ridges_by_term(self.ridge, len(design)))
        if len(rows):
            precision += logit.information(design, worth[None], self.centre[rows, 1:].T)
        return np.asarray(np.linalg.inv(np.linalg.cholesky(precision)).T)

    def _parts(self) -> list[np.ndarray]:
        count = len(self.cases)
        return np.array_split(np.arange(count), -(-count // _ROWS_AT_A_TIME))

    def variance(self, slopes: Array) -> tuple[Array, float]:
        """Of a number with these derivatives by the cells: each row's part, and the logit's."""
        centred = slopes - (slopes * self.centre).sum(axis=1, keepdims=True)
        by_row = self.is_fitted * (self.centre * centred**2).sum(axis=1) / (self.mass + 1)
        if self.borrowed is None:
            return by_row, 0.0
        by_score = (self.borrowed[:, None] * self.centre * centred)[:, 1:]
        pull = sum((design_of(self.shape, rows) @ by_score[rows]).T for rows in self._parts())
        return by_row, float(np.square(np.ravel(pull) @ self._root).sum())

    def cell_variances(self) -> Array:
        variances: Array = (
            self.centre * (1 - self.centre) * (self.is_fitted / (self.mass + 1))[:, None]
        )
        if self.borrowed is None:
            return variances
        root = self._root.reshape(self.shape[-1] - 1, -1, len(self._root))
        step = max(1, 4_000_000 // root[:, 0].size)
        for first in range(0, len(self.cases), step):
            rows = np.arange(first, min(first + step, len(self.cases)))
            scores = np.pad(design_of(self.shape, rows).T @ root, ((1, 0), (0, 0), (0, 0)))
            chances = self.centre[rows].T[..., None]
            errors = chances * (scores - (chances * scores).sum(axis=0))
            variances[rows] += self.borrowed[rows, None] ** 2 * np.square(errors).sum(axis=2).T
        return variances

    def draw(self, random: np.random.Generator) -> Array:
        """A table that the data could as well have come from."""
        centre = self.centre
        if self.borrowed is not None:
            errors = (self._root @ random.normal(size=len(self._root))).reshape(
                self.shape[-1] - 1, -1
            )
            scores = np.hstack([errors @ design_of(self.shape, rows) for rows in self._parts()]).T
            centre = normalised(
                centre * np.exp(self.borrowed[:, None] * np.pad(scores, ((0, 0), (1, 0))))
            )
        drawn = normalised(random.gamma(self.mass[:, None] * centre))
        return np.where(self.is_fitted[:, None], drawn, self.centre).reshape(self.shape)


def cell_intervals(node: Node, level: float) -> tuple[Array, Array]:
    if not node.experience:
        return np.zeros(node.table.shape), np.ones(node.table.shape)
    spread = TableSpread(node)
    low, high = beta_interval(spread.centre, spread.cell_variances(), level)
    is_open = ~spread.is_fitted[:, None]
    low = np.where(is_open, 0, np.minimum(low, node.rows))
    high = np.where(is_open, 1, np.maximum(high, node.rows))
    return low.reshape(spread.shape), high.reshape(spread.shape)
