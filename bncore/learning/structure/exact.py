"""The provably best graph, by dynamic programming over sets (Silander and Myllymäki 2006)."""

import itertools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from bncore import limits
from bncore.learning.scores.decomposable import as_set, members
from bncore.learning.scores.gaussian import MixedScorer
from bncore.learning.structure.climbing import climb
from bncore.learning.structure.search import Graph, Search
from bncore.model.configurations import renumbered
from bncore.model.tables import Array

MOST_COLUMNS = 18
MOST_MIXED_COLUMNS = 12


def _all_terms(search: Search) -> dict[int, Array] | None:
    """Every set's term, by the prior mass that it needs; NaN if too large. None if stopped."""
    scorer = search.scorer
    count = len(search.names)
    counter = scorer.counter
    sizes = scorer.sizes
    labels, distinct = counter.labels(range(count))
    weights = np.bincount(labels, counter.weights).astype(np.float64)
    codes = np.empty((count, distinct), dtype=np.intp)
    codes[:, labels] = counter.codes
    terms = {mass: np.full(2**count, np.nan) for mass in {1, *map(scorer.prior_mass, range(count))}}
    largest = max(search.constraints.most_parents + 1, 1)
    needed = [own | 1 << child for child, own in enumerate(search.constraints.required)]

    def visit(columns: int, cells: float, labels: NDArray[np.intp], labelled: int) -> None:
        counts = np.bincount(labels, weights)
        for mass, values in terms.items():
            values[columns] = scorer.term_of(counts, cells, mass)
        if columns % 256 == 0:
            search.watch.report(columns / 2**count, "Scoring every set of columns")
        # Adding only columns below the lowest visits each set once, in rising order.
        for column in range((columns & -columns).bit_length() - 1 if columns else count):
            larger = columns | 1 << column
            more = cells * sizes[column]
            fits = more <= scorer.most_cells or any(not larger & ~family for family in needed)
            if fits and larger.bit_count() <= largest and not search.watch.stopped:
                finer = labels * sizes[column] + codes[column], labelled * sizes[column]
                visit(larger, more, *(renumbered(*finer) if finer[1] > distinct // 2 else finer))

    visit(0, 1.0, np.zeros(distinct, dtype=np.intp), 1)
    return None if search.watch.stopped else terms


def _from_terms(search: Search) -> Callable[[int], Array] | None:
    """A look-up of a child's score for every set of parents."""
    if (terms := _all_terms(search)) is None:
        return None
    scorer = search.scorer
    sets = np.arange(2 ** len(search.names))
    charges = scorer.arc_cost * np.bitwise_count(sets)
    return lambda child: terms[1][sets | 1 << child] - terms[scorer.prior_mass(child)] - charges


def _each_family(search: Search) -> Callable[[int], Array] | None:
    """The same for scores that are not differences of terms, so that each family is fitted."""
    count = len(search.names)
    constraints = search.constraints
    scores = np.full((count, 2**count), np.nan)
    for child, parents in itertools.product(range(count), range(2**count)):
        if search.watch.stopped:
            return None
        listed = members(parents)
        if len(listed) <= constraints.most_parents and constraints.allowed[listed, child].all():
            scores[child, parents] = search.scorer.family(child, parents)
            search.watch.report((child + parents / 2**count) / count, "Scoring every family")
    return scores.__getitem__


def _family_scores(search: Search, families: Callable[[int], Array], child: int) -> Array:
    """The child's score for every set of parents; −inf for sets that it may not have."""
    constraints = search.constraints
    sets = np.arange(2 ** len(search.names))
    scores = families(child)
    barred = as_set(np.flatnonzero(~constraints.allowed[:, child]).tolist())
    required = constraints.required[child]
    lawful = (sets & barred == 0) & (sets & required == required) & ~np.isnan(scores)
    # Of equal scores, the one with fewer parents wins.
    return np.where(lawful, scores - search.scorer.tolerance * np.bitwise_count(sets), -math.inf)


def best_graph(search: Search) -> Graph:
    count = len(search.names)
    advice = "Leave some out, or use the order search."
    mixed = isinstance(search.scorer, MixedScorer)
    limits.check(
        count,
        MOST_MIXED_COLUMNS if mixed else MOST_COLUMNS,
        "The search for the provably best graph",
        "columns",
        advice,
    )
    # A quick graph first gives something to show, and to return if the user stops.
    quick = climb(search, search.start, share=0.01)
    if (families := _each_family(search) if mixed else _from_terms(search)) is None:
        return quick
    sets = np.arange(2**count)
    best_within = np.array([_family_scores(search, families, child) for child in range(count)])
    for column in range(count):
        halves = best_within.reshape(count, -1, 2, 2**column)
        np.maximum(halves[:, :, 1], halves[:, :, 0], out=halves[:, :, 1])

    totals = np.full(2**count, -math.inf)
    last = np.zeros(2**count, dtype=int)
    totals[0] = 0
    for size in range(1, count + 1):
        layer = sets[np.bitwise_count(sets) == size]
        for child in reversed(range(count)):
            holding = layer[layer >> child & 1 == 1]
            rest = holding ^ 1 << child
            options = totals[rest] + best_within[child, rest]
            better = options > totals[holding] + search.scorer.tolerance / 2
            totals[holding[better]] = options[better]
            last[holding[better]] = child

    graph = [0] * count
    remaining = 2**count - 1
    while remaining:
        child = int(last[remaining])
        remaining ^= 1 << child
        scores = _family_scores(search, families, child)
        graph[child] = int(np.where(sets & ~remaining == 0, scores, -math.inf).argmax())
    search.record(graph, "Take the provably best graph")
    return graph
