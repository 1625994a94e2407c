"""Importance sampling past softmax nodes whose inputs are unknown, and past stand-ins.

Cases are drawn exactly from the posterior in which those nodes' factors are flat, so every other
finding, however rare or deterministic, is already allowed for. Only the softmax terms are weighed.
"""

import math
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from bncore.graph.dag import ancestral_set
from bncore.inference.compiled import Compiled
from bncore.inference.gaussian.gaussians import Normals
from bncore.inference.gaussian.posterior import Posterior, blocks
from bncore.inference.kernel.algebra import Indices
from bncore.inference.sampling.forward import fill
from bncore.model.tables import Array

_BLOCK_CELLS = 4_000_000


def blocked(compiled: Compiled, known: Array, members: Collection[int]) -> dict[int, Any]:
    """The softmax nodes that lack an input, with the rows in which they do."""
    softmax = (v for v, f in enumerate(compiled.families) if f.size and f.inputs and v in members)
    lacking = {v: np.isnan(known[compiled.families[v].inputs,]).any(axis=0) for v in softmax}
    return {node: rows for node, rows in lacking.items() if rows.any()}


def needs_sampling(compiled: Compiled, known: Array, members: Collection[int]) -> np.ndarray:
    """For each row."""
    none = np.zeros(known.shape[1], dtype=bool)
    return np.asarray(np.any([none, *blocked(compiled, known, members).values()], axis=0))


def observed_part(compiled: Compiled, known: Array) -> set[int]:
    """The nodes with something known at or below them."""
    return ancestral_set(compiled.parents, np.flatnonzero(~np.isnan(known).all(axis=1)).tolist())


class AdaptiveProposal:
    """Noise whose mean moves towards the draws that got weight, for findings far in a tail."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.shifts = dict[int, Array]()
        self.drawn = list[Array]()
        self.corrections: Array | float = 0.0

    def begin(self) -> Normals:
        self.drawn = []
        self.corrections = 0.0
        return self._draw

    def _draw(self, shape: tuple[int, int]) -> Array:
        shift = self.shifts.setdefault(len(self.drawn), np.zeros(shape[1]))
        noise = self.random.standard_normal(shape) + shift
        self.drawn.append(noise)
        self.corrections = self.corrections + shift @ shift / 2 - noise @ shift
        return noise

    def follow(self, logs: Array) -> None:
        """The heaviest draws count alike, so that no single one decides the move."""
        weights = np.exp(np.minimum(logs - np.quantile(logs, 0.98, method="higher"), 0))
        self.shifts = {n: weights @ noise / weights.sum() for n, noise in enumerate(self.drawn)}


def weighted_draws(
    posterior: Posterior,
    rows: Indices,
    wanted: Collection[int],
    random: np.random.Generator,
    proposal: AdaptiveProposal | None = None,
) -> tuple[Array, Array]:
    """A case for each of these rows, with the wanted nodes filled in; and its log weight."""
    compiled = posterior.layout.compiled
    cases = posterior.draw(rows, random, proposal.begin() if proposal else None)
    logs = posterior.log_rows[rows] + (proposal.corrections if proposal else 0)
    for node, lacking in blocked(compiled, posterior.layout.known, posterior.group_of).items():
        as_planned = {v: cases[v] for v in compiled.scopes[node]}
        for parent in compiled.families[node].inputs:
            as_planned[parent] = np.where(lacking[rows], np.nan, cases[parent])
        logs += compiled.log_probability(node, cases) - compiled.log_probability(node, as_planned)
    true = compiled.without_stand_ins
    stand_ins = [node for node in compiled.replaced if node in posterior.group_of]
    needed = ancestral_set(true.parents, stand_ins).union(wanted) - posterior.group_of.keys()
    fill(true, cases, filter(needed.__contains__, true.order), random)
    for node in stand_ins:
        logs += true.log_probability(node, cases) - compiled.log_probability(node, cases)
    return cases, logs


def row_draws(
    compiled: Compiled,
    known: Array,
    wanted: Collection[int],
    copies: int,
    random: np.random.Generator,
) -> Iterator[tuple[Indices, Array, Array, Array]]:
    """For blocks of the possible rows: which, their cases, shares [row, copy], and ln P(row)."""
    most_rows = max(1, _BLOCK_CELLS // (copies * len(known)))
    for rows, posterior in blocks(compiled, known, observed_part(compiled, known), most_rows):
        possible = np.flatnonzero(posterior.log_rows > -math.inf)
        if len(possible):
            cases, logs = weighted_draws(posterior, possible.repeat(copies), wanted, random)
            logs = logs.reshape(-1, copies)
            top = logs.max(axis=1, keepdims=True)
            totals = (shares := np.exp(logs - top)).sum(axis=1, keepdims=True)
            yield rows[possible], cases, shares / totals, (top + np.log(totals / copies))[:, 0]


def completions(
    compiled: Compiled, known: Array, copies: int, random: np.random.Generator
) -> Array:
    """[node, copy, row]: the rows with their blanks drawn from the posterior."""
    everything = range(len(known))
    tries = 16 if blocked(compiled, known, everything) else 1
    completed = np.repeat(known[:, None], copies, axis=1)
    for rows, cases, shares, _ in row_draws(compiled, known, everything, copies * tries, random):
        sums = shares.reshape(-1, tries).cumsum(axis=1)
        picks = (random.random((len(sums), 1)) * sums[:, -1:] > sums[:, :-1]).sum(axis=1)
        chosen = cases[:, np.arange(len(sums)) * tries + picks]
        completed[:, :, rows] = chosen.reshape(len(known), len(rows), copies).swapaxes(1, 2)
    return completed
