"""Multinomial logistic regression, under softmax nodes, thin tables and the structure score."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from bncore.model.distributions.softmax import log_softmax
from bncore.model.tables import Array, frozen

_NEWTON_STEPS = 60
_HALVINGS = 30
# In rows times terms times states squared.
_WORK_OF_A_CALL = 15_000
_MOST_STACKED = 1_000_000


@lru_cache(maxsize=64)
def contrasts(size: int) -> Array:
    """[contrast, state]: orthonormal cosines, from the smoothest to the roughest."""
    waves = np.outer(np.arange(1, size), np.arange(size) + 0.5)
    return frozen(math.sqrt(2 / size) * np.cos(math.pi * waves / size))


def main_effects(sizes: Sequence[int], states: Any, rows: int, most: int | None = None) -> Array:
    """[term, row] from `states` [parent, row]: 1, then up to `most` contrasts of each parent."""
    blocks = (contrasts(size)[:most, own] for size, own in zip(sizes, states, strict=True))
    return np.concatenate([np.ones((1, rows)), *blocks])


def ridge_penalty(states: int, ridges: Array) -> Array:
    """From [..., term]. It is on the scores' spread about their mean, so no state is special."""
    spread = np.eye(states - 1) - 1 / states
    return by_state_and_term(spread, ridges)


def by_state_and_term(between_states: Array, by_term: Array) -> Array:
    """The Kronecker product of a matrix over states and diagonal ones over terms."""
    *batch, terms = by_term.shape
    diagonal = by_term[..., None, :, None, None] * np.eye(terms)[:, None]
    size = len(between_states) * terms
    return np.asarray(between_states[:, None, :, None] * diagonal).reshape(*batch, size, size)


def information(design: Array, totals: Array, chances: Array) -> Array:
    """Fisher's, over the coefficients of each state but the first; `chances` lack that one too."""
    *batch, states, rows = chances.shape
    terms = design.shape[-2]
    # An array times its own transpose takes half the work of any other product.
    if states == 1:
        scaled = design * np.sqrt(totals * chances * (1 - chances))
        return np.asarray(scaled @ scaled.mT)
    weighted = design * np.sqrt(totals)
    spread = (chances[..., None, :] * weighted[..., None, :, :]).reshape(*batch, -1, rows)
    matrix: Array = -(spread @ spread.mT)
    blocks = np.einsum("...sasb->...sab", matrix.reshape(*batch, states, terms, states, terms))
    blocks += (spread @ weighted.mT).reshape(blocks.shape)
    return matrix


class Logit:
    """Fitted by Newton's method, under a Gaussian prior. The first state's scores stay 0.

    Any leading axes hold separate regressions. Small ones cost little more together than singly.
    """

    def __init__(self, design: Array, counts: Array, penalty: Array, start: Array) -> None:
        """`design` is [term, row], `counts` [state, row] and `start` [state, term].

        `penalty` is the prior's precision, over the terms of each state but the first.
        """
        self.design = design
        self.counts = counts
        self.totals = counts.sum(axis=-2, keepdims=True)
        self.penalty = penalty
        self._move_to(start - start[..., :1, :])

    @classmethod
    def near(cls, design: Array, counts: Array, penalty: Array) -> Logit:
        """Set out from a weighted least-squares fit to the counts' own logarithms."""
        padded = counts + 0.5 * counts.any(axis=-2, keepdims=True)
        totals = padded.sum(axis=-2, keepdims=True)
        chances = padded / np.maximum(totals, 1e-300)
        logs = np.log(np.maximum(padded, 1e-300))
        pulls = padded * (logs - (chances * logs).sum(axis=-2, keepdims=True))
        pulls += counts - chances * counts.sum(axis=-2, keepdims=True)
        slope = pulls[..., 1:, :] @ design.mT
        curvature = information(design, totals, chances[..., 1:, :]) + penalty
        free = np.linalg.solve(curvature, slope.reshape(*slope.shape[:-2], -1, 1))
        start = np.zeros((*curvature.shape[:-2], counts.shape[-2], design.shape[-2]))
        start[..., 1:, :] = free.reshape(start[..., 1:, :].shape)
        return cls(design, counts, penalty, start)

    def _move_to(self, coefficients: Array) -> None:
        self.coefficients = coefficients
        self.logs = log_softmax(coefficients @ self.design, axis=-2)
        self.log_likelihood = (self.counts * self.logs).sum(axis=(-2, -1))
        free = coefficients[..., 1:, :].reshape(*coefficients.shape[:-2], -1, 1)
        self._pull = self.penalty @ free
        self.height = self.log_likelihood - (free * self._pull).sum(axis=(-2, -1)) / 2
        """The log-likelihood less the penalty."""
        self._step: tuple[Array, Array] | None = None

    def step(self) -> tuple[Array, Array]:
        """Newton's step, and the gain that it promises. It sets `curvature`."""
        if self._step is None:
            chances = np.exp(self.logs[..., 1:, :])
            residuals = self.counts[..., 1:, :] - chances * self.totals
            slope = (residuals @ self.design.mT).reshape(self._pull.shape) - self._pull
            self.curvature = information(self.design, self.totals, chances) + self.penalty
            free = np.linalg.solve(self.curvature, slope)
            step = np.zeros(self.coefficients.shape)
            step[..., 1:, :] = free.reshape(step[..., 1:, :].shape)
            self._step = step, (free * slope).sum(axis=(-2, -1)) / 2
        return self._step

    def converge(self, close: float = 1e-9) -> Logit:
        for _ in range(_NEWTON_STEPS if self.counts.shape[-2] > 1 else 0):
            step, gain = self.step()
            start = self.coefficients
            height = self.height
            for _ in range(_HALVINGS):
                self._move_to(start + step)
                overshot = (self.height < height) & (gain >= close)
                if not overshot.any():
                    break
                step = np.where(overshot[..., None, None], step / 2, step)
            # The error after a step is about the square of the gain that it promised.
            if gain.max() < close**0.5:
                break
        return self


def level_start(counts: Array, terms: int) -> Array:
    """Coefficients that give every row the states' overall shares."""
    start = np.zeros((*counts.shape[:-1], terms))
    start[..., 0] = np.log(counts.sum(axis=-1) + 0.1)
    return start


def stacked(arrays: Sequence[Array], filling: float = 0) -> Array:
    """Arrays of unequal shapes along a new first axis. Empty rows and terms change no fit."""
    shape = np.max([array.shape for array in arrays], axis=0)
    stack = np.full((len(arrays), *shape), filling, dtype=np.float64)
    for place, array in zip(stack, arrays, strict=True):
        place[tuple(map(slice, array.shape))] = array
    return stack


def batches(shapes: Sequence[tuple[int, int, int]]) -> list[list[int]]:
    """The places of regressions worth stacking, from their numbers of states, terms and rows."""
    groups: list[list[int]] = []
    states = terms = rows = work = 0
    for place in sorted(range(len(shapes)), key=shapes.__getitem__):
        own_states, own_terms, own_rows = shapes[place]
        own_work = own_rows * own_terms * own_states**2
        terms = own_terms
        rows = max(rows, own_rows)
        work = work + own_work
        padded = (len(groups[-1]) + 1) * rows * terms * states**2 if groups else 0
        if own_states == states and padded < min(work + _WORK_OF_A_CALL, _MOST_STACKED):
            groups[-1].append(place)
        else:
            groups.append([place])
            states = own_states
            rows = own_rows
            work = own_work
    return groups
