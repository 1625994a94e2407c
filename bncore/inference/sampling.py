"""Forward sampling and likelihood weighting, vectorised over samples."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bncore import limits
from bncore.errors import BncoreError, LimitError, quoted
from bncore.inference.algebra import LOG_SUM
from bncore.inference.beliefs import Beliefs, Distribution, SamplingError
from bncore.inference.engine import Engine, structure_of
from bncore.inference.findings import Evidence, Findings, encode_findings
from bncore.model.network import Network
from bncore.model.tables import Array

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("likelihood-weighting",)
_BLOCK = 2**15  # Samples at a time: each node's working arrays then stay in the cache.

Draws = NDArray[np.int16]


def _draw(
    net: Network, findings: Findings, count: int, seed: int | None
) -> Iterator[tuple[Draws, Array]]:
    """Blocks of states [node, sample], with each sample's log weight for the findings."""
    random = np.random.default_rng(seed)
    sizes, families = structure_of(net)
    index = {name: number for number, name in enumerate(net.nodes)}
    order = [index[name] for name in net.topological_order()]
    rows = [net.cpt(name).reshape(-1, sizes[node]) for name, node in index.items()]
    # Dividing by the total makes trailing bounds exactly 1, so impossible states are never drawn.
    bounds = [(sums / sums[:, -1:])[:, :-1].T.copy() for sums in (t.cumsum(axis=1) for t in rows)]
    for start in range(0, count, _BLOCK):
        size = min(_BLOCK, count - start)
        draws = np.zeros((len(sizes), size), dtype=np.int16)
        log_weights = np.zeros(size)
        for node in order:
            row = np.zeros(size, dtype=np.intp)
            for parent in families[node][:-1]:
                row *= sizes[parent]
                row += draws[parent]
            if node in findings.states:
                draws[node] = findings.states[node]
                if node not in findings.forced:
                    log_weights += LOG_SUM.lift(rows[node][:, findings.states[node]])[row]
                continue
            uniform = random.random(size)
            for bound in bounds[node]:
                draws[node] += uniform >= bound.take(row)
            if node in findings.likelihoods:
                log_weights += LOG_SUM.lift(findings.likelihoods[node])[draws[node]]
        yield draws, log_weights


def _check_draw(net: Network, count: int, seed: int | None, least: int) -> None:
    if not isinstance(count, int | np.integer) or count < least:
        raise BncoreError(f"The number of samples must be a whole number, at least {least}.")
    if seed is not None and not (isinstance(seed, int | np.integer) and seed >= 0):
        raise BncoreError("The seed must be a whole number, zero or more.")
    cells = int(count) * max(1, len(net.nodes))
    limits.check(cells, limits.SAMPLE_CELLS, "The sample", "cells", "Draw fewer rows.")


def sample(
    net: Network,
    rows: int,
    seed: int | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> pd.DataFrame:
    """Independent cases drawn from the network: one categorical column per node."""
    import pandas as pd

    _check_draw(net, rows, seed, least=0)
    codes = np.empty((len(net.nodes), rows), dtype=np.int16)
    for block, (draws, _) in enumerate(_draw(net, Findings(), rows, seed)):
        codes[:, block * _BLOCK : (block + 1) * _BLOCK] = draws
        if on_progress:
            on_progress(block * _BLOCK / rows)
    columns = {
        name: pd.Categorical.from_codes(column, pd.Index(net.states(name)), validate=False)
        for name, column in zip(net.nodes, codes, strict=True)
    }
    return pd.DataFrame(columns, copy=False)


def approximate(
    net: Network,
    evidence: Evidence | None = None,
    method: str = "likelihood-weighting",
    samples: int = 10_000,
    seed: int | None = None,
    do: Evidence | None = None,
) -> Beliefs:
    """Sampled beliefs, for networks too dense for `Engine`. `.sampling` holds their error."""
    if method not in METHODS:
        raise BncoreError(f'There is no method "{method}". Choose from {quoted(METHODS)}.')
    _check_draw(net, samples, seed, least=1)
    names = net.nodes
    findings = encode_findings(net, {name: i for i, name in enumerate(names)}, evidence, do)
    blocks = list(_draw(net, findings, samples, seed))
    log_weights = np.concatenate([log_weights for _, log_weights in blocks])
    if log_weights.max() == -math.inf:
        raise _nothing_drawn(net, evidence, do, samples)
    weights = np.exp(log_weights - log_weights.max())
    log_evidence = float(log_weights.max()) + math.log(weights.mean()) + findings.log_scale
    weights /= weights.sum()
    squares = weights**2

    estimates, spans, errors, start = [np.empty(0)], {}, {}, 0
    for number, name in enumerate(names):
        column = np.concatenate([draws[number] for draws, _ in blocks])
        size = len(net.states(name))
        estimate = np.bincount(column, weights, size).astype(np.float64)
        estimate /= estimate.sum()
        inside = np.bincount(column, squares, size)
        # The delta-method variance of a ratio estimate: Σ w² (indicator − estimate)².
        variance = inside * (1 - estimate) ** 2 + (inside.sum() - inside) * estimate**2
        errors[name] = Distribution(net.node(name), np.sqrt(variance).tolist())
        estimates.append(estimate)
        spans[name] = slice(start, start + size)
        start += size
    error = SamplingError(method, samples, float(1 / squares.sum()), errors)
    return Beliefs(net, np.concatenate(estimates), spans, log_evidence, error)


def _nothing_drawn(
    net: Network, evidence: Evidence | None, do: Evidence | None, samples: int
) -> BncoreError:
    """Impossible findings raise their own error here, where exact inference can tell."""
    try:
        Engine(net).query(evidence, do)
        verdict = "possible but very rare"
    except LimitError:
        verdict = "impossible or very rare"
    return BncoreError(
        f"None of {samples:,} samples fits the findings, which are {verdict}. "
        "Retract one, or draw more samples."
    )
