"""A permutation test where some column is continuous (Freedman and Lane 1983)."""

import numpy as np

from bncore import limits
from bncore.data.encode.cases import Cases
from bncore.learning.continuous.regression import COLLINEAR, Units
from bncore.model.tables import Array
from bncore.watch import Watch


def _basis(terms: Array) -> Array:
    """Orthonormal rows that span the same."""
    _, lengths, directions = np.linalg.svd(terms, full_matrices=False)
    return np.asarray(directions[lengths**2 > COLLINEAR * terms.shape[1]])


def shuffled_residuals(
    cases: Cases, shuffles: int, random: np.random.Generator, watch: Watch
) -> tuple[float, Array]:
    """How far the first two columns go together once the others are regressed out of both.

    A discrete column enters as one indicator per state, and the measure is then the sum of the
    squared canonical correlations. Returns it as observed, and for each shuffle.
    """
    cells = round(cases.total) * sum(cases.sizes)
    advice = "Use fewer rows, or bin the numbers."
    limits.check(cells, 5 * limits.TABLE_CELLS, "The test", "cells", advice)
    floats = cases.as_floats().repeat(cases.row_weights().astype(np.intp), axis=1)
    floats = Units.of(floats, list(map(cases.names.index, cases.numbers))).standardised(floats)
    terms = [
        1.0 * (column == np.arange(len(states))[:, None]) if states else column[None]
        for column, states in zip(floats, cases.states, strict=True)
    ]
    given = _basis(np.vstack([np.ones(floats.shape[1]), *terms[2:]]))
    one, other = (_basis(own - own @ given.T @ given) for own in terms[:2])
    null = np.empty(shuffles)
    for number in range(shuffles):
        watch.check()
        watch.report(number / shuffles, "Shuffling")
        null[number] = ((one @ random.permutation(other.T)) ** 2).sum()
    return float(((one @ other.T) ** 2).sum()), null
