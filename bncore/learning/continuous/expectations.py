"""What each table is fitted from, with any blanks filled in by their posterior."""

import math

import numpy as np

from bncore.inference.compiled import Columns, Compiled
from bncore.inference.gaussian.gaussians import Gaussians
from bncore.inference.gaussian.posterior import blocks
from bncore.inference.gaussian.sampling import needs_sampling, row_draws
from bncore.inference.kernel.algebra import Indices
from bncore.inference.sampling.forward import fill
from bncore.learning.continuous.regression import moments
from bncore.model.tables import Array, tally

_FEWEST_COPIES = 10
_MOST_COPIES = 200
_DRAWS = 50_000


class Statistics:
    """Of one node. `sums` are its counts or its moments; a softmax also keeps its weighted rows."""

    def __init__(self, compiled: Compiled, node: int) -> None:
        self.compiled = compiled
        self.node = node
        self.family = compiled.families[node]
        terms = len(self.family.inputs) + 2
        own = (self.family.size,) if self.family.size else (terms, terms)
        self.sums = np.zeros((len(self.family.dense.rows), *own))
        self.rows: list[Array] = []
        """[column, row]: the row of the table, the state, the weight, then 1 and the inputs."""

    @property
    def counts(self) -> Array:
        return self.sums if self.family.size else self.sums[:, 0, :1]

    def add(self, cases: Columns, weights: Array, solved: Gaussians | None = None) -> None:
        """`solved` gives the posterior of the continuous values that `cases` lack."""
        labels = self.compiled.row_numbers(self.node, cases)
        family = self.family
        if family.size:
            cells = labels * family.size + cases[self.node].astype(np.intp)
            self.sums += tally(cells, weights, self.sums.size).reshape(self.sums.shape)
            if family.inputs:
                inputs = (cases[parent] for parent in family.inputs)
                rows = np.array([labels, cases[self.node], weights, np.ones(len(labels)), *inputs])
                self.rows.append(rows[:, weights > 0])
            return
        nodes = (*family.inputs, self.node)
        columns = [solved.means(node) if solved else cases[node] for node in nodes]
        self.sums += moments(labels, len(self.sums), columns, weights)
        if solved and solved.root.size:
            roots = np.stack([solved.roots(node) for node in nodes], axis=1)
            of_kind = np.empty(len(roots), dtype=np.intp)
            of_kind[solved.kind] = labels
            covariances = tally(solved.kind, weights, len(roots))[:, None, None] * (
                roots @ roots.swapaxes(1, 2)
            )
            self.add_spread(of_kind, covariances)

    def add_seen(self, cases: Array, weights: Array) -> None:
        """Those of the cases that have no blank in the family."""
        family = [*self.family.switches, *self.family.inputs, self.node]
        is_seen = ~np.isnan(cases[family]).any(axis=0)
        rows = slice(None) if is_seen.all() else is_seen
        self.add(cases[:, rows], weights[rows])

    def add_spread(self, labels: Indices, covariances: Array) -> None:
        """The uncertainty about values whose means were added."""
        np.add.at(self.sums[:, 1:, 1:], labels, covariances)


def of_complete_rows(compiled: Compiled, known: Array, weights: Array) -> list[Statistics]:
    found = [Statistics(compiled, node) for node in compiled.parents]
    for each in found:
        each.add(known, weights)
    return found


def expectations(
    compiled: Compiled, known: Array, weights: Array
) -> tuple[list[Statistics], float]:
    """With the log-likelihood. Rows in which a softmax lacks an input are sampled, always alike."""
    whole = ~np.isnan(known).any(axis=0)
    everything = range(len(known))
    complete = known if whole.all() else known[:, whole]
    found = of_complete_rows(compiled, complete, weights[whole])
    random = np.random.default_rng(0)
    log_rows = np.full(len(weights), -math.inf)
    log_rows[whole] = fill(compiled, complete, everything, random).logs
    inexact = needs_sampling(compiled, known, everything)

    places = np.flatnonzero(~whole & ~inexact)
    for rows, posterior in blocks(compiled, known[:, places], everything):
        log_rows[places[rows]] = posterior.log_rows
        for number, group in enumerate(posterior.groups):
            shares = (posterior.shares[number] * weights[places[rows], None]).ravel()
            for node in group.members:
                found[node].add(posterior.cases[number], shares, posterior.gaussians.get(number))
    places = np.flatnonzero(inexact)
    if len(places):
        copies = min(max(_DRAWS // len(places), _FEWEST_COPIES), _MOST_COPIES)
        for rows, cases, shares, logs in row_draws(
            compiled, known[:, places], everything, copies, random
        ):
            log_rows[places[rows]] = logs
            for each in found:
                each.add(cases, (shares * weights[places[rows], None]).ravel())
    return found, float(log_rows[weights > 0] @ weights[weights > 0])
