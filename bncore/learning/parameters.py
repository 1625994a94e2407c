"""Fitting a network's tables to data, with or without blanks and hidden nodes."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bncore.data.cases import BLANK, Cases
from bncore.data.matching import match
from bncore.errors import BncoreError, counted, quoted
from bncore.graph.dag import ancestral_set
from bncore.inference.subnetworks import structure_of
from bncore.learning import likelihood
from bncore.learning.counts import Counter
from bncore.learning.likelihood import Ascent, Expectations, Tables
from bncore.model.network import Network
from bncore.model.tables import Array, normalised
from bncore.watch import Watch

METHODS = {"em": "EM", "gradient": "Gradient ascent"}
_HIDDEN_NODE_STARTS = 8
_NO_DATA = 1e-9


@dataclass(frozen=True, eq=False)
class Fitted:
    network: Network
    log_likelihood: float
    counts: dict[str, Array]
    """The rows behind each cell of each table; with blanks, their expected number."""
    priors: dict[str, Array]
    """The imaginary counts that were added."""
    traces: list[list[float]] = field(default_factory=list)
    """With blanks: for each start, the log-likelihood at each iteration."""
    converged: bool = True
    notes: list[str] = field(default_factory=list)

    @property
    def iterations(self) -> int:
        return sum(len(trace) - 1 for trace in self.traces)

    def no_data(self, node: str) -> np.ndarray:
        """For each parent combination, whether no row has it."""
        self.network.node(node)
        return np.asarray(self.counts[node].sum(axis=-1) < _NO_DATA)

    def intervals(self, node: str, level: float = 0.95) -> tuple[Array, Array]:
        """Equal-tailed credible intervals for each cell, from the Dirichlet posterior.

        With no prior they use the default one. With blanks they treat expected counts as seen,
        and so are too narrow.
        """
        from scipy.special import betaincinv

        states = len(self.network.states(node))
        prior = self.priors[node] if self.priors[node].any() else 1 / states
        mass = self.counts[node] + prior
        rest = mass.sum(axis=-1, keepdims=True) - mass
        low, high = (
            np.where(mass * rest > 0, betaincinv(mass, rest, tail), mass > 0)
            for tail in ((1 - level) / 2, (1 + level) / 2)
        )
        return low, high


def fit(
    net: Network,
    table: pd.DataFrame,
    prior: float | None = None,
    *,
    network_weight: float = 0,
    weights: str | None = None,
    method: str = "em",
    restarts: int | None = None,
    max_iterations: int = 2000,
    seed: int = 0,
    watch: Watch | None = None,
) -> Fitted:
    """Fit the tables of a network, keeping its graph. A node with no column is hidden.

    `prior` is the imaginary count added to every cell; 0 gives maximum likelihood. By default
    each row of a table gets one imaginary case, spread evenly. `network_weight` adds that many
    imaginary cases to each row, spread as the network has them now. Rows with no data keep their
    numbers, unless a `prior` above 0 is given.
    """
    matched = match(net, table, weights)
    if matched.strangers:
        more = len(matched.strangers) - 1
        others = f" So it is in {counted(more, 'more row')}." if more else ""
        first = matched.strangers[min(matched.strangers)]
        raise BncoreError(f"{first}{others} Add or rename the state, or correct the table.")
    options = (prior, network_weight, method, restarts, max_iterations, seed, watch)
    return fit_cases(net, matched.cases, *options)


def fit_cases(
    net: Network,
    cases: Cases,
    prior: float | None = None,
    network_weight: float = 0,
    method: str = "em",
    restarts: int | None = None,
    max_iterations: int = 2000,
    seed: int = 0,
    watch: Watch | None = None,
) -> Fitted:
    """As `fit`, for cases with a column for each node."""
    if not (0 <= (prior or 0) < math.inf and 0 <= network_weight < math.inf):
        raise BncoreError("The prior and the network's weight must be numbers, zero or more.")
    if method not in METHODS:
        raise BncoreError(f'There is no method "{method}". Choose from {quoted(METHODS)}.')
    if (restarts is not None and restarts < 1) or max_iterations < 1 or seed < 0:
        raise BncoreError("Restarts and iterations must be at least 1, and the seed zero or more.")
    seen = [
        name
        for name, codes in zip(cases.names, cases.codes, strict=True)
        if codes.max(initial=BLANK) != BLANK
    ]
    if not seen:
        raise BncoreError("The table has no filled cell for any node of the network.")
    # The data say nothing about a hidden node with nothing observed below it.
    informed = ancestral_set({name: net.parents(name) for name in net.nodes}, seen)
    names = sorted(informed)
    part = net if names == net.nodes else Network(map(net.node, names))
    cases, structure, current = (
        cases.take_columns(names),
        structure_of(part),
        list(map(net.cpt, names)),
    )
    spread = [
        (0 if network_weight else 1 / t.shape[-1]) if prior is None else prior for t in current
    ]
    priors = [each + network_weight * table for each, table in zip(spread, current, strict=True)]

    def update(counts: Tables) -> Tables:
        fitted = [normalised(c + p) for c, p in zip(counts, priors, strict=True)]
        if prior:
            return fitted
        has_data = (c.sum(axis=-1, keepdims=True) >= _NO_DATA for c in counts)
        return list(map(np.where, has_data, fitted, current))

    expect = Expectations(structure, cases)
    hidden, notes = sorted(informed - set(seen)), []
    ascents: list[Ascent] = []
    if expect.batch is None:
        tables = update(expect.certain)
        best = Ascent(tables, expect.certain, [expect(tables)[1]], converged=True)
    else:
        count = restarts or (_HIDDEN_NODE_STARTS if hidden else 1)
        watch = watch or Watch()
        starts = _Starts(part, cases, hidden, seed)
        for number in range(count):
            stage = watch.part(number / count, (number + 1) / count)
            if method == "em":
                ascent = likelihood.expectation_maximisation(
                    expect, update, starts[number], max_iterations, stage
                )
            else:
                ascent = likelihood.gradient_ascent(
                    expect, priors, starts[number], max_iterations, stage
                )
                ascent.tables = update(ascent.counts)
                ascent.counts, ascent.trace[-1] = expect(ascent.tables)
            ascents.append(ascent)
            if watch.stopped:
                break
        # A later start must be clearly better, so that hidden states keep the user's meanings.
        heights = [a.trace[-1] + likelihood.weighted_logs(priors, a.tables) for a in ascents]
        best = next(
            a for a, h in zip(ascents, heights, strict=True) if h >= max(heights) - 1e-6 * abs(h)
        )
    if hidden:
        notes.append(
            f"Hidden, with no column in the table: {quoted(hidden)}. Their states can swap "
            "meanings."
        )
    if unreached := [name for name in net.nodes if name not in informed]:
        notes.append(f"The data say nothing about {quoted(unreached)}, whose tables are unchanged.")
    if not best.converged:
        notes.append(
            f"The tables had not settled after {counted(len(best.trace) - 1, 'iteration')}."
        )

    tables_by_name = dict(zip(names, best.tables, strict=True))
    nodes = (replace(net.node(n), table=tables_by_name.get(n, net.cpt(n))) for n in net.nodes)
    nothing = {name: np.zeros(net.cpt(name).shape) for name in unreached}
    return Fitted(
        net.with_nodes(nodes),
        best.trace[-1],
        dict(zip(names, best.counts, strict=True)) | nothing,
        dict(zip(names, priors, strict=True)) | nothing,
        [ascent.trace for ascent in ascents],
        best.converged,
        notes,
    )


class _Starts:
    """Where to climb from: first what the data and the network show, then random tables."""

    def __init__(self, net: Network, cases: Cases, hidden: list[str], seed: int) -> None:
        self.net, self.cases, self.hidden = net, cases, set(hidden)
        self.random = np.random.default_rng(seed)

    def __getitem__(self, number: int) -> Tables:
        net, counter = self.net, Counter(self.cases)
        tables = []
        for name, family in zip(net.nodes, structure_of(net).families, strict=True):
            noise = normalised(self.random.exponential(size=net.cpt(name).shape))
            if not self.hidden.isdisjoint([name, *net.parents(name)]):
                # The noise breaks the symmetry between hidden states, in which EM would stay.
                tables.append(noise if number else 0.95 * net.cpt(name) + 0.05 * noise)
            elif number and not self.hidden:
                tables.append(noise)
            else:
                tables.append(normalised(counter.table(family) + 0.5))
        return tables
