"""Mixtures of Gaussians in one dimension."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtr, ndtri

from bncore.errors import BncoreError
from bncore.model.tables import Array, tally

_BISECTIONS = 45


class Mixture(NamedTuple):
    """Components lie along the last axis. One with an sd of 0 is a single value."""

    weights: Array
    means: Array
    sds: Array

    @classmethod
    def at(cls, value: float) -> Mixture:
        return cls(np.ones(1), np.array([value]), np.zeros(1))

    @property
    def mean(self) -> Array:
        return np.asarray((self.weights * self.means).sum(axis=-1))

    @property
    def variance(self) -> Array:
        spread = self.sds**2 + (self.means - self.mean[..., None]) ** 2
        return np.asarray((self.weights * spread).sum(axis=-1))

    def _standardised(self, values: Array) -> Array:
        gaps = values[..., None] - self.means
        with np.errstate(all="ignore"):
            return np.where(self.sds > 0, gaps / self.sds, np.where(gaps >= 0, math.inf, -math.inf))

    def pdf(self, values: Array) -> Array:
        heights = self.weights / np.where(self.sds > 0, self.sds, math.inf) / math.sqrt(math.tau)
        return np.asarray(
            (heights * np.exp(-(self._standardised(values).clip(-50, 50) ** 2) / 2)).sum(axis=-1)
        )

    def cdf(self, values: Array) -> Array:
        return np.asarray((self.weights * ndtr(self._standardised(values))).sum(axis=-1))

    def interval(self, level: float) -> tuple[Array, Array]:
        if not 0 < level < 1:
            raise BncoreError("The level of an interval is between 0 and 1, such as 0.95.")
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def quantile(self, share: float) -> Array:
        """By bisection. It lies between the least and the greatest of the components' own."""
        own = self.means + ndtri(share) * self.sds
        present = self.weights > 0
        low = np.asarray(own.min(axis=-1, where=present, initial=math.inf))
        high = np.asarray(own.max(axis=-1, where=present, initial=-math.inf))
        if (low == high).all():
            return high
        high = np.where(self.cdf(low) >= share, low, high)
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            below = self.cdf(middle) < share
            low = np.where(below, middle, low)
            high = np.where(below, high, middle)
        return high

    def merged(self, most: int) -> Mixture:
        """One mixture with neighbouring components merged. Its mean and variance stay."""
        weights, means, sds = (part[self.weights > 0] for part in self)
        if len(weights) <= most:
            return Mixture(weights, means, sds)
        # Cells are narrow in the bulk and wide in the tails, so an outlier costs no detail.
        warped = np.arcsinh((means - self.mean) / (math.sqrt(self.variance) or 1))
        cells = ((warped - warped.min()) / (np.ptp(warped) or 1) * (most - 1)).astype(np.intp)
        totals = tally(cells, weights)
        divisors = np.where(totals > 0, totals, 1)
        centres = tally(cells, weights * means) / divisors
        variances = tally(cells, weights * (sds**2 + (means - centres[cells]) ** 2)) / divisors
        return Mixture(*(part[totals > 0] for part in (totals, centres, np.sqrt(variances))))
