"""A continuous node: a line in its continuous parents, plus Gaussian noise."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bncore import limits
from bncore.errors import BncoreError
from bncore.model import tables
from bncore.model.distributions.base import Declaration, Distribution, Given
from bncore.model.distributions.dense import (
    TERMS,
    Dense,
    check_dense_size,
    checked_coefficients,
    coefficient_rows,
)
from bncore.model.labels import by_labels, is_labelled, is_pandas, level_count, place_of
from bncore.model.tables import Array

EQUAL = 1e-9
"""Values this close, relative to the terms that make them, satisfy a deterministic relation."""


def log_density(gap: Array, sd: Array, size: Array | float) -> Array:
    """Of a Gaussian, this far from its mean. With an sd of 0, the logarithm of 1 or of 0."""
    with np.errstate(all="ignore"):
        smooth = -0.5 * (gap / sd) ** 2 - np.log(sd * math.sqrt(math.tau))
    if sd.all():
        return np.asarray(smooth)
    return np.where(sd > 0, smooth, np.where(np.abs(gap) <= EQUAL * size, 0, -math.inf))


class Gaussian(Dense):
    """A row has the intercept, a weight for each continuous parent, and the standard deviation."""

    key = "gaussian"

    @staticmethod
    def _size_of(table: Array) -> int:
        return 0

    @classmethod
    def checked(cls, declaration: Declaration, numbers: Any) -> Self:
        sizes = declaration.parent_sizes
        inputs = declaration.inputs
        check_dense_size(declaration.name, sizes, 0)
        if numbers is None:
            numbers = gaussian_rows(declaration, intercept=0, weights=0, sd=1)
        layout = f"an intercept, {len(inputs)} weight(s) and a standard deviation"
        rows = coefficient_rows(declaration, numbers, {TERMS: ("intercept", *inputs, "sd")}, layout)
        table = checked_coefficients(declaration, rows, np.abs(rows) <= limits.NUMBER)
        sds = rows[:, -1]
        if sds.min() < 0:
            row = tables.row_name(declaration.name, declaration.switches, int(sds.argmin()))
            raise BncoreError(f"{row} has a standard deviation below 0.")
        return cls(sizes, table)

    @property
    def is_blank(self) -> bool:
        return not self.table[..., :-1].any()

    def _moments(self, given: Given) -> tuple[Array, Array]:
        """Each case's mean and sd."""
        own = self.coefficients(given)
        mean = np.zeros(given.cases)
        for weight, values in zip(own[1:-1], given.values, strict=True):
            mean += weight * values
        return mean + own[0], np.broadcast_to(own[-1], mean.shape)

    def sample(self, given: Given, random: np.random.Generator) -> NDArray[Any]:
        mean, sd = self._moments(given)
        return mean + sd * random.standard_normal(given.cases)

    def log_probability(self, found: NDArray[Any], given: Given) -> Array:
        mean, sd = self._moments(given)
        return log_density(found - mean, sd, np.abs(found) + np.abs(mean))

    def is_density(self, given: Given) -> NDArray[np.bool_] | bool:
        has_noise = self.rows[:, -1] > 0
        return True if has_noise.all() else has_noise.take(self.row_numbers(given))

    def _without_switch(self, axis: int, weights: Array) -> Array:
        rows = np.moveaxis(self.table, axis, -1)
        if (rows == rows[..., :1]).all():
            return rows[..., 0]
        shares = tables.normalised(weights)
        table: Array = rows @ shares
        spread = (rows[..., 0, :] - table[..., :1]) ** 2
        table[..., -1] = np.sqrt((rows[..., -1, :] ** 2 + spread) @ shares)
        return table

    def _without_input(self, column: int, mean: float, sd: float) -> Array:
        table = super()._without_input(column, mean, sd)
        table[..., -1] = np.hypot(table[..., -1], self.table[..., column] * sd)
        return table

    def with_states(self, sources: Sequence[int | None]) -> Distribution:
        raise BncoreError("A continuous node has no states.")


def gaussian_rows(
    declaration: Declaration, intercept: ArrayLike, weights: ArrayLike, sd: ArrayLike
) -> Array:
    """Each part may be the same for all rows, or be given for each."""
    name = declaration.name
    switches = declaration.switches
    inputs = len(declaration.inputs)
    intercept = by_labels(intercept, switches, f'The intercept of "{name}"')
    weights = _weights_by_labels(declaration, weights)
    sd = by_labels(sd, switches, f'The standard deviation of "{name}"')
    rows = np.empty((math.prod(map(len, switches.values())), inputs + 2))
    try:
        rows[:, 0] = np.ravel(intercept)
        rows[:, -1] = np.ravel(sd)
        if inputs or np.any(weights):
            rows[:, 1:-1] = np.reshape(weights, (-1, inputs)) if np.ndim(weights) else weights
    except TypeError, ValueError:
        raise BncoreError(
            f'"{name}" needs an intercept, {inputs} weight(s) and a standard deviation: the same '
            f"for all rows, or a list with an entry for each of the {len(rows):,}."
        ) from None
    return rows


def _weights_by_labels(declaration: Declaration, weights: Any) -> Any:
    """They are labelled by continuous parent, by the discrete parents' states, or by both."""
    subject = f'The weights of "{declaration.name}"'
    switches = declaration.switches
    inputs = declaration.inputs
    is_one_row = is_pandas(weights) and weights.ndim == 2 and len(weights) == 1
    if is_one_row and not is_labelled(weights.index):
        weights = weights.iloc[0]  # One row, which serves for all.
    if is_pandas(weights) and weights.ndim == 1:
        names_input = any(place_of(label, inputs) is not None for label in weights.index)
        if weights.index.nlevels == 1 and names_input and weights.index.name not in switches:
            return by_labels(weights, {TERMS: inputs}, subject)
    if switches and len(inputs) == 1 and level_count(weights) == len(switches):
        return by_labels(weights, switches, subject)
    return by_labels(weights, {**switches, TERMS: inputs}, subject)
