"""Small networks with continuous nodes, and textbook answers about them."""

import itertools
import math

import numpy as np
from scipy.stats import multivariate_normal

from bncore import Network


def switch_and_line():
    return (
        Network()
        .add_node("D", ["0", "1"], table=[0.7, 0.3])
        .add_continuous_node("X", ["D"], intercept=[0, 3], sd=[1, 2])
        .add_continuous_node("Y", ["X"], intercept=1, weights=2)
    )


def random_mixed(seed, nodes=7, softmax=False):
    random, net = np.random.default_rng(seed), Network()
    for number in range(nodes):
        continuous = number == 1 or random.random() < 0.55
        pool = [n for n in net.nodes if continuous or softmax or net.states(n)]
        parents = [str(p) for p in random.permutation(pool)[: random.integers(0, 4)]]
        rows = math.prod(len(net.states(parent)) or 1 for parent in parents)
        inputs, size = sum(not net.states(parent) for parent in parents), random.integers(2, 4)
        if continuous:
            lines = random.normal(size=rows), random.normal(size=(rows, inputs))
            net = net.add_continuous_node(f"n{number}", parents, *lines, 0.4 + random.random(rows))
        else:
            table = (
                random.normal(size=(rows, size, inputs + 1))
                if inputs
                else random.dirichlet([2] * size, rows)
            )
            net = net.add_node(f"n{number}", list("abc"[:size]), parents, table)
    return Network(net.node(str(name)) for name in random.permutation(net.nodes))


def joint_gaussian(net, states, do):
    """The mean and covariance of the continuous nodes, by inverting I − W."""
    names = net.continuous_nodes
    weights, ends = np.zeros((len(names), len(names))), np.zeros((2, len(names)))
    for place, node in enumerate(map(net.node, names)):
        row = node.table[tuple(states[switch] for switch in node.switches)]
        if node.name in do:
            ends[0, place] = do[node.name]
        else:
            weights[place, list(map(names.index, node.inputs))] = row[1:-1]
            ends[:, place] = row[0], row[-1]
    spread = np.linalg.inv(np.eye(len(names)) - weights)
    return spread @ ends[0], spread * ends[1] ** 2 @ spread.T


def posterior(net, evidence, do=None):
    """ln P(evidence), and for each node its probabilities or its mean and variance.

    It lists every combination of the discrete nodes. A softmax's inputs must be known.
    """
    do, names = do or {}, net.continuous_nodes
    discrete, known = [name for name in net.nodes if name not in names], evidence | do
    seen = [place for place, name in enumerate(names) if name in evidence]
    values, parts = np.array([evidence[names[place]] for place in seen]), []
    for combination in itertools.product(*(range(len(net.states(n))) for n in discrete)):
        states, weight = dict(zip(discrete, combination, strict=True)), 1.0
        for node in map(net.node, discrete):
            row, own = node.table[tuple(states[s] for s in node.switches)], states[node.name]
            if node.name not in do:
                row = np.exp(row @ [1, *(known[p] for p in node.inputs)]) if node.inputs else row
                weight *= row[own] / row.sum()
            found = known.get(node.name, node.states[own])
            weight *= found == node.states[own] if isinstance(found, str) else found[own]
        mean, covariance = joint_gaussian(net, states, do)
        if seen:
            inner = covariance[np.ix_(seen, seen)]
            weight *= multivariate_normal(mean[seen], inner).pdf(values)
            gain = np.linalg.solve(inner, covariance[seen]).T
            mean, covariance = (
                mean + gain @ (values - mean[seen]),
                covariance - gain @ covariance[seen],
            )
        parts.append((weight, combination, mean, np.diag(covariance)))
    weights, combinations, means, variances = map(np.array, zip(*parts, strict=True))
    shares = weights / weights.sum()
    mean = shares @ means
    variance = shares @ (variances + (means - mean) ** 2)
    beliefs = {name: (mean[place], variance[place]) for place, name in enumerate(names)}
    for place, name in enumerate(discrete):
        beliefs[name] = np.bincount(combinations[:, place], shares)
    return math.log(weights.sum()), beliefs


def figures(belief):
    return (belief.mean, belief.variance) if hasattr(belief, "mixture") else list(belief.values())
