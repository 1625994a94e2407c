"""One node's belief in each row of a table."""

import math

import numpy as np

from bncore.graph.dag import ancestral_set
from bncore.inference.compiled import Compiled
from bncore.inference.gaussian.posterior import blocks
from bncore.inference.gaussian.sampling import needs_sampling, observed_part, row_draws
from bncore.inference.gaussian.stand_ins import open_combinations, with_stand_ins
from bncore.inference.mixture import Mixture
from bncore.model.tables import Array
from bncore.watch import Watch

_FEWEST_COPIES = 200
_MOST_COPIES = 4000
_DRAWS = 4_000_000
_TAILS = np.array([0.025, 0.975])


def _sampled(values: Array, shares: Array, size: int) -> tuple[Array, Array]:
    """From weighted draws [row, copy]: the forecast, and its largest standard error."""
    indicators = values[:, None] == np.arange(size)[:, None] if size else values[:, None]
    means = (indicators * shares[:, None]).sum(axis=2)
    squares = (indicators - means[..., None]) ** 2
    errors = np.sqrt((squares * shares[:, None] ** 2).sum(axis=2).max(axis=1))
    if size:
        return means, np.maximum(errors, (shares**2).sum(axis=1))
    order = values.argsort(axis=1)
    below = np.take_along_axis(shares, order, 1).cumsum(axis=1)
    places = np.take_along_axis(order, (below[:, None] < _TAILS[:, None]).sum(axis=2), 1)
    sds = np.sqrt((squares[:, 0] * shares).sum(axis=1))
    return np.column_stack([means, sds, np.take_along_axis(values, places, 1)]), errors


def mixed_forecast(
    compiled: Compiled, known: Array, target: int, watch: Watch
) -> tuple[Array, Array | None]:
    """The parts of a `Forecast`."""
    known[target] = np.nan
    size = compiled.families[target].size
    count = known.shape[1]
    result = np.full((count, size or 4), np.nan)
    errors = np.zeros(count)
    done = 0
    members = observed_part(compiled, known) | ancestral_set(compiled.parents, [target])
    inexact = needs_sampling(compiled, known, members)
    wide = members.intersection(compiled.wide)
    for node in wide:
        inexact |= open_combinations(compiled, node, known) > _FEWEST_COPIES

    def report(rows: int) -> None:
        nonlocal done
        watch.check()
        done += rows
        watch.report(done / count, "Scoring rows")

    places = np.flatnonzero(~inexact)
    for rows, posterior in blocks(compiled, known[:, places], members):
        possible = posterior.log_rows > -math.inf
        if size:
            found = posterior.chances(target)[possible]
        else:
            own = Mixture(*(part[possible] for part in posterior.mixture(target)))
            found = np.column_stack([own.mean, np.sqrt(own.variance), *own.interval(0.95)])
        answered = rows[possible]
        result[places[answered]] = found
        report(len(rows))
    places = np.flatnonzero(inexact)
    if not len(places):
        return result, None
    copies = min(max(_DRAWS // len(places), _FEWEST_COPIES), _MOST_COPIES)
    random = np.random.default_rng(0)
    simpler = with_stand_ins(compiled, wide)
    for rows, cases, shares, _ in row_draws(simpler, known[:, places], members, copies, random):
        result[places[rows]], errors[places[rows]] = _sampled(
            cases[target].reshape(shares.shape), shares, size
        )
        report(len(rows))
    return result, errors
