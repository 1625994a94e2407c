"""Drawing cases from a network, parents first, for many samples at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bncore import limits
from bncore.errors import BncoreError
from bncore.inference.algebra import LOG_SUM, Indices
from bncore.inference.factors import Problem
from bncore.model.network import Network
from bncore.model.tables import Array

if TYPE_CHECKING:
    import pandas as pd

BLOCK = 2**15  # Samples at a time: each node's working arrays then stay in the cache.
_STATES_TO_SCAN = 12

Draws = NDArray[np.int16]
"""States as [node, sample]."""


def configurations(draws: Draws, variables: Iterable[int], sizes: tuple[int, ...]) -> Indices:
    """Each sample's row in a table over these variables."""
    rows = np.zeros(draws.shape[1], dtype=np.intp)
    for variable in variables:
        rows *= sizes[variable]
        rows += draws[variable]
    return rows


class Dice:
    """Draws from the rows of a table of weights, [row, option]."""

    def __init__(self, weights: Array) -> None:
        sums = weights.cumsum(axis=1)
        # Dividing by the total makes trailing bounds exactly 1, so impossible states never come.
        bounds = (sums / sums[:, -1:])[:, :-1]
        self._depth = bounds.shape[1].bit_length() if bounds.shape[1] > _STATES_TO_SCAN else 0
        if self._depth:
            self._bounds = np.ones((len(bounds), 2**self._depth))
            self._bounds[:, : bounds.shape[1]] = bounds
        else:
            self._bounds = bounds.T.copy()

    def roll(self, rows: Indices, random: np.random.Generator) -> Draws:
        uniform = random.random(len(rows))
        if self._depth:
            places = rows << self._depth
            for level in reversed(range(self._depth)):
                places += (uniform >= self._bounds.take(places + (2**level - 1))) << level
            return np.asarray(places & (2**self._depth - 1), dtype=np.int16)
        options = np.zeros(len(rows), dtype=np.int16)
        for bound in self._bounds:
            options += uniform >= bound.take(rows)
        return options


class Sampler:
    """With `reject`, observed nodes are drawn too, and a sample that disagrees gets no weight."""

    def __init__(self, problem: Problem, random: np.random.Generator, reject: bool = False) -> None:
        self.problem, self.random, self.reject = problem, random, reject
        self.rows = [problem.table(v).reshape(-1, size) for v, size in enumerate(problem.sizes)]
        self._dice: dict[int, Dice] = {}

    def fill(self, draws: Draws, nodes: Iterable[int]) -> Array:
        """Draw these nodes, in the order given; return each sample's log weight."""
        problem, log_weights = self.problem, np.zeros(draws.shape[1])
        for node in nodes:
            rows = configurations(draws, problem.parents[node], problem.sizes)
            if node in problem.fixed and not self.reject:
                draws[node] = problem.fixed[node]
                log_weights += LOG_SUM.lift(self.rows[node][:, problem.fixed[node]]).take(rows)
                continue
            if node not in self._dice:
                self._dice[node] = Dice(self.rows[node])
            draws[node] = self._dice[node].roll(rows, self.random)
            if node in problem.observed:
                chances = problem.finding(node).take(draws[node])
                if self.reject:
                    chances = np.where(self.random.random(len(rows)) < chances, 1.0, 0.0)
                log_weights += LOG_SUM.lift(chances)
        return log_weights

    def blocks(self, count: int) -> Iterator[tuple[Draws, Array]]:
        for start in range(0, count, BLOCK):
            draws = np.empty((len(self.rows), min(BLOCK, count - start)), dtype=np.int16)
            yield draws, self.fill(draws, self.problem.order)


def generator(net: Network, count: int, seed: int | None, least: int) -> np.random.Generator:
    """The source of randomness for a request, once the request is seen to be sound."""
    if not isinstance(count, int | np.integer) or count < least:
        raise BncoreError(f"The number of samples must be a whole number, at least {least}.")
    if seed is not None and not (isinstance(seed, int | np.integer) and seed >= 0):
        raise BncoreError("The seed must be a whole number, zero or more.")
    cells = int(count) * max(1, len(net.nodes))
    limits.check(cells, limits.SAMPLE_CELLS, "The sample", "cells", "Draw fewer rows.")
    return np.random.default_rng(seed)


def sample(
    net: Network,
    rows: int,
    seed: int | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> pd.DataFrame:
    """Independent cases drawn from the network: one categorical column per node."""
    import pandas as pd

    sampler = Sampler(Problem(net, None, None), generator(net, rows, seed, least=0))
    codes = np.empty((len(net.nodes), rows), dtype=np.int16)
    for start in range(0, rows, BLOCK):
        sampler.fill(codes[:, start : start + BLOCK], sampler.problem.order)
        if on_progress:
            on_progress(start / rows)
    columns = {
        name: pd.Categorical.from_codes(column, pd.Index(net.states(name)), validate=False)
        for name, column in zip(net.nodes, codes, strict=True)
    }
    return pd.DataFrame(columns, copy=False)
