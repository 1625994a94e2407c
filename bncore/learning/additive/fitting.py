"""Fitting an additive node's effects, for the parents and pairs that it has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bncore.data.encode.cases import Cases
from bncore.errors import BncoreError
from bncore.inference.compiled import Compiled
from bncore.inference.gaussian import posterior
from bncore.inference.gaussian.sampling import completions
from bncore.learning.additive.budget import blocks_within, rows_within
from bncore.learning.additive.regression import Regression
from bncore.learning.additive.terms import Block, pair_block
from bncore.model.distributions import Additive, AdditiveGaussian, AdditiveLogit, Given, Pair
from bncore.model.network import Network
from bncore.model.node import UNSET, Node
from bncore.model.tables import Array

_COPIES = 8
_BLANK_ROUNDS = 3


class AdditiveFit(NamedTuple):
    node: Node
    log_likelihood: float
    """What the parents add to that of the node alone."""
    notes: list[str]


def unfitted(
    cases: Cases, name: str, parents: Sequence[str], pairs: Iterable[Sequence[str]]
) -> Additive:
    """A distribution with these parents and pairs, none of which has an effect yet."""
    *sizes, size = (len(states) for states in cases.take_columns([*parents, name]).states)
    scores = size or 1
    effects = tuple(np.zeros((own or 1, scores)) for own in sizes)
    places = (map(parents.index, pair) for pair in pairs)
    together = tuple(Pair(a, b, np.zeros((sizes[a], sizes[b], scores))) for a, b in places)
    kind = AdditiveLogit if size else AdditiveGaussian
    return kind(tuple(sizes), np.zeros(scores), effects, together)


def as_root(node: Node) -> Node:
    """With no parents, so that the rest of a network can be fitted without it."""
    return replace(node, parents=(), unconfirmed=(), distribution=UNSET)


def _expected(compiled: Compiled, known: Array, parents: tuple[str, ...]) -> dict[str, Array]:
    """For each parent with blanks, its belief or its mean in those rows, given the rest of each."""
    rows = np.flatnonzero(np.isnan(known[compiled.numbers(parents),]).any(axis=0))
    blank = {v: np.isnan(known[v]) for v in compiled.numbers(parents) if np.isnan(known[v]).any()}
    found = {v: np.zeros((len(rows), compiled.sizes[v])) for v in blank}
    for places, solved in posterior.blocks(compiled, known[:, rows], compiled.parents):
        for v, own in found.items():
            if compiled.families[v].size:
                own[places] = solved.chances(v)
            elif blank[v][rows[places]].any():
                own[places, 0] = solved.mixture(v).mean
    beliefs = {v: own[blank[v][rows]] for v, own in found.items()}
    return {
        compiled.names[v]: own if compiled.families[v].size else own[:, 0]
        for v, own in beliefs.items()
    }


def _score_variances(distribution: Additive, parents: Array) -> Array:
    """For each row, from its parents' completions: [parent, copy, row]."""
    by_parent = list(zip(parents.reshape(len(parents), -1), distribution.parent_sizes, strict=True))
    states = [np.nan_to_num(own).astype(np.int16) for own, size in by_parent if size]
    values = [np.nan_to_num(own) for own, size in by_parent if not size]
    scores = distribution.scores(Given(states, values, parents[0].size))
    if distribution.size:
        # Two states give the variance of their log odds.
        scores = 2 * (scores - scores.mean(axis=0))
    variances = scores.reshape(len(scores), *parents.shape[1:]).var(axis=1, ddof=1)
    return np.asarray(variances.mean(axis=0))


def _with_blanks(
    node: Node, others: Network, cases: Cases, blocks: list[Block], seed: int
) -> Regression:
    """A blank counts as its expectation, and its row as that much less certain."""
    compiled = Compiled.of(others)
    known = cases.take_columns(others.nodes).as_floats()
    known[compiled.index[node.name]] = np.nan
    fit = Regression(cases, node.name, blocks, _expected(compiled, known, node.parents))
    fit.tune()
    drawn = completions(compiled, known, _COPIES, np.random.default_rng(seed))
    parents = drawn[compiled.numbers(node.parents),]
    for _ in range(_BLANK_ROUNDS):
        variances = _score_variances(fit.distribution(node.parents), parents)
        fit.blank_variances = variances if node.states else variances / fit.unit**2
        fit.solve()
        fit.tune(2)
    return fit


def fit_additive(node: Node, others: Network, cases: Cases, seed: int) -> AdditiveFit:
    """`others` is the fitted network, with this node `as_root`. It says what blanks may be."""
    assert node.additive
    name = node.name
    parents = node.parents
    sample, log_rates, share = rows_within(cases, name, parents, seed)
    if not node.states and not np.ptp(sample.numbers[name]):
        raise BncoreError(f'"{name}" has the same value in every row, so nothing can explain it.')
    pairs = [pair_block(sample, parents[a], parents[b]) for a, b, _ in node.additive.pairs]
    blocks = [*blocks_within(sample, name, parents), *pairs]
    if sample.take_columns(parents).has_blanks:
        fit = _with_blanks(node, others, sample, blocks, seed)
    else:
        fit = Regression(sample, name, blocks)
        fit.tune()
    fit.solve(close=1e-9)
    distribution = fit.distribution(parents)
    intercept = distribution.intercept - log_rates + log_rates[0]
    fitted = replace(node, distribution=replace(distribution, intercept=intercept))
    gain = (fit.log_likelihood - Regression(sample, name).log_likelihood) / share
    note = f'The effects on "{name}" were fitted to a sample of {sample.rows:,} rows.'
    return AdditiveFit(fitted, gain, [note] if share < 1 else [])
