"""How good some predictions are."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bncore.arguments import as_choice, as_number, refusal
from bncore.calls import checked
from bncore.data.encode.cases import BLANK, Cases
from bncore.display import Displayed
from bncore.learning.thresholds import DIGITS, Confusion, Costs, reaches
from bncore.model.tables import Array, normalised, tally

_LEAST_PROBABILITY = 1e-15
_THRESHOLDS = 201


@dataclass(frozen=True, eq=False)
class Evaluation(Displayed):
    """Predictions beside the truth, for the rows in which the target is known.

    >>> net = bncore.read_network("assets/examples/sprinkler.bn.json")
    >>> result = bncore.evaluate(net, bncore.sample(net, 1000, seed=0), "Rain")
    >>> costs = bncore.Costs(false_alarm=1, miss=9)
    >>> result.at_threshold("yes", costs.threshold).recall > 0.95
    True
    >>> result.lift("yes", 0.1) > 1.5
    True
    """

    states: tuple[str, ...]
    """The target's."""
    actual: NDArray[np.int16]
    """For each row, the place of its true state."""
    probabilities: Array
    """[row, state]: what was predicted."""
    weights: Array
    """How many cases each row stands for."""
    logistic: Evaluation | None = None
    """From `cross_validate`: how a plain logistic regression did on the same folds."""
    notes: tuple[str, ...] = ()
    """What is approximate about it, in words."""
    blind: NDArray[np.bool_] | None = None
    """From `cross_validate`: the rows whose fold's network links nothing to the target. They rank
    as ties, since their probabilities differ only by which cases each fold lacked."""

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

    def _ranking(self, state: str) -> tuple[Array, Array, Array]:
        """Each different probability, falling, with the hits and false alarms down to it.

        The counts start with a zero, for flagging nothing. Tied rows are flagged together.
        """
        scores, hits = self._against_rest(state)
        if self.blind is not None and self.blind.any():
            scores = np.where(self.blind, scores[self.blind].mean(), scores)
        levels, level = np.unique(-scores.round(DIGITS), return_inverse=True)
        true = np.append(0, np.bincount(level, hits).cumsum())
        false = np.append(0, np.bincount(level, self.weights - hits).cumsum())
        return -levels, true, false

    def roc(self, state: str) -> tuple[Array, Array]:
        """The ROC curve of `state` against the rest.

        These are the false and the true positive rates as the threshold falls; NaN if either side
        has no rows.
        """
        _, true, false = self._ranking(state)
        return false / (false[-1] or np.nan), true / (true[-1] or np.nan)

    def auc(self, state: str) -> float:
        """The area under `roc(state)`: 1 for a perfect ranking, 0.5 for guessing."""
        false, true = self.roc(state)
        return float(np.trapezoid(true, false))

    def share(self, state: str) -> float:
        """The share of cases that have `state`."""
        return float(self._against_rest(state)[1].sum() / self.weights.sum())

    @checked
    def at_threshold(self, state: str, threshold: float = 0.5) -> Confusion:
        """What comes of flagging the cases whose probability of `state` is `threshold` or more."""
        scores, hits = self._against_rest(state)
        others = self.weights - hits
        flagged = reaches(scores, threshold)
        return Confusion(
            hits=float(hits[flagged].sum()),
            false_alarms=float(others[flagged].sum()),
            misses=float(hits[~flagged].sum()),
            correct_rejections=float(others[~flagged].sum()),
        )

    def cost_curve(self, state: str, costs: Costs) -> tuple[Array, Array]:
        """Thresholds from 0 to 1 in steps of 0.005, and the mistakes' cost per case at each."""
        levels, true, false = replace(self, blind=None)._ranking(state)
        thresholds = np.linspace(0, 1, _THRESHOLDS).round(DIGITS)
        reached = np.searchsorted(-levels, -thresholds, "right")
        totals = false * costs.false_alarm + (true[-1] - true) * costs.miss
        return thresholds, totals[reached] / self.weights.sum()

    def precision_recall(self, state: str) -> tuple[Array, Array, Array]:
        """The precision, the recall and the threshold, at each different probability of `state`.

        The thresholds fall. The recall is NaN if no row has the state.
        """
        levels, true, false = self._ranking(state)
        return true[1:] / (true + false)[1:], true[1:] / (true[-1] or np.nan), levels

    def average_precision(self, state: str) -> float:
        """The mean precision along `precision_recall(state)`. Guessing gets `share(state)`."""
        precision, recall, _ = self.precision_recall(state)
        return float(precision @ np.diff(recall, prepend=0))

    def gains(self, state: str) -> tuple[Array, Array]:
        """The cumulative gains, going down the cases from the most probable to have `state`.

        These are the share of all cases that is taken, and the share of the state's cases found.
        """
        _, true, false = self._ranking(state)
        return (true + false) / (true + false)[-1], true / (true[-1] or np.nan)

    def lift(self, state: str, top: float = 0.1) -> float:
        """How many times as common `state` is in the `top` share of cases as in all of them.

        Where that share ends among tied rows, each of them counts in part.
        """
        if not as_number(top, "top", most=1):
            raise refusal(top, "top", "a share of the cases, above 0 and up to 1")
        return float(np.interp(top, *self.gains(state)) / top)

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
class Residuals(Displayed):
    """Predictions of a continuous target beside the truth, for the rows in which that is known."""

    actual: Array
    """Each row's true value."""
    forecasts: Array
    """[row, figure]: the mean, the sd and the ends of the 95% interval."""
    weights: Array
    """How many cases each row stands for."""
    linear: Residuals | None = None
    """From `cross_validate`: how a plain linear regression did on the same folds."""
    notes: tuple[str, ...] = ()
    """What is approximate about it, in words."""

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


def evaluation(
    answer: Cases,
    forecasts: Array,
    baseline: Array | None = None,
    notes: Iterable[str] = (),
    blind: NDArray[np.bool_] | None = None,
) -> Evaluation | Residuals | None:
    """`answer` is the target's column. Rows without it, or without a forecast, are passed over.

    `baseline` holds a plain regression's forecasts for the same rows.
    """
    weights = answer.row_weights()
    known = (answer.codes[0] != BLANK) & ~np.isnan(forecasts[:, 0]) & (weights > 0)
    if not known.any():
        return None
    weights = weights[known]
    notes = tuple(filter(None, notes))
    if answer.numbers:
        values = answer.as_floats()[0, known]
        linear = None if baseline is None else Residuals(values, baseline[known], weights)
        return Residuals(values, forecasts[known], weights, linear, notes)
    states = answer.states[0]
    actual = answer.codes[0, known]
    logistic = None if baseline is None else Evaluation(states, actual, baseline[known], weights)
    blind = None if blind is None else blind[known]
    return Evaluation(states, actual, forecasts[known], weights, logistic, notes, blind)
