"""What the cases behind a continuous or softmax node leave open about its coefficients."""

import numpy as np

from bncore.learning import logit
from bncore.learning.continuous.regression import DEFAULT_RIDGE
from bncore.model.distributions.softmax import log_softmax
from bncore.model.node import Node
from bncore.model.tables import Array

_FEWEST_SIMULATED = 30
_LEAST_PRECISION = 1e-6


class CoefficientSpread:
    """The data are not kept, so cases simulated from the network stand in for their spread."""

    def __init__(self, node: Node, rows: np.ndarray, inputs: Array) -> None:
        """For each simulated case, its row of the table; and its inputs, as [input, case]."""
        assert node.experience
        self.node = node
        self.cases = node.experience.effective_cases.ravel()
        # Standard units keep the matrices well conditioned.
        centres = inputs.mean(axis=1)
        scales = inputs.std(axis=1)
        scales[scales == 0] = 1
        self._to_raw = np.diag(np.append(1, 1 / scales))
        self._to_raw[1:, 0] = -centres / scales
        raw = np.vstack([np.ones(len(rows)), inputs])
        self._roots = {}
        for row in np.flatnonzero(~np.isnan(self.cases)).tolist():
            own = raw[:, rows == row]
            self._roots[row] = self._root(row, own if own.shape[1] >= _FEWEST_SIMULATED else raw)

    def _root(self, row: int, raw: Array) -> Array:
        design = self._to_raw @ raw
        weights = np.full((1, raw.shape[1]), max(self.cases[row], 1) / raw.shape[1])
        if self.node.continuous:
            precision = design * weights @ design.T + _LEAST_PRECISION * np.eye(len(design))
        else:
            chances = np.exp(log_softmax(self.node.rows[row] @ raw, axis=0))
            precision = logit.information(design, weights, chances[1:])
            precision += logit.ridge_penalty(len(chances), np.full(len(design), DEFAULT_RIDGE))
        return np.asarray(np.linalg.inv(np.linalg.cholesky(precision)).T)

    def draw(self, random: np.random.Generator) -> Array:
        """Coefficients that the data could as well have come from."""
        rows = self.node.rows.copy()
        terms = len(self._to_raw)
        for row, root in self._roots.items():
            errors = (root @ random.normal(size=len(root))).reshape(-1, terms) @ self._to_raw
            if self.node.continuous:
                # A group too thin for a spread of its own was given that of all the groups.
                is_thin = self.cases[row] < terms + 2
                freedom = max((np.nansum(self.cases) if is_thin else self.cases[row]) - terms, 2)
                rows[row, -1] *= np.sqrt(freedom / random.chisquare(freedom))
                rows[row, :-1] += rows[row, -1] * errors[0]
            else:
                rows[row, 1:] += errors
        return rows.reshape(self.node.table.shape)
