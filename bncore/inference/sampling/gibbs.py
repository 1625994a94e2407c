"""Blocked Gibbs sampling, with many chains side by side (Jensen, Kjærulff and Kong 1995).

Changing one variable at a time cannot cross a deterministic table. So variables that a zero ties
together are redrawn as one block, exactly, and every possible state can then be reached. Nodes
with no observation below them need no chain, and are drawn forwards afterwards.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from bncore.arguments import ByName
from bncore.inference.beliefs import Approximation, Beliefs
from bncore.inference.compiled import Compiled
from bncore.inference.factors import Factor, product
from bncore.inference.groups import coupled_groups, touching
from bncore.inference.kernel.algebra import Indices
from bncore.inference.kernel.contraction import Contraction, plan_for
from bncore.inference.kernel.plan import Scope, within_limit
from bncore.inference.sampling.estimate import effective_samples, state_errors, too_few
from bncore.inference.sampling.forward import BLOCK, Draws, Sampler
from bncore.inference.sampling.weighting import starting_pool
from bncore.model.categorical import Categorical
from bncore.model.configurations import row_numbers
from bncore.model.tables import Array, aligned, tally
from bncore.watch import Watch

_SWEEPS = 40
_BURN_IN = 15
_FEWEST_CHAINS = 16
_MOST_CHAINS = 2048
_STRONG_COUPLING = 4.0
_BLOCK_STATES = 128
# Large blocks mix far better, but cost more to set up, so a short run tries small ones first.
_LONG_RUN = 50_000
_LARGE_BLOCK_STATES = 8192
_TABULATED_CELLS = 2**17
_MOST_SWEEP_CELLS = 30_000_000
_MOST_SWEEP_COST = 300e6


def _table_rows(draws: Draws, variables: Scope, sizes: Sequence[int]) -> Indices:
    return row_numbers([draws[v] for v in variables], [sizes[v] for v in variables], draws.shape[1])


class _TabulatedBlock:
    """Small enough to work out its distribution for every state of its neighbours beforehand."""

    def __init__(
        self, block: Scope, around: Scope, factors: Sequence[Factor], sizes: tuple[int, ...]
    ) -> None:
        self.block = block
        self.around = around
        self.sizes = sizes
        shape = [sizes[variable] for variable in block]
        logs = product(factors, around + block, sizes).logs.reshape(-1, math.prod(shape))
        # No chain is ever in an impossible row, so those may hold anything.
        logs[logs.max(axis=1) == -math.inf] = 0
        self.categorical = Categorical(np.exp(logs - logs.max(axis=1, keepdims=True)))
        self.states = np.indices(shape, np.int16).reshape(len(block), -1)

    def redraw(self, draws: Draws, random: np.random.Generator) -> None:
        options = self.categorical.sample(_table_rows(draws, self.around, self.sizes), random)
        draws[self.block,] = self.states.take(options, axis=1)


class _EliminatedBlock:
    """Drawn by variable elimination, with the chain as one more variable."""

    def __init__(
        self, block: Scope, factors: Sequence[Factor], sizes: tuple[int, ...], chains: int
    ) -> None:
        self.block = block
        self.sizes = (*sizes, chains)
        self.chain = len(sizes)
        self.parts: list[tuple[Scope, Factor]] = [((), Factor((self.chain,), np.zeros(chains)))]
        for factor in factors:
            inside = tuple(variable for variable in factor.scope if variable in block)
            if outside := tuple(variable for variable in factor.scope if variable not in block):
                logs = aligned(factor.logs, factor.scope, outside + inside)
                rows = logs.reshape(-1, *logs.shape[len(outside) :])
                factor = Factor((self.chain, *inside), rows)
            self.parts.append((outside, factor))
        scopes = tuple(factor.scope for _, factor in self.parts)
        self.plan = plan_for(scopes, self.sizes, (self.chain,))

    @property
    def is_affordable(self) -> bool:
        plan = self.plan
        return bool(plan and plan.peak_cells < _MOST_SWEEP_CELLS and plan.cost < _MOST_SWEEP_COST)

    def redraw(self, draws: Draws, random: np.random.Generator) -> None:
        factors = [
            Factor(scope, logs.take(_table_rows(draws, outside, self.sizes), axis=0))
            if outside
            else Factor(scope, logs)
            for outside, (scope, logs) in self.parts
        ]
        summed = Contraction(factors, self.sizes, (self.chain,), plan=within_limit(self.plan))
        chosen = summed.draw({self.chain: np.arange(draws.shape[1])}, random)
        for variable in self.block:
            draws[variable] = chosen[variable]


class Chains:
    """`draws` holds each chain's present state. They start from resampled weighted cases."""

    def __init__(
        self,
        compiled: Compiled,
        count: int,
        random: np.random.Generator,
        block_states: int = _BLOCK_STATES,
    ) -> None:
        self.random = random
        sizes = compiled.sizes
        pool = starting_pool(compiled, random)
        weights = np.exp(pool.log_weights - pool.log_weights.max())
        starts = random.choice(len(weights), count, p=weights / weights.sum())
        self.draws = pool.draws.take(starts, axis=1)
        self.log_evidence = pool.log_evidence
        self.starting_samples = effective_samples(pool.log_weights)
        core = set(compiled.relevant())
        self.barren = [node for node in compiled.order if node not in core]
        factors = compiled.factors(sorted(core))
        numbers = touching(factors)

        def block_for(group: Scope) -> _TabulatedBlock | _EliminatedBlock:
            own = [factors[number] for number in numbers(group)]
            around = tuple(sorted({v for factor in own for v in factor.scope} - set(group)))
            if compiled.cells(around + group) <= _TABULATED_CELLS and compiled.cells(group) < 2**12:
                return _TabulatedBlock(group, around, own, sizes)
            return _EliminatedBlock(group, own, sizes, count)

        def affordable(group: Scope) -> bool:
            own = [factors[number] for number in numbers(group)]
            small = compiled.cells(group) <= _BLOCK_STATES
            return small or _EliminatedBlock(group, own, sizes, count).is_affordable

        groups, self.reach_everything = coupled_groups(
            factors, sizes, _STRONG_COUPLING, block_states, affordable
        )
        self.blocks = list(map(block_for, groups))

    def sweep(self) -> Iterator[Scope]:
        """Redraw each block given all the others, and yield it."""
        for block in self.blocks:
            block.redraw(self.draws, self.random)
            yield block.block


def gibbs(compiled: Compiled, samples: int, random: np.random.Generator, watch: Watch) -> Beliefs:
    if samples < _LONG_RUN:
        beliefs = _run(compiled, samples, random, watch, _BLOCK_STATES)
        if beliefs.approximation and beliefs.approximation.converged:
            return beliefs
    return _run(compiled, samples, random, watch, _LARGE_BLOCK_STATES)


def _run(
    compiled: Compiled, samples: int, random: np.random.Generator, watch: Watch, block_states: int
) -> Beliefs:
    count = min(max(samples // _SWEEPS, _FEWEST_CHAINS), _MOST_CHAINS, max(2, samples // 2))
    sweeps = max(2, -(-samples // count))
    chains = Chains(compiled, count, random, block_states)
    forward = Sampler(compiled, random)
    burn_in = max(_BURN_IN, sweeps // 4) if chains.blocks else 0
    kept = np.empty((len(compiled.sizes), sweeps, count), dtype=np.int16)
    for sweep in range(-burn_in, sweeps):
        for _ in chains.sweep():
            watch.check()
        kept[:, max(sweep, 0)] = chains.draws
        watch.report((sweep + burn_in) / (sweeps + burn_in), "Sampling")
    draws = kept.reshape(len(kept), sweeps * count)
    for start in range(0, draws.shape[1], BLOCK):
        forward.draw(draws[:, start : start + BLOCK], chains.barren)

    # The chains are independent, so the spread of their averages gives the error, whatever the
    # correlation within each.
    half = (np.arange(sweeps) >= sweeps // 2)[:, None] * count + np.arange(count)
    lengths = np.array([sweeps // 2, sweeps - sweeps // 2])[:, None, None]
    means = []
    variances = []
    effective = float(sweeps * count)
    drift = 0.0
    named = len(compiled.names)
    for states, size in zip(kept[:named], compiled.sizes[:named], strict=True):
        counts = tally((half * size + states).ravel(), None, 2 * count * size)
        counts = counts.reshape(2, count, size)
        shares = counts.sum(axis=0) / sweeps
        means.append(shares.mean(axis=0))
        variances.append(shares.var(axis=0, ddof=1) / count)
        effective = min(effective, _effective(means[-1], variances[-1]))
        drift = max(drift, _drift(counts / lengths))

    warning = ""
    if not chains.reach_everything:
        warning = "Its deterministic tables are too entangled for the chains to reach every state."
    elif drift > 5:
        warning = "The chains did not converge: they were still drifting. Draw more samples."
    elif chains.blocks and sweeps >= 10 and effective < 2.5 * count:
        # Chains that hardly move know no more than the cases from which they started.
        effective = min(effective, chains.starting_samples)
        warning = "The chains did not converge: they hardly moved. Draw more samples."
    errors = {
        name: state_errors(
            compiled.network.node(name), own, effective, number not in compiled.fixed
        )
        for number, (name, own) in enumerate(zip(compiled.names, variances, strict=True))
    }
    clusters = (compiled.named(block.block) for block in chains.blocks)
    approximation = Approximation(
        "gibbs",
        sweeps * count,
        effective,
        ByName(errors),
        burn_in + sweeps,
        converged=not warning,
        warning=warning or too_few(effective),
        clusters=tuple(filter(None, clusters)),
    )
    log_evidence = chains.log_evidence + compiled.findings.log_scale
    return Beliefs.of(compiled.network, means, log_evidence, approximation, compiled.findings)


def _effective(mean: Array, variance: Array) -> float:
    """How many independent samples would be as precise, for states common enough to tell."""
    common = (mean > 0.02) & (mean < 0.98) & (variance > 0)
    return (
        float((mean * (1 - mean))[common].sum() / variance[common].sum())
        if common.any()
        else math.inf
    )


def _drift(halves: Array) -> float:
    """The change between the first and second half of the chains, in standard errors."""
    change = halves[1] - halves[0]
    error = np.sqrt(change.var(axis=0, ddof=1) / len(change)) + 1e-4
    return (
        float(np.abs(change.mean(axis=0) / error).max()) if len(change) >= _FEWEST_CHAINS else 0.0
    )
