"""A sampler's first few samples, taken apart node by node."""

import math
from typing import NamedTuple

import numpy as np

from bncore.inference.approximation import SAMPLERS, TABLE_CELLS, check_method
from bncore.inference.compiled import Compiled
from bncore.inference.findings import Evidence
from bncore.inference.sampling.forward import Draws, Sampler, generator
from bncore.inference.sampling.gibbs import Chains
from bncore.model.network import Network
from bncore.model.tables import Array


class Draw(NamedTuple):
    states: dict[str, str]
    """What was drawn or set: one node, or for Gibbs a block."""
    chances: Array | None = None
    """The row of its table that a node was drawn from."""
    factor: float = 1.0
    """What the sample's weight was multiplied by; 0 rejects it."""


class Sample(NamedTuple):
    start: dict[str, str]
    """For Gibbs, the state in which the sweep began."""
    draws: list[Draw]
    log_weight: float


def _chances(compiled: Compiled, node: int, case: Draws) -> Array:
    """The row of a node's table for one case."""
    each_state = case.repeat(compiled.sizes[node], axis=1)
    each_state[node] = np.arange(compiled.sizes[node])
    return np.exp(compiled.log_probability(node, each_state))


def first_samples(
    net: Network,
    evidence: Evidence | None = None,
    do: Evidence | None = None,
    method: str = "likelihood-weighting",
    count: int = 5,
    seed: int = 0,
) -> list[Sample]:
    compiled = Compiled.discrete(net, evidence, do)
    random = generator(net, count, seed, least=1)
    check_method(compiled.findings, method, SAMPLERS)
    if method == "gibbs":
        compiled = compiled.with_chains(above=TABLE_CELLS)
    sampler = Sampler(compiled, random, reject=method == "rejection")
    chains = Chains(compiled, 1, random) if method == "gibbs" else None
    case: Draws = chains.draws if chains else np.zeros((len(compiled.sizes), 1), np.int16)

    def states(*nodes: int) -> dict[str, str]:
        named = zip(
            compiled.named(nodes), (v for v in nodes if v < len(compiled.names)), strict=True
        )
        return {name: net.node(name).states[case[v, 0]] for name, v in named}

    samples = []
    for _ in range(count):
        start = states(*compiled.order) if chains else {}
        draws = [Draw(states(*block)) for block in chains.sweep()] if chains else []
        log_weight = 0.0
        for node in chains.barren if chains else compiled.order:
            log_factor = float(sampler.draw(case, [node])[0])
            if node < len(compiled.names):
                draws.append(
                    Draw(states(node), _chances(compiled, node, case), math.exp(log_factor))
                )
            log_weight += log_factor
            if log_weight == -math.inf:
                break
        samples.append(Sample(start, draws, log_weight))
    return samples
