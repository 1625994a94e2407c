"""Fitting a network that has continuous nodes. The work is done in standard units."""

from __future__ import annotations

import itertools

import numpy as np

from bncore.data.cases import Cases
from bncore.errors import BncoreError, counted, quoted
from bncore.inference.mixed.model import Family, Model
from bncore.inference.mixed.sampling import needs_sampling
from bncore.learning.continuous.expectations import Statistics, expectations, of_complete_rows
from bncore.learning.continuous.regression import (
    DEFAULT_RIDGE,
    Lines,
    Logistic,
    Units,
    group_rows,
    least_sd,
    least_squares,
)
from bncore.learning.likelihood import (
    SETTLED,
    Ascent,
    Tables,
    TableUpdate,
    count_shape,
    expectation_maximisation,
)
from bncore.model import families
from bncore.model.network import Network
from bncore.model.tables import Array
from bncore.watch import Watch

_LEAST_RIDGE, _LEAST_SD = 1e-6, 1e-6
# Sampled rows make the tables tremble by about this much.
_SETTLED_WITH_SAMPLES = 3e-3
_REMARKS = (
    "Some combinations of the discrete parents of {} have too few rows. They keep their own "
    "level, and borrow the weights and the spread of all the rows.",
    "The continuous parents of {} are collinear, or constant within a group. The fit is sound, "
    "but their separate weights mean little.",
    "In some or all rows, the parents of {} settle its value exactly. Its sd there is the "
    "precision of the data.",
)


def _in_units(family: Family, node: int, units: Units) -> Array:
    """A node's coefficients for values from which centres are taken, and divided by scales."""
    if family.size and not family.inputs:
        return family.rows
    rows, inputs = family.rows.copy(), list(family.inputs)
    weights = rows[..., 1 : len(inputs) + 1]
    rows[..., 0] += weights @ units.centres[inputs] - units.centres[node]
    weights *= units.scales[inputs]
    return np.asarray(rows / units.scales[node])


class MixedFit:
    def __init__(
        self, net: Network, cases: Cases, hidden: list[str], update: TableUpdate, seed: int
    ) -> None:
        self.net, self.update, self.model = net, update, Model.of(net)
        self.hidden, self.random = list(map(net.nodes.index, hidden)), np.random.default_rng(seed)
        floats, self.weights = cases.as_floats(), cases.row_weights()
        continuous = list(map(net.nodes.index, net.continuous_nodes))
        self.units, self.plain = Units.of(floats, continuous), update.prior == 0
        self.known = self.units.standardised(floats)
        self.log_scale = float(np.log(self.units.scales) @ (~np.isnan(floats) @ self.weights))
        self.floors = {v: _LEAST_SD if self.plain else least_sd(self.known[v]) for v in continuous}
        self.sampled = int(needs_sampling(self.model, self.known, self.model.parents).sum())
        self.own = [
            _in_units(family, v, self.units) for v, family in enumerate(self.model.families)
        ]
        self._latest: dict[int, Array] = {}

    def _with(self, tables: Tables) -> Model:
        return Model(
            [f._replace(rows=rows) for f, rows in zip(self.model.families, tables, strict=True)]
        )

    def _expect(self, tables: Tables) -> tuple[list[Statistics], float]:
        found, log_likelihood = expectations(self._with(tables), self.known, self.weights)
        return found, log_likelihood - self.log_scale

    def _lines(self, found: Statistics) -> Lines:
        return least_squares(found.sums, not self.plain, self.floors[found.node])

    def _table(self, found: Statistics) -> Array:
        family, number = found.family, found.node
        if not family.size:
            return self._lines(found).rows
        if not family.inputs:
            counts = found.sums.reshape(self.update.priors[number].shape)
            return self.update.table(number, counts).reshape(family.rows.shape)
        rows, ridge = np.hstack(found.rows), _LEAST_RIDGE if self.plain else DEFAULT_RIDGE
        table = self._latest.get(number, np.zeros(family.rows.shape)).copy()

        def fitted(chosen: np.ndarray | slice, start: Array) -> Array:
            _, states, weights = rows[:3, chosen]
            return (
                Logistic(rows[3:, chosen], states.astype(np.intp), weights, start, ridge)
                .converge()
                .coefficients
            )

        if (empty := ~found.sums.any(axis=1)).any():
            table[empty] = fitted(slice(None), table[empty.argmax()])
        for group, chosen in group_rows(rows[0].astype(np.intp), len(table)):
            table[group] = fitted(chosen, table[group])
        self._latest[number] = table
        return table

    def _update(self, found: list[Statistics]) -> Tables:
        return list(map(self._table, found))

    def complete(self) -> Ascent:
        found = of_complete_rows(self.model, self.known, self.weights)
        tables = self._update(found)
        logs = self._with(tables).fill(self.known, self.model.parents, self.random).logs
        height = float(logs[self.weights > 0] @ self.weights[self.weights > 0]) - self.log_scale
        return Ascent(tables, found, [height], converged=True)

    def climb(self, number: int, method: str, most_iterations: int, watch: Watch) -> Ascent:
        if method != "em":
            raise BncoreError(
                "With continuous nodes, blanks are filled in by EM alone. Choose that."
            )
        settled = _SETTLED_WITH_SAMPLES if self.sampled else SETTLED
        return expectation_maximisation(
            self._expect, self._update, self._start(number), most_iterations, watch, settled
        )

    def _start(self, number: int) -> Tables:
        """Fitted to a crude filling in. A hidden node follows a random blend of its children."""
        filled, self._latest = self.known.copy(), {}
        for column in filled:
            if (blank := np.isnan(column)).any() and not blank.all():
                column[blank] = self.random.choice(column[~blank], blank.sum())
        for node in (node for node in reversed(self.model.order) if node in self.hidden):
            children = [child for child, parents in self.model.parents.items() if node in parents]
            blend = self.random.normal(size=len(children)) @ filled[children]
            blend = (blend - blend.mean()) / (blend.std() or 1) + self.random.normal(
                0, 0.3, len(blend)
            )
            size = self.model.families[node].size
            filled[node] = blend.argsort().argsort() * size // len(blend) if size else blend
        tables = self._update(of_complete_rows(self.model, filled, self.weights))
        names = self.net.nodes
        for node in self.hidden if number == 0 else ():
            # Numbers that the user gave a hidden node's children say what its states mean.
            below = self.net.children(names[node])
            if any(families.depends_on(self.net.node(child), names[node]) for child in below):
                for each in (node, *map(names.index, below)):
                    tables[each] = self._softened(each, tables[each])
        return tables

    def _softened(self, node: int, fitted: Array) -> Array:
        """The network's own numbers, with nothing impossible."""
        family, own = self.model.families[node], np.nan_to_num(self.own[node], neginf=-10)
        if not family.size:
            own[:, -1] = np.maximum(own[:, -1], 0.05)
        return 0.95 * own + 0.05 * fitted if family.size and not family.inputs else own

    def result(self, best: Ascent) -> tuple[Tables, Tables, list[str]]:
        nodes, inverse = list(map(self.net.node, self.net.nodes)), self.units.inverse
        tables = [_in_units(f, v, inverse) for v, f in enumerate(self._with(best.tables).families)]
        counts = [
            each.counts.reshape(count_shape(n)) for each, n in zip(best.counts, nodes, strict=True)
        ]
        concerned: dict[str, list[str]] = {remark: [] for remark in _REMARKS}
        for found in (each for each in best.counts if not each.family.size):
            rows, thin, collinear = self._lines(found)
            signs = thin.any(), collinear, rows[:, -1].min() <= self.floors[found.node]
            for remark in itertools.compress(_REMARKS, signs):
                concerned[remark].append(nodes[found.node].name)
        notes = [remark.format(quoted(names)) for remark, names in concerned.items() if names]
        if self.sampled:
            notes.append(
                f"In {counted(self.sampled, 'row')}, a continuous parent of a discrete node is "
                "blank. Those "
                "are filled in by sampling, so the fit and its likelihood are approximate."
            )
        return tables, counts, notes
