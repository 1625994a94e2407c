"""The default prior: each row of a table is drawn towards what the other rows suggest.

A row's estimate is (counts + α·m + β/states) / (cases + α + β), where m comes from a logit in which
the parents' effects add up, under a ridge. Each choice of α, β and ridge is judged by how well it
predicts each case from the others, and the tables are averaged by that. So a table keeps an
interaction where the data show one, and converges to the counts.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bncore.inference.kernel.algebra import Indices
from bncore.learning import logit
from bncore.learning.logit import Logit
from bncore.model.distributions.softmax import log_softmax
from bncore.model.tables import Array, normalised

NO_DATA = 1e-9
INTERCEPT_RIDGE = 0.1
_RIDGES = np.array([4, 1, 0.25])
_ALPHAS = np.append(0, 4.0 ** np.arange(-1, 6)).repeat(4)
_BETAS = np.tile(4.0 ** np.arange(-2, 2), 8) / np.maximum(_ALPHAS, 1)
"""Smaller where the logit is trusted, or many rows would make a rare state look common."""
_HEAD_STARTS = 2.0 * ((_ALPHAS == 0) & (_BETAS == 1))
"""In nats. A few cases should not outvote one imaginary case a row, which suits sharp tables."""
_PLENTY_PER_CELL = 15
_MOST_COEFFICIENTS = 300
_MOST_STATES = 32
_CELLS_AT_A_TIME = 4_000_000


class Prior(NamedTuple):
    """Of one table."""

    counts: Array
    """The imaginary cases in each cell."""
    strength: float
    """How many cases a row with no data is worth."""
    ridge: float = 0
    """That of the logit which the rows share; 0 if they share none."""


def weak_prior(shape: Sequence[int]) -> Prior:
    """One imaginary case in each row."""
    return Prior(np.full(shape, 1 / shape[-1]), 1)


def _most_contrasts(shape: Sequence[int]) -> int:
    """For each parent. A large table keeps only the smoothest, which suit ordered states."""
    *sizes, states = shape
    most = max(sizes) - 1 if states <= _MOST_STATES else 0
    while most and (states - 1) * (1 + sum(min(s - 1, most) for s in sizes)) > _MOST_COEFFICIENTS:
        most -= 1
    return most


def design_of(shape: Sequence[int], rows: Indices) -> Array:
    """[term, row], for some rows of a table."""
    sizes = shape[:-1]
    return logit.main_effects(
        sizes, np.unravel_index(rows, sizes), len(rows), _most_contrasts(shape)
    )


def ridges_by_term(ridge: Array | float, terms: int) -> Array:
    ridges = np.multiply.outer(ridge, np.ones(terms))
    ridges[..., 0] = INTERCEPT_RIDGE
    return np.asarray(ridges)


class _Table(NamedTuple):
    shape: tuple[int, ...]
    occupied: Indices
    counts: Array
    """[state, occupied row]."""
    design: Array


def _thin_table(counts: Array) -> _Table | None:
    states = counts.shape[-1]
    rows = counts.reshape(-1, states)
    cases = rows.sum(axis=1)
    occupied = np.flatnonzero(cases >= NO_DATA)
    if min(rows.shape) == 1 or not len(occupied) or cases.min() >= _PLENTY_PER_CELL * states:
        return None
    return _Table(counts.shape, occupied, rows[occupied].T, design_of(counts.shape, occupied))


def learned_priors(tables: Sequence[Array]) -> list[Prior]:
    """For tables of counts. One with no parents, or plenty of cases in each row, needs no logit."""
    thin = {n: table for n, counts in enumerate(tables) if (table := _thin_table(counts))}
    numbers = list(thin)
    priors: dict[int, Prior] = {}
    for batch in logit.batches(
        [(len(t.counts), len(t.design), len(t.occupied)) for t in thin.values()]
    ):
        own = [numbers[place] for place in batch]
        priors |= dict(zip(own, _priors_of([thin[number] for number in own]), strict=True))
    return [priors.get(number) or weak_prior(counts.shape) for number, counts in enumerate(tables)]


def _priors_of(tables: list[_Table]) -> list[Prior]:
    counts = logit.stacked([table.counts for table in tables])
    design = logit.stacked([table.design for table in tables])
    coefficients, left_out = _regressions(design, counts)
    weights = _weights(counts, left_out)

    # The average of the tables is that of one prior: these are its counts, by where they go.
    cases = np.pad(counts.sum(axis=1), ((0, 0), (0, 1)))
    shares = 1 / (cases[:, None] + (_ALPHAS + _BETAS)[:, None])
    whole = weights.sum(axis=1, keepdims=True)
    amounts = np.concatenate([weights * _ALPHAS, whole * _BETAS], axis=1) @ shares
    amounts /= whole @ shares
    strengths = 1 / (whole[:, 0] @ (1 / (_ALPHAS + _BETAS + 1))) - 1
    ridges = np.exp(weights.sum(axis=2) @ np.log(_RIDGES))
    return [
        Prior(_imaginary_counts(table, own, amount), float(strength), float(ridge))
        for table, own, amount, strength, ridge in zip(
            tables, coefficients, amounts, strengths, ridges, strict=True
        )
    ]


def _regressions(design: Array, counts: Array) -> tuple[Array, Array]:
    """By table and ridge: the coefficients; and each cell's chance with one case left out."""
    states = counts.shape[1]
    terms = design.shape[1]
    counts = counts[:, None].repeat(len(_RIDGES), axis=1)
    start = logit.level_start(counts, terms)
    if terms == 1:
        overall = counts.sum(axis=-1, keepdims=True) + 0.1
        taken = np.minimum(counts, 1)
        return start, (overall - taken) / (overall.sum(axis=-2, keepdims=True) - taken)
    penalty = logit.ridge_penalty(states, ridges_by_term(_RIDGES, terms))
    fit = Logit(design[:, None], counts, penalty, start).converge(1e-3)
    covariance = np.asarray(np.linalg.inv(fit.curvature), np.float64)
    step = max(1, _CELLS_AT_A_TIME // (counts[..., 0].size * states * terms))
    parts = [
        _left_out(fit, covariance, slice(first, first + step))
        for first in range(0, counts.shape[-1], step)
    ]
    return fit.coefficients, np.concatenate(parts, axis=-1)


def _left_out(fit: Logit, covariance: Array, rows: slice) -> Array:
    """One Newton step from the whole fit stands in for fitting again without the case."""
    design = fit.design[..., rows]
    logs = fit.logs[..., rows].mT
    *batch, count, states = logs.shape
    free = states - 1
    terms = design.shape[-2]
    half = (covariance.reshape(*batch, -1, terms) @ design).reshape(
        *batch, free, terms, free, count
    )
    # [table, ridge, row, state, state] from here on.
    spread = np.einsum("bgsauj,baj->bgjsu", half, design[:, 0])
    chances = np.exp(logs[..., 1:, None])
    leverage = chances * (spread - chances.mT @ spread)
    surprises = np.eye(states)[1:] - chances
    shifts = spread @ np.linalg.solve(np.eye(free) - leverage, surprises)
    scores = logs[..., None].repeat(states, axis=-1)
    scores[..., 1:, :] -= shifts * np.minimum(fit.counts[..., rows], 1).mT[..., None, :]
    return np.exp(log_softmax(scores, axis=-2).diagonal(0, -2, -1)).mT


def _weights(counts: Array, left_out: Array) -> Array:
    """[table, ridge, α and β]: in proportion to the chance of each case given the others."""
    tables, states, rows = np.nonzero(counts >= NO_DATA)
    cells = counts[tables, states, rows]
    # A cell with a fraction of a case, from blanks or weights, leaves all of that out.
    taken = np.minimum(cells, 1)
    others = counts.sum(axis=1)[tables, rows] - taken
    suggested = left_out[tables, :, states, rows].T
    firsts = np.flatnonzero(np.diff(tables, prepend=-1))
    heights = np.empty((len(counts), len(_RIDGES), len(_ALPHAS)))
    step = max(1, _CELLS_AT_A_TIME // suggested.size)
    for first in range(0, len(_ALPHAS), step):
        part = slice(first, first + step)
        alphas = _ALPHAS[part, None]
        betas = _BETAS[part, None]
        above = alphas * suggested[:, None] + (cells - taken + betas / counts.shape[1])
        logs = cells * np.log(above / (others + alphas + betas))
        heights[..., part] = np.add.reduceat(logs, firsts, axis=-1).transpose(2, 0, 1)
    flat = (heights + _HEAD_STARTS).reshape(len(counts), -1)
    return normalised(np.exp(flat - flat.max(axis=1, keepdims=True))).reshape(heights.shape)


def _imaginary_counts(table: _Table, coefficients: Array, amounts: Array) -> Array:
    """`amounts` has a line per ridge and one for the even spread; an empty row's come last."""
    *sizes, states = table.shape
    rows = math.prod(sizes)
    places = np.full(rows, -1)
    places[table.occupied] = np.arange(len(table.occupied))
    coefficients = coefficients[..., : len(table.design)]
    counts = np.empty((rows, states))
    step = max(1, _CELLS_AT_A_TIME // (len(table.design) + len(_RIDGES) * states))
    for first in range(0, rows, step):
        part = np.arange(first, min(first + step, rows))
        is_whole = len(part) == len(table.occupied) == rows
        design = table.design if is_whole else design_of(table.shape, part)
        suggested = np.exp(log_softmax(coefficients @ design, axis=1))
        own = amounts[:, places[part]]
        counts[part] = ((own[:-1, None] * suggested).sum(axis=0) + own[-1] / states).T
    return counts.reshape(table.shape)
