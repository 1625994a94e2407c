"""A target as one number for each case, and its rate or mean in groups of the cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from bncore.learning.drivers.association import (
    Association,
    Labels,
    association,
    fisher,
    standard_ranks,
)
from bncore.learning.drivers.results import Rate
from bncore.model.tables import Array

_UPPER = 0.975
_MOST_FOR_FISHER = 100_000


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column as the groups into which it puts the cases."""

    column: str
    source: str
    labels: tuple[str, ...]
    """The last is that of the blanks."""
    groups: Labels
    """For each case, the place of its label."""
    steps: int
    """How many of the labels, from the first on, are in rising order."""
    cuts: tuple[list[str], ...] = ()
    """If those are bins, the words for below and above each cut, such as "< 12" and "≥ 12"."""

    def filled_or_blank(self) -> Grouping:
        is_blank = self.groups == len(self.labels) - 1
        labels = "(filled in)", self.labels[-1]
        return Grouping(self.column, self.source, labels, is_blank.astype(np.int16), 0)


@dataclass(frozen=True, eq=False)
class Outcome:
    values: Array
    weights: Array
    is_share: bool
    """Whether the values are 1 for a state of the target, and otherwise 0."""

    @cached_property
    def ranks(self) -> Array:
        return standard_ranks(self.values, self.weights)

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @cached_property
    def variance(self) -> float:
        return float(np.average((self.values - self.mean) ** 2, weights=self.weights))

    def reweighted(self, weights: Array) -> Outcome:
        return replace(self, weights=weights)

    def association(self, groups: Labels) -> Association:
        return association(groups, self.ranks, self.weights)

    def p_value(self, higher: NDArray[np.bool_], lower: NDArray[np.bool_]) -> float:
        """Of the first cases lying so far above the second by chance, however few the events."""
        sides = np.array([higher, lower]) * self.weights
        if not sides.any(axis=1).all():
            return 1.0
        if self.is_share:
            counts = sides @ np.column_stack([self.values, 1 - self.values])
            if min(*counts.sum(axis=0), *counts.sum(axis=1)) <= _MOST_FOR_FISHER:
                return fisher(counts)
        both = self.reweighted(sides.sum(axis=0))
        if sides[0] @ both.ranks <= 0:
            return 1.0
        return both.association(higher.astype(np.intp)).p_value / 2

    def rates(self, groups: Labels, labels: Sequence[str]) -> dict[int, Rate]:
        """By the number of the group, for those that have cases."""
        counts = np.bincount(groups, self.weights).astype(np.float64)
        present = np.flatnonzero(counts)
        counts[counts == 0] = 1
        means = np.bincount(groups, self.weights * self.values) / counts
        if self.is_share:
            low, high = _wilson(means, counts)
        else:
            squares = np.bincount(groups, self.weights * (self.values - means[groups]) ** 2)
            freedom = np.maximum(counts - 1, 1)
            # One case has no spread of its own to go by.
            variances = np.where(counts < 2, self.variance, squares / freedom)
            margin = stdtrit(freedom, _UPPER) * np.sqrt(variances / counts)
            low, high = means - margin, means + margin
        return {
            at: Rate(labels[at], counts.item(at), means.item(at), (low.item(at), high.item(at)))
            for at in present.tolist()
        }


def _wilson(shares: Array, counts: Array) -> tuple[Array, Array]:
    pull = ndtri(_UPPER) ** 2 / counts
    centre = (shares + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - margin, 0, shares), np.clip(centre + margin, shares, 1)
