"""How often each arc comes back when the rows are resampled (Friedman et al. 1999)."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from bncore.arguments import as_arcs, refusal
from bncore.calls import checked
from bncore.data.encode.cases import Cases
from bncore.data.encode.columns import prepare
from bncore.data.options import Columns
from bncore.errors import BncoreError
from bncore.graph.equivalence import reversible_arcs
from bncore.learning.scores.decomposable import DEFAULT_SCORE
from bncore.learning.structure.knowledge import Constraints, check_target, constraints
from bncore.learning.structure.learner import Options, find_graph, options_from
from bncore.learning.structure.search import arcs_of, reaches
from bncore.watch import Arc, Watch

# Many quick searches say more about stability than a few thorough ones.
_EFFORT_PER_RESAMPLE = 0.1
_CLEAR_DIRECTION = 0.8


@dataclass(frozen=True)
class Stability:
    """What `bootstrap` found."""

    resamples: int
    shares: dict[Arc, float] = field(repr=False)
    """The share of resamples with each arc. A reversible one counts half for each way."""
    columns: tuple[str, ...] = field(repr=False)
    rules: Constraints = field(repr=False, compare=False)
    """The prior knowledge, by the places of `columns`."""

    @checked
    def strength(self, one: str, other: str) -> float:
        """The share of resamples that link two columns, in either direction."""
        for name in (one, other):
            if name not in self.columns:
                raise BncoreError(f'"{name}" is not among the columns in use.')
        return self._strength(one, other)

    def _strength(self, one: str, other: str) -> float:
        return round(self.shares.get((one, other), 0) + self.shares.get((other, one), 0), 12)

    @checked
    def direction(self, parent: str, child: str) -> float:
        """Among the resamples that link them, the share that point this way."""
        return self.shares.get((parent, child), 0) / (self.strength(parent, child) or 1)

    @checked
    def consensus(self, threshold: float = 0.5, prefer: frozenset[Arc] = frozenset()) -> list[Arc]:
        """The links at least this strong, as a DAG that obeys the prior knowledge.

        `prefer` gives directions to keep. A link that can point neither way is left out.
        """
        graph = list(self.rules.required)
        kept = set(as_arcs(prefer, "prefer"))
        ranked = sorted(
            self.shares, key=lambda a: (a not in kept, -self._strength(*a), -self.shares[a], a)
        )
        for arc in (arc for arc in ranked if self._strength(*arc) >= threshold):
            one, other = map(self.columns.index, arc)
            if graph[one] >> other & 1 or graph[other] >> one & 1:
                continue
            for parent, child in (one, other), (other, one):
                has_room = graph[child].bit_count() < self.rules.most_parents
                if (
                    self.rules.allowed[parent, child]
                    and has_room
                    and not reaches(graph, child, parent)
                ):
                    graph[child] |= 1 << parent
                    break
        return sorted(
            (self.columns[parent], self.columns[child]) for parent, child in arcs_of(graph)
        )

    def unsettled(self, arcs: list[Arc]) -> set[Arc]:
        """Those of a consensus whose direction neither the data nor prior knowledge settle."""
        place = self.columns.index
        settled = [(p, c) for p, c in arcs if not self.rules.allowed[place(c), place(p)]]
        unclear = {arc for arc in arcs if self.direction(*arc) < _CLEAR_DIRECTION}
        return (unclear | set(reversible_arcs(arcs, settled))) - set(settled)


def _resampled_arcs(
    cases: Cases, options: Options, number: int, watch: Watch | None
) -> dict[Arc, float]:
    random = np.random.default_rng(np.random.SeedSequence(options.seed, spawn_key=[number]))
    drawn = random.multinomial(max(1, round(cases.total)), cases.row_weights() / cases.total)
    if drawn.sum() <= 4 * cases.rows:
        resample = replace(cases, weights=None).take_rows(np.arange(cases.rows).repeat(drawn))
    else:
        resample = replace(cases, weights=drawn.astype(np.float64)).take_rows(drawn > 0)
    quick = replace(
        options, effort=options.effort * _EFFORT_PER_RESAMPLE, seed=options.seed + number
    )
    search, graph = find_graph(resample, quick, Watch(stop=watch.stop) if watch else Watch())
    arcs = arcs_of(graph)
    either_way = reversible_arcs(arcs, search.constraints.settled(arcs))
    votes = dict.fromkeys(arcs, 1.0) | {
        turn: 0.5 for arc in either_way for turn in (arc, arc[::-1])
    }
    return {
        (search.names[parent], search.names[child]): vote for (parent, child), vote in votes.items()
    }


@checked
def bootstrap(
    table: pd.DataFrame,
    resamples: int = 100,
    method: str = "order",
    score: str = DEFAULT_SCORE,
    seed: int = 0,
    *,
    n_jobs: int | None = None,
    columns: Columns = None,
    weights: str | None = None,
    watch: Watch | None = None,
    **options: Any,
) -> Stability:
    """Learn a graph from each of many resamples, through joblib and any of its backends."""
    if n_jobs is not None and not (isinstance(n_jobs, int | np.integer) and n_jobs):
        raise refusal(n_jobs, "n_jobs", "a whole number of processes, or -1 for one per core")
    search = options_from(method, score, seed, options)
    cases = prepare(table, columns, weights).cases
    check_target(cases, search.target)
    return bootstrap_cases(cases, search, resamples, n_jobs, watch)


def bootstrap_cases(
    cases: Cases,
    options: Options,
    resamples: int,
    n_jobs: int | None = None,
    watch: Watch | None = None,
) -> Stability:
    """If it is stopped, the result rests on the resamples finished so far."""
    if resamples < 1 or not cases.names:
        raise BncoreError("The bootstrap needs at least one resample and one column.")
    cases = cases.take_columns(sorted(cases.names))
    rules = constraints(
        cases, options.required, options.forbidden, options.tiers, options.max_parents
    )
    watch = watch or Watch()
    workers = effective_n_jobs(n_jobs)
    votes: Counter[Arc] = Counter()
    done = 0
    # In rounds, since not every backend can hand over results as they come or be interrupted.
    with Parallel(n_jobs=n_jobs) as parallel:
        while done < resamples:
            numbers = range(done, min(resamples, done + (1 if workers == 1 else 2 * workers)))
            local = watch if workers == 1 else None
            found = parallel(
                delayed(_resampled_arcs)(cases, options, number, local) for number in numbers
            )
            if watch.stopped:
                break
            for arcs in found:
                votes.update(arcs)
            done = numbers.stop
            watch.report(done / resamples, f"Resample {done} of {resamples}")
    if not done:
        watch.check()
    return Stability(done, {arc: votes[arc] / done for arc in sorted(votes)}, cases.names, rules)
