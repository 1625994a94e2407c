"""A target regressed on blocks of terms, whose prior variances are learned too (MacKay 1992).

A discrete target has a multinomial logit, and a continuous one least squares. Either way the
posterior of the weights is taken as Gaussian, which gives the evidence for a model.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from bncore.data.encode.cases import Cases
from bncore.learning.additive.terms import Block, Kind
from bncore.learning.logit import Logit, level_start, ridge_penalty
from bncore.model.distributions import Additive, AdditiveGaussian, AdditiveLogit, Pair
from bncore.model.tables import Array

_ROUNDS = 7
_LEANING = 3
"""How many weights' worth of say the other blocks of its kind have in a block's variance."""
_INTERCEPT_VARIANCE = 100.0
_LEAST_VARIANCE = 1e-4
_MOST_VARIANCE = 25.0
_LEAST_NOISE = 1e-8
_CLOSE = 9.0
"""While variances still move, a step that promises under 3 nats is the last."""


class Regression:
    """On cases in which the target is filled in. A continuous one is standardised here."""

    def __init__(
        self,
        cases: Cases,
        target: str,
        blocks: Sequence[Block] = (),
        expected: Mapping[str, Array] | None = None,
    ) -> None:
        self.cases = cases
        self.target = target
        self.expected = expected or {}
        self.size = len(cases.states[cases.places[target]])
        self.row_weights = cases.row_weights()
        self.blank_variances = np.zeros(cases.rows)
        """How uncertain each row's score is, for the blanks in it."""
        self.noise = 1.0
        """A continuous target's variance about its score."""
        if self.size:
            is_state = cases.codes[cases.places[target]] == np.arange(self.size)[:, None]
            self.answers: Array = is_state * self.row_weights
            self.intercept = level_start(self.answers, 1)
        else:
            values = cases.numbers[target]
            self.centre = float(np.average(values, weights=self.row_weights))
            self.unit = math.sqrt(np.average((values - self.centre) ** 2, weights=self.row_weights))
            self.answers = (values - self.centre)[None] / self.unit
            self.intercept = np.zeros((1, 1))
        self.use(blocks)

    def use(self, blocks: Sequence[Block]) -> None:
        """Fit these blocks, setting out from any weights that they have."""
        self.blocks = [replace(block) for block in blocks]
        ends = np.cumsum([1, *(block.size for block in blocks)]).tolist()
        self.spans = list(map(slice, ends, ends[1:], strict=False))
        self.design = np.ones((ends[-1], self.cases.rows))
        for block, span in zip(self.blocks, self.spans, strict=True):
            self.design[span] = block.design(self.cases, self.expected)
            if not block.weights.size:
                block.weights = np.zeros((len(self.intercept), block.size))
        self.solve()

    @property
    def weights(self) -> Array:
        """[score, term]."""
        return np.hstack([self.intercept, *(block.weights for block in self.blocks)])

    def solve(self, close: float = _CLOSE) -> None:
        """Find the most probable weights, for the present variances.

        It sets `curvature` and `penalty`, over the terms of each score that is free; `height`; and
        for each score and row, the slope and the curvature of the likelihood.
        """
        variances = np.full(len(self.design), _INTERCEPT_VARIANCE)
        for block, span in zip(self.blocks, self.spans, strict=True):
            variances[span] = block.variance
        weights = (self._logit if self.size else self._least_squares)(1 / variances, close)
        self.intercept = weights[:, :1]
        for block, span in zip(self.blocks, self.spans, strict=True):
            block.weights = weights[:, span]

    def _logit(self, precisions: Array, close: float) -> Array:
        # Doubled, so that a variance is that of the log odds between two states.
        self.penalty = ridge_penalty(self.size, 2 * precisions)
        design = self.design
        if self.blank_variances.any():
            # Averaging a logistic curve over an uncertain score flattens it by about this much.
            design = design / np.sqrt(1 + math.pi / 8 * self.blank_variances)
        logit = Logit(design, self.answers, self.penalty, self.weights).converge(close)
        chances = np.exp(logit.logs)
        self.curvature = logit.curvature
        self.height = float(logit.height)
        self.log_likelihood = float(logit.log_likelihood)
        self.residuals = self.answers - chances * self.row_weights
        self.row_curvatures = chances * (1 - chances) * self.row_weights
        return logit.coefficients

    def _least_squares(self, precisions: Array, _: float) -> Array:
        self.penalty = np.diag(precisions)
        variances = self.noise + self.blank_variances
        self.row_curvatures = (self.row_weights / variances)[None]
        scaled = self.design * np.sqrt(self.row_curvatures)
        self.curvature = scaled @ scaled.T + self.penalty
        weights = np.linalg.solve(
            self.curvature, self.design @ (self.answers * self.row_curvatures).T
        ).T
        gaps = self.answers - weights @ self.design
        self.residuals = gaps * self.row_curvatures
        misfit = (gaps * self.residuals).sum() + self.row_weights @ np.log(variances)
        self.log_likelihood = -float(misfit) / 2
        self.height = self.log_likelihood - float(precisions @ weights[0] ** 2) / 2
        return np.asarray(weights)

    @property
    def free_weights(self) -> Array:
        """In the order of `curvature`. The first state's scores are fixed at 0."""
        return self.weights[1 if self.size else 0 :].ravel()

    @property
    def evidence(self) -> float:
        """ln P(the target's column | the others), by Laplace's method."""
        volumes = (np.linalg.slogdet(each).logabsdet for each in (self.penalty, self.curvature))
        return self.height + float(next(volumes) - next(volumes)) / 2

    def tune(self, rounds: int = _ROUNDS, only: Kind | None = None) -> None:
        """Move each variance to what its weights suggest. Blocks of a kind lean on one another."""
        for _ in range(rounds):
            terms = len(self.design)
            undetermined = (np.linalg.inv(self.curvature) * self.penalty).sum(axis=1)
            freedoms = (1 - undetermined).reshape(-1, terms).sum(axis=0)
            free = self.free_weights
            penalties = (free * (self.penalty @ free)).reshape(-1, terms).sum(axis=0)
            if not (self.size or only):
                self._tune_noise(float(freedoms.sum()))
            for kind in [only] if only else get_args(Kind):
                own = [
                    pair
                    for pair in zip(self.blocks, self.spans, strict=True)
                    if pair[0].kind == kind
                ]
                squares = np.array([b.variance * penalties[span].sum() for b, span in own])
                counts = np.array([freedoms[span].sum() for _, span in own])
                usual = (squares.sum() + 0.1 * self.noise) / (counts.sum() + 1)
                variances = (squares + _LEANING * usual) / (counts + _LEANING)
                for (block, _), variance in zip(own, variances.tolist(), strict=True):
                    block.variance = min(
                        max(variance, _LEAST_VARIANCE * self.noise), _MOST_VARIANCE
                    )
            self.solve()

    def _tune_noise(self, freedom: float) -> None:
        """A step towards the most likely noise, in which rows with blanks have less say."""
        variances = self.noise + self.blank_variances
        squares = (self.answers - self.weights @ self.design)[0] ** 2
        total = float(self.row_weights.sum())
        seen = self.row_weights @ (squares / variances**2)
        foreseen = self.row_weights @ (1 / variances) * max(1 - freedom / total, 1 / (total + 1))
        self.noise = max(self.noise * float(seen / foreseen), _LEAST_NOISE)

    def distribution(self, parents: Sequence[str]) -> Additive:
        """The fitted node, in the target's own unit."""
        sizes = tuple(len(self.cases.states[self.cases.places[name]]) for name in parents)
        unit = 1.0 if self.size else self.unit
        intercept = self.intercept[:, 0] * unit
        effects = [np.zeros((size or 1, len(intercept))) for size in sizes]
        pairs = []
        for block in self.blocks:
            own = block.effects * unit
            first, *others = map(parents.index, block.columns)
            if others:
                pairs.append(Pair(first, others[0], own))
            else:
                effects[first] += own
                intercept = intercept - block.bases[0].centre * own[0]
        if self.size:
            return AdditiveLogit(sizes, intercept, tuple(effects), tuple(pairs))
        sd = unit * math.sqrt(self.noise)
        return AdditiveGaussian(sizes, intercept + self.centre, tuple(effects), tuple(pairs), sd)
