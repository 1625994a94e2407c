"""How good predictions are, and cross-validation of the whole way from raw table to prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bncore.arguments import as_choice
from bncore.calls import checked
from bncore.data.encode.cases import BLANK, Cases
from bncore.data.encode.columns import prepare
from bncore.data.encode.matching import match
from bncore.data.encode.sequences import Timetable, timetable_for
from bncore.data.encode.values import column_of
from bncore.data.options import Column, Columns
from bncore.data.read.frames import tidy
from bncore.errors import BncoreError
from bncore.learning.prediction import forecast
from bncore.learning.scores.decomposable import DEFAULT_SCORE
from bncore.learning.structure.learner import Arcs, Options, learn_cases
from bncore.model.tables import Array, normalised, tally
from bncore.watch import Watch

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


def fold_weights(weights: Array, strata: NDArray[Any], folds: int, seed: int) -> Array:
    """[fold, row]: how much of each row's weight is held out in each fold.

    A row that counts several cases is dealt out among the folds as those cases would be.
    """
    random = np.random.default_rng(seed)
    shuffled = random.permutation(len(weights))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    held = np.zeros((folds, len(weights)))
    held[np.arange(len(weights)) % folds, order] = weights[order]
    several = weights > 1
    if several.any() and not (weights % 1).any():
        counts = weights[several].astype(np.int64)
        held[:, several] = random.multinomial(counts, [1 / folds] * folds).T
    if not (held.any(axis=1).all() and folds > 1):
        raise BncoreError(f"There are too few rows to split into {folds} folds.")
    return held


def _stretches(when: Timetable, folds: int) -> Array:
    """As `fold_weights`, for rows in time order. A sequence is split only if there are too few."""
    is_row = when.rows >= 0
    count = int(is_row.sum())
    if count < folds:
        raise BncoreError(f"There are too few rows to split into {folds} folds.")
    sequences = when.starts.cumsum()[is_row] - 1
    chosen = sequences % folds if len(when.names) >= folds else np.arange(count) * folds // count
    held = np.zeros((folds, count))
    held[chosen, when.rows[is_row]] = 1
    return held


@checked
def cross_validate(
    table: pd.DataFrame,
    target: str,
    folds: int = 5,
    method: str = "order",
    score: str = DEFAULT_SCORE,
    seed: int = 0,
    *,
    columns: Columns = None,
    weights: str | None = None,
    time: str | None = None,
    sequence: str | None = None,
    required: Arcs = (),
    forbidden: Arcs = (),
    tiers: Sequence[Sequence[str]] = (),
    max_parents: int | None = None,
    start: Arcs = (),
    significance: float = 0.01,
    imaginary_rows: float = 1.0,
    effort: float = 1.0,
    prior: float | None = None,
    watch: Watch | None = None,
) -> Evaluation | Residuals:
    """Measure how well a learned network predicts `target` on rows that it has not seen.

    The rows are dealt into `folds`, and each is predicted by a network binned and learned on the
    others alone. The result is an `Evaluation`, or `Residuals` for a continuous target. The other
    arguments are as in `learn`.

    Only the choice of columns and the target's own states come from the whole table, so that all
    folds answer the same question. A value that a fold has not met counts as a blank.

    With a `time` column, each fold holds whole sequences or an unbroken stretch of time, so
    that no row is predicted from its neighbours. Each row is still predicted from its own cells.

    >>> net = bncore.read_network("assets/examples/sprinkler.bn.json")
    >>> result = bncore.cross_validate(bncore.sample(net, 1000, seed=0), "Rain")
    >>> result.accuracy > 0.8 > result.baseline
    True
    """
    watch = watch or Watch()
    frame = tidy(table).frame
    if not 2 <= folds <= 100:
        raise BncoreError("Cross-validation needs from 2 to 100 folds.")
    column_of(frame, target)
    when = timetable_for(table, time, sequence, weights)
    ordering = [name for name in (time, sequence) if name]
    whole = prepare(table.drop(columns=ordering) if ordering else table, columns, weights)
    if target in ordering:
        raise BncoreError(f'"{target}" orders the rows, so it cannot be predicted.')
    if target in whole.left_out:
        raise BncoreError(f'"{target}" cannot be predicted: {whole.left_out[target]}.')
    answer = whole.cases.take_columns([target])
    actual = answer.codes[0]
    states = answer.states[0]
    frame = frame[list(whole.cases.names)].copy(deep=False)
    given = columns if isinstance(columns, Mapping) else {}
    # A fold's states may be others, and their order changes no prediction.
    choices = {name: replace(given.get(name, Column()), order=()) for name in whole.cases.names}
    for name, choice in choices.items():
        profile = whole.profiles[name]
        if not (profile.coding and profile.coding.pool and choice.use is None):
            choices[name] = replace(choice, use=profile.use)
    if states:
        frame[target] = pd.Categorical.from_codes(actual, pd.Index(states))
        choices[target] = Column(use="states")
    search = Options.of(
        method=method,
        score=score,
        seed=seed,
        required=required,
        forbidden=forbidden,
        tiers=tiers,
        max_parents=max_parents,
        start=start,
        target=target,
        significance=significance,
        imaginary_rows=imaginary_rows,
        effort=effort,
        prior=prior,
    )

    all_weights = answer.row_weights()
    count_column = max(frame.columns, key=len) + " count"
    rows = []
    forecasts = []
    tested_weights = []
    dealt = _stretches(when, folds) if when else fold_weights(all_weights, actual, folds, seed)
    for fold, held in enumerate(dealt):
        kept = all_weights - held
        training = frame[kept > 0]
        counts = None
        if answer.weights is not None:
            training = training.assign(**{count_column: kept[kept > 0]})
            counts = count_column
        stage = watch.part(fold / folds, (fold + 1) / folds, f"Fold {fold + 1} of {folds}")
        net = learn_cases(prepare(training, choices, counts).cases, search, stage).network
        watch.check()
        if target not in net:
            raise BncoreError(f'"{target}" is filled in too few rows to cross-validate.')
        tested = (held > 0) & (actual != BLANK)
        found = forecast(net, match(net, frame[tested]).cases, target).columns
        rows.append(np.flatnonzero(tested))
        forecasts.append(np.nan_to_num(found, nan=1 / len(states)) if states else found)
        tested_weights.append(held[tested])
    answer = replace(answer.take_rows(np.concatenate(rows)), weights=np.concatenate(tested_weights))
    if not (result := evaluation(answer, np.concatenate(forecasts))):
        raise BncoreError(f'"{target}" could be predicted in no row.')
    return result
