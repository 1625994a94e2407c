"""Several graphs side by side on the same data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bncore.arguments import as_arcs, refusal
from bncore.calls import checked
from bncore.data.encode.cases import Cases
from bncore.data.encode.columns import prepare
from bncore.data.options import Columns
from bncore.errors import BncoreError
from bncore.learning.parameters.fitting import blank_network, fit_cases, log_likelihood
from bncore.learning.structure.knowledge import parent_sets
from bncore.learning.structure.learner import Origin, find_graph
from bncore.learning.structure.options import Arcs, Options
from bncore.learning.structure.search import arcs_of
from bncore.learning.validation.cross_validation import fold_weights
from bncore.model.network import Network
from bncore.model.tables import Array
from bncore.watch import Arc, Watch

_FOLDS = 5
_EM_ITERATIONS = 100


@dataclass(frozen=True)
class Candidate:
    """A graph to compare, with what it takes to learn it again from other rows."""

    name: str
    arcs: list[Arc]
    unconfirmed: list[Arc] = field(default_factory=list)
    inherited: bool = False
    """Whether it was kept with an earlier table."""
    is_drawn: bool = False
    """Whether it owes nothing to the data."""
    options: Options | None = None
    """Those of the search that found it, among `columns`."""
    columns: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, net: Network) -> Candidate:
        """A network's graph, with the search that found it if it has not been edited since."""
        if net.lagged_arcs:
            raise BncoreError(f'"{name}" has lagged arcs, but rows are compared as separate cases.')
        if additive := [node for node in net.nodes if net.node(node).additive]:
            raise BncoreError(
                f'In "{name}", the effects on "{additive[0]}" add up, but graphs are compared with '
                "a full table for each node. Cross-validate its predictions instead."
            )
        origin = net.origin
        unconfirmed = sorted(net.unconfirmed_arcs)
        candidate = cls(name, sorted(net.arcs), unconfirmed, is_drawn=not (origin or unconfirmed))
        if isinstance(origin, Origin) and origin.arcs == set(net.arcs):
            return replace(candidate, options=origin.options, columns=origin.columns)
        return candidate

    def network(self, cases: Cases, prior: float | None = None) -> Network:
        """This graph over all the columns, with tables fitted as by `fit`."""
        blank = blank_network(cases, self.arcs, self.unconfirmed)
        fitted = fit_cases(blank, cases, prior, max_iterations=_EM_ITERATIONS)
        return fitted.network.with_origin(None if self.is_drawn else self.name)

    def figures(self, cases: Cases, seed: int, watch: Watch) -> dict[str, float]:
        """Its row in the result of `compare`."""
        parent_sets(cases, self.arcs, f'The graph "{self.name}"')
        net = blank_network(cases, self.arcs)
        best = fit_cases(net, cases, prior=0, max_iterations=_EM_ITERATIONS).log_likelihood
        return {
            "arcs": len(self.arcs),
            "parameters": net.free_parameters,
            "log-likelihood per row": best / cases.total,
            "BIC": best - net.free_parameters / 2 * math.log(cases.total),
            "held-out per row": _held_out(self, cases, seed, watch) / cases.total,
        }


@checked
def compare(
    graphs: Mapping[str, Arcs],
    table: pd.DataFrame,
    seed: int = 0,
    *,
    columns: Columns = None,
    weights: str | None = None,
    watch: Watch | None = None,
) -> pd.DataFrame:
    """Fit several graphs to all the columns of one table, and give a row of figures for each.

    `graphs` maps names to networks or to lists of arcs. The figures are "arcs", "parameters",
    "log-likelihood per row", "BIC" and "held-out per row"; for the last three, higher is better.
    `columns`, `weights` and `watch` are as in `learn`.

    The held-out figure is from five folds, dealt by `seed`. A network from `learn` is learned again
    inside each, and a list of arcs is taken to have been drawn without these rows. A learned graph
    that has since been edited or saved cannot be learned again, and has none.

    >>> net = bncore.read_network("assets/examples/sprinkler.bn.json")
    >>> table = bncore.sample(net, 1000, seed=0)
    >>> bncore.compare({"True": net, "No arcs": []}, table)["BIC"].idxmax()
    'True'
    """
    if not isinstance(graphs, Mapping):
        raise refusal(graphs, "graphs", 'a mapping from names to graphs, like {"Mine": net}')
    candidates = [
        Candidate.of(name, graph)
        if isinstance(graph, Network)
        else Candidate(name, list(as_arcs(graph, f"graphs[{name!r}]")), is_drawn=True)
        for name, graph in graphs.items()
    ]
    cases = prepare(table, columns, weights).cases
    watch = watch or Watch()
    shares = np.linspace(0, 1, len(candidates) + 1)
    stages = map(watch.part, shares[:-1], shares[1:], strict=True)
    rows = {
        each.name: each.figures(cases, seed, stage)
        for each, stage in zip(candidates, stages, strict=True)
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("graph")


def _held_out(candidate: Candidate, cases: Cases, seed: int, watch: Watch) -> float:
    options = candidate.options if set(candidate.columns) <= set(cases.names) else None
    if not (options or candidate.is_drawn):
        return math.nan
    weights = cases.row_weights()
    total = 0.0

    def weighted(share: Array) -> Cases:
        is_plain = cases.weights is None
        return replace(cases, weights=None if is_plain else share).take_rows(share > 0)

    for fold, held in enumerate(fold_weights(weights, np.zeros(cases.rows), _FOLDS, seed)):
        stage = watch.part(fold / _FOLDS, (fold + 1) / _FOLDS, f"Fold {fold + 1} of {_FOLDS}")
        stage.report(0, "")
        training = weighted(weights - held)
        arcs = candidate.arcs
        if options:
            search, graph = find_graph(training.take_columns(candidate.columns), options, stage)
            arcs = [(search.names[parent], search.names[child]) for parent, child in arcs_of(graph)]
        watch.check()
        fitted = fit_cases(blank_network(cases, arcs), training, max_iterations=_EM_ITERATIONS)
        total += log_likelihood(fitted.network, weighted(held))
    return total
