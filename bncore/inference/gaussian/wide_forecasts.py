"""The forecast of a wide node with no children, for each row of a table.

Given all its parents it is a formula. So a row's blank parents are filled in, in every way if there
are few and otherwise at random, and the formula is averaged over those cases.
"""

import math
from collections.abc import Iterator

import numpy as np

from bncore.inference.compiled import Compiled
from bncore.inference.gaussian.posterior import blocks
from bncore.inference.gaussian.sampling import needs_sampling, observed_part, row_draws
from bncore.inference.gaussian.stand_ins import open_combinations
from bncore.inference.kernel.algebra import Indices
from bncore.inference.mixture import Mixture
from bncore.model.distributions import AdditiveGaussian, AdditiveLogit
from bncore.model.tables import Array
from bncore.watch import Watch

_FEWEST_COPIES = 200
_MOST_COPIES = 10_000
_CASES = 500_000
"""Shared among the rows with blanks. A row with no more combinations than its share is exact."""
_BLOCK_CELLS = 4_000_000


def _combinations(compiled: Compiled, known: Array, target: int, width: int) -> Array:
    """[variable, row, case]. A row with fewer combinations than `width` goes through them again."""
    cases = np.repeat(known[..., None], width, axis=2)
    counters = np.tile(np.arange(width), (known.shape[1], 1))
    for parent in compiled.families[target].switches:
        blank = np.flatnonzero(np.isnan(known[parent]))
        counters[blank], cases[parent, blank] = np.divmod(counters[blank], compiled.sizes[parent])
    return cases


def _enumerated(
    compiled: Compiled, known: Array, target: int, counts: Array
) -> Iterator[tuple[Indices, Array, Array]]:
    """For blocks of the possible rows: which, their cases, and the cases' shares [row, case]."""
    widths = 2 ** np.ceil(np.log2(counts)).astype(np.intp)
    for width in np.unique(widths).tolist():
        alike = np.flatnonzero(widths == width)
        for rows in np.array_split(alike, len(alike) * width * len(known) // _BLOCK_CELLS + 1):
            cases = _combinations(compiled, known[:, rows], target, width)
            is_new = np.arange(width) < counts[rows, None]
            distinct = cases[:, is_new]
            found = np.empty(distinct.shape[1])
            for places, posterior in blocks(compiled, distinct, observed_part(compiled, distinct)):
                found[places] = posterior.log_rows
            logs = np.full(is_new.shape, -math.inf)
            logs[is_new] = found
            possible = logs.max(axis=1) > -math.inf
            weights = np.exp(logs[possible] - logs[possible].max(axis=1, keepdims=True))
            shares = weights / weights.sum(axis=1, keepdims=True)
            yield rows[possible], cases[:, possible].reshape(len(known), -1), shares


def _averaged(compiled: Compiled, target: int, cases: Array, shares: Array) -> tuple[Array, Array]:
    """The forecast, and its largest standard error if the cases were drawn at random."""
    family = compiled.families[target]
    distribution = family.distribution
    given = family.given(cases, shares.size)
    if isinstance(distribution, AdditiveGaussian):
        values = distribution.scores(given).reshape(1, *shares.shape)
        mixture = Mixture(shares, values[0], np.full(shares.shape, distribution.sd))
        found = np.column_stack([mixture.mean, np.sqrt(mixture.variance), *mixture.interval(0.95)])
    else:
        assert isinstance(distribution, AdditiveLogit)
        values = np.exp(distribution.log_probabilities(given)).reshape(family.size, *shares.shape)
        found = (values * shares).sum(axis=2).T
    misses = (values - found.T[: len(values), :, None]) * shares
    return found, np.sqrt((misses**2).sum(axis=2).max(axis=0))


def wide_forecast(
    compiled: Compiled, known: Array, target: int, watch: Watch
) -> tuple[Array, Array | None]:
    """The parts of a `Forecast`."""
    known[target] = np.nan
    family = compiled.families[target]
    count = known.shape[1]
    result = np.full((count, family.size or 4), np.nan)
    errors = np.zeros(count)
    counts = open_combinations(compiled, target, known)
    inexact = needs_sampling(compiled, known, compiled.parents.keys() - {target})
    inexact |= np.isnan(known[family.inputs,]).any(axis=0)
    with_blanks = max(1, int(np.count_nonzero(inexact | (counts > 1))))
    copies = min(max(_CASES // with_blanks, _FEWEST_COPIES), _MOST_COPIES)
    inexact |= counts > copies
    done = 0

    def report(rows: Indices) -> None:
        nonlocal done
        watch.check()
        done += len(rows)
        watch.report(done / count, "Scoring rows")

    places = np.flatnonzero(~inexact)
    for rows, cases, shares in _enumerated(compiled, known[:, places], target, counts[places]):
        result[places[rows]] = _averaged(compiled, target, cases, shares)[0]
        report(rows)
    places = np.flatnonzero(inexact)
    if not len(places):
        return result, None
    random = np.random.default_rng(0)
    wanted = compiled.parents.keys() - {target}
    for rows, cases, shares, _ in row_draws(compiled, known[:, places], wanted, copies, random):
        result[places[rows]], errors[places[rows]] = _averaged(compiled, target, cases, shares)
        report(rows)
    return result, errors
