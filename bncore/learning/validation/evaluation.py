"""How good some predictions are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bncore.arguments import as_choice
from bncore.calls import checked
from bncore.data.encode.cases import BLANK, Cases
from bncore.model.tables import Array, normalised, tally

_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Predictions beside the truth, for the rows in which the target is known."""

    states: tuple[str, ...]
    """The target's."""
    actual: NDArray[np.int16]
    """For each row, the place of its true state."""
    probabilities: Array
    """[row, state]: what was predicted."""
    weights: Array
    """How many cases each row stands for."""

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.accuracy:.1%}, log loss {self.log_loss:.3f}>"

    @property
    def confusion(self) -> Array:
        """[actual, predicted]: the cases by their true state and their most probable one."""
        size = len(self.states)
        cells = self.actual.astype(np.intp) * size + self.probabilities.argmax(axis=1)
        return tally(cells, self.weights, size * size).reshape(size, size)

    @property
    def accuracy(self) -> float:
        """The share of cases whose most probable state is the true one."""
        return float(self.confusion.trace() / self.weights.sum())

    @property
    def baseline(self) -> float:
        """The accuracy of always naming the commonest state."""
        return float(self.confusion.sum(axis=1).max() / self.weights.sum())

    @property
    def log_loss(self) -> float:
        """The mean of −ln(the probability given to the true state). Lower is better."""
        given = self.probabilities[np.arange(len(self.actual)), self.actual]
        logs = np.log(np.maximum(given, _LEAST_PROBABILITY))
        return float(-np.average(logs, weights=self.weights))

    @property
    def baseline_log_loss(self) -> float:
        """The log loss of always giving the states' overall shares."""
        shares = normalised(self.confusion.sum(axis=1))
        return float(-shares[shares > 0] @ np.log(shares[shares > 0]))

    def _against_rest(self, state: str) -> tuple[Array, Array]:
        index = self.states.index(as_choice(str(state), "state", self.states))
        return self.probabilities[:, index], self.weights * (self.actual == index)

    def roc(self, state: str) -> tuple[Array, Array]:
        """The ROC curve of `state` against the rest.

        These are the false and the true positive rates as the threshold falls; NaN if either side
        has no rows.
        """
        scores, hits = self._against_rest(state)
        level = np.unique(-scores.round(12), return_inverse=True)[1]
        false = np.append(0, np.bincount(level, self.weights - hits).cumsum())
        true = np.append(0, np.bincount(level, hits).cumsum())
        return false / (false[-1] or np.nan), true / (true[-1] or np.nan)

    def auc(self, state: str) -> float:
        """The area under `roc(state)`: 1 for a perfect ranking, 0.5 for guessing."""
        false, true = self.roc(state)
        return float(np.trapezoid(true, false))

    @checked
    def calibration(self, state: str, bins: int = 10) -> tuple[Array, Array, Array]:
        """Whether `state` comes true as often as predicted, in `bins` equal bands of probability.

        For each band that has rows: the mean prediction, the share that came true, and the rows.
        """
        scores, hits = self._against_rest(state)
        band = np.minimum(scores * bins, bins - 1).astype(np.intp)
        rows = tally(band, self.weights)
        used = rows > 0
        predicted = tally(band, scores * self.weights)[used] / rows[used]
        seen = tally(band, hits)[used] / rows[used]
        return predicted, seen, rows[used]


@dataclass(frozen=True, eq=False)
class Residuals:
    """Predictions of a continuous target beside the truth, for the rows in which that is known."""

    actual: Array
    """Each row's true value."""
    forecasts: Array
    """[row, figure]: the mean, the sd and the ends of the 95% interval."""
    weights: Array
    """How many cases each row stands for."""

    def __repr__(self) -> str:
        return f"<Residuals: error {self.error:.4g}, {self.coverage:.1%} within their interval>"

    @property
    def predicted(self) -> Array:
        """Each row's predicted mean."""
        return self.forecasts[:, 0]

    def _root_mean_square(self, gaps: Array) -> float:
        return float(np.sqrt(np.average(gaps**2, weights=self.weights)))

    @property
    def error(self) -> float:
        """The root mean square of actual − predicted."""
        return self._root_mean_square(self.actual - self.predicted)

    @property
    def baseline(self) -> float:
        """The error of always naming the mean."""
        return self._root_mean_square(self.actual - np.average(self.actual, weights=self.weights))

    @property
    def covered(self) -> NDArray[np.bool_]:
        """For each row, whether its true value lies in its 95% interval."""
        return (self.forecasts[:, 2] <= self.actual) & (self.actual <= self.forecasts[:, 3])

    @property
    def coverage(self) -> float:
        """The share of rows that lie in their 95% interval."""
        return float(np.average(self.covered, weights=self.weights))


def evaluation(answer: Cases, forecasts: Array) -> Evaluation | Residuals | None:
    """`answer` is the target's column. Rows without it, or without a forecast, are passed over."""
    weights = answer.row_weights()
    known = (answer.codes[0] != BLANK) & ~np.isnan(forecasts[:, 0]) & (weights > 0)
    if not known.any():
        return None
    if answer.numbers:
        return Residuals(answer.as_floats()[0, known], forecasts[known], weights[known])
    return Evaluation(answer.states[0], answer.codes[0, known], forecasts[known], weights[known])
