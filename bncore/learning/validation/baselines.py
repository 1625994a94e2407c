"""The plain regression that a network has to beat: logistic for states, linear for numbers.

It is the textbook's recipe: standardised raw numbers, an indicator for each category, the mean in
place of a blank, and the ridge of scikit-learn's default.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bncore.data.encode.cases import BLANK, Cases
from bncore.data.encode.values import as_numbers
from bncore.learning.logit import Logit, level_start, ridge_penalty
from bncore.model.distributions.softmax import log_softmax
from bncore.model.tables import Array
from bncore.watch import Watch

Rows = NDArray[np.intp]

_MOST_COEFFICIENTS = 600
_FEWEST_TERMS = 10
_MOST_CELLS = 10_000_000
_MOST_WORK = 2_000_000_000
"""Of one Newton step, in rows times coefficients squared."""
_FEWEST_ROWS_TO_SCREEN = 2000
_INTERCEPT_RIDGE = 1e-4
"""Only so that a state which a fold has not met keeps a finite score."""
_MOST_SDS = 1e6
_Z_95 = 1.959964


class Baseline(NamedTuple):
    forecasts: Array | None
    """As from `forecast`, for each fold's held-out rows in turn. None if there is none."""
    note: str = ""
    """What it had to leave out."""


class _Term(NamedTuple):
    column: NDArray[Any]
    state: int | None = None
    """The one that it indicates, unless the column holds numbers."""

    def at(self, rows: Rows) -> Array:
        own: NDArray[Any] = self.column[rows]
        return own if self.state is None else np.where(own == BLANK, np.nan, own == self.state)


def _terms(cases: Cases, frame: pd.DataFrame, categories: Collection[str]) -> list[_Term]:
    terms: list[_Term] = []
    for name, states, codes in zip(cases.names, cases.states, cases.codes, strict=True):
        if name in categories or isinstance(frame[name].dtype, pd.CategoricalDtype):
            terms.extend(_Term(codes, state) for state in range(len(states)))
        else:
            numbers = as_numbers(frame[name])
            # So that no square overflows.
            terms.append(_Term(numbers / (np.nanmax(np.abs(numbers)) or 1)))
    return terms


class _Design:
    """Some terms, centred and scaled as the training rows call for."""

    def __init__(self, terms: list[_Term], rows: Rows, weights: Array) -> None:
        self.terms = terms
        self.means = np.zeros(len(terms))
        self.scales = np.ones(len(terms))
        for place, term in enumerate(terms):
            values = term.at(rows)
            known = ~np.isnan(values)
            if known.any():
                self.means[place] = np.average(values[known], weights=weights[known])
            if term.state is None:
                variance = weights[known] @ (values[known] - self.means[place]) ** 2 / weights.sum()
                self.scales[place] = np.sqrt(variance) if variance > 1e-28 else np.inf

    def at(self, rows: Rows) -> Array:
        """[term, row], after a row of ones."""
        design = np.ones((len(self.terms) + 1, len(rows)))
        for own, term, mean, scale in zip(
            design[1:], self.terms, self.means, self.scales, strict=True
        ):
            own[:] = np.nan_to_num((term.at(rows) - mean) / scale).clip(-_MOST_SDS, _MOST_SDS)
        return design

    def scores(self, coefficients: Array, rows: Rows) -> Array:
        """[score, row], a few rows at a time."""
        parts = np.array_split(rows, 1 + len(rows) * len(self.terms) // _MOST_CELLS)
        return np.concatenate([coefficients @ self.at(part) for part in parts], axis=1)


def _outcomes(answer: Cases, rows: Rows) -> Array:
    """[state, row] of indicators, or one row of numbers."""
    if answer.numbers:
        return answer.numbers[answer.names[0]][None, rows]
    return np.asarray(np.arange(answer.sizes[0])[:, None] == answer.codes[0, rows], np.float64)


def _strongest(
    terms: list[_Term], answer: Cases, rows: Rows, weights: Array, most: int
) -> list[_Term]:
    """The terms that are most correlated with the target."""
    outcomes = _outcomes(answer, rows)
    pulls = (outcomes - np.average(outcomes, axis=1, weights=weights)[:, None]) * weights
    strengths = []
    for term in terms:
        values = _Design([term], rows, weights).at(rows)[1]
        strengths.append(np.square(pulls @ values).sum() / (weights @ values**2 or 1))
    return [terms[place] for place in np.argsort(strengths)[-most:]]


def _logistic(design: _Design, answer: Cases, rows: Rows, weights: Array, tested: Rows) -> Array:
    counts = _outcomes(answer, rows) * weights
    states = len(counts)
    # Of two states, scikit-learn penalises the one score between them.
    ridges = np.full(len(design.terms) + 1, 2.0 if states == 2 else 1.0)
    ridges[0] = _INTERCEPT_RIDGE
    start = level_start(counts, len(ridges))
    logit = Logit(design.at(rows), counts, ridge_penalty(states, ridges), start).converge(1e-6)
    return np.exp(log_softmax(design.scores(logit.coefficients, tested), axis=0)).T


def _linear(design: _Design, answer: Cases, rows: Rows, weights: Array, tested: Rows) -> Array:
    terms = design.at(rows)
    actual = _outcomes(answer, rows)
    ridges = np.append(0, np.ones(len(design.terms)))
    weighted = terms * weights
    coefficients = np.linalg.solve(weighted @ terms.T + np.diag(ridges), weighted @ actual.T).T
    squares = np.square(actual - coefficients @ terms)[0] @ weights
    sd = np.sqrt(squares / max(1, weights.sum() - len(terms)))
    mean = design.scores(coefficients, tested)[0]
    return np.column_stack([mean, np.full(len(mean), sd), mean - _Z_95 * sd, mean + _Z_95 * sd])


def regression(
    cases: Cases,
    frame: pd.DataFrame,
    target: str,
    dealt: Array,
    categories: Collection[str],
    watch: Watch,
) -> Baseline:
    """Predict each fold of `dealt`, which is as from `fold_weights`, from the other folds.

    `frame` has the raw values of `cases`, and `categories` names numbers that are mere codes. A
    long table is fitted on a sample of its rows, and a wide one on its strongest terms.
    """
    answer = cases.take_columns([target])
    others = cases.take_columns([name for name in cases.names if name != target])
    terms = _terms(others, frame, categories)
    kind, fit = ("linear", _linear) if answer.numbers else ("logistic", _logistic)
    scores = max(1, answer.sizes[0] - 1)
    most_terms = min(len(terms), _MOST_COEFFICIENTS // scores)
    if answer.sizes[0] > _MOST_COEFFICIENTS or most_terms < min(len(terms), _FEWEST_TERMS):
        return Baseline(None, f'"{target}" has too many states for a {kind} baseline.')
    size = (most_terms + 1) * scores
    most_rows = min(_MOST_CELLS // size, _MOST_WORK // size**2)
    random = np.random.default_rng(0)
    is_known = answer.codes[0] != BLANK
    limits = {}
    forecasts = []
    for fold, held in enumerate(dealt):
        watch.check()
        watch.report(fold / len(dealt), f"The {kind} baseline")
        weights = answer.row_weights() - held
        rows = random.permutation(np.flatnonzero((weights > 0) & is_known))
        chosen = terms
        if len(terms) > most_terms:
            screened = rows[: max(_FEWEST_ROWS_TO_SCREEN, 5 * _MOST_CELLS // len(terms))]
            chosen = _strongest(terms, answer, screened, weights[screened], most_terms)
            limits["terms"] = f"the {most_terms:,} strongest of {len(terms):,} terms"
        if len(rows) > most_rows:
            rows = rows[:most_rows]
            limits["rows"] = f"a sample of {most_rows:,} rows"
        design = _Design(chosen, rows, weights[rows])
        tested = np.flatnonzero((held > 0) & is_known)
        try:
            forecasts.append(fit(design, answer, rows, weights[rows], tested))
        except np.linalg.LinAlgError:
            return Baseline(None, f"The {kind} baseline could not be fitted to this table.")
    note = f"To save time, the {kind} baseline used {' and '.join(limits.values())}."
    return Baseline(np.concatenate(forecasts), note if limits else "")
