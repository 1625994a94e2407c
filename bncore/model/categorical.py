"""Drawing states from the rows of a table, for many samples at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bncore.model.tables import Array

_STATES_TO_SCAN = 12


def sample_each(weights: Array, random: np.random.Generator) -> NDArray[np.intp]:
    """An option for each case, where each has weights of its own: [option, case]."""
    sums = weights.cumsum(axis=0)
    return np.asarray((random.random(weights.shape[1]) * sums[-1] >= sums[:-1]).sum(axis=0))


class Categorical:
    """Draws from the rows of a table of weights, [row, option]."""

    def __init__(self, weights: Array) -> None:
        sums = weights.cumsum(axis=1)
        # Dividing by the total makes trailing bounds exactly 1, so impossible states never come.
        bounds = (sums / sums[:, -1:])[:, :-1]
        self._depth = bounds.shape[1].bit_length() if bounds.shape[1] > _STATES_TO_SCAN else 0
        if self._depth:
            self._bounds = np.ones((len(bounds), 2**self._depth))
            self._bounds[:, : bounds.shape[1]] = bounds
        else:
            self._bounds = bounds.T.copy()

    def sample(self, rows: NDArray[np.intp], random: np.random.Generator) -> NDArray[Any]:
        uniform = random.random(len(rows))
        if self._depth:
            places = rows << self._depth
            for level in reversed(range(self._depth)):
                places += (uniform >= self._bounds.take(places + (2**level - 1))) << level
            kind = np.int16 if self._depth < 16 else np.intp
            return np.asarray(places & (2**self._depth - 1), dtype=kind)
        options = np.zeros(len(rows), dtype=np.int8)
        for bound in self._bounds:
            options += (uniform >= (bound.take(rows) if len(bound) > 1 else bound)).view(np.int8)
        return options.astype(np.int16)
