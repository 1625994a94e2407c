"""A change of evidence on a tenth of the nodes, all marginals"""

import statistics

import numpy as np
import pyagrum as gum

import bncore
from benchmarks.peers import THREAD_COUNTS, to_pyagrum
from benchmarks.timing import header, ms, network, row, timed

NETWORKS = (
    *("alarm", "insurance", "hailfinder", "hepar2", "win95pts", "pathfinder", "andes"),
    *("water", "mildew", "barley", "pigs", "diabetes", "munin2", "munin3", "munin4"),
)
RANDOM_SIZES = (30, 100, 300, 1000)
CHANGES = 15


def random_network(count):
    """Two to five states, and up to three parents among the twelve nodes before."""
    random, net = np.random.default_rng(count), bncore.Network()
    for number in range(count):
        parents = random.permutation(net.nodes[-12:])[: random.integers(4)].tolist()
        states = list("abcde")[: random.integers(2, 6)]
        table = random.dirichlet([1] * len(states), [len(net.states(p)) for p in parents])
        net = net.add_node(f"n{number}", states, parents, table)
    return net


def networks():
    yield from ((name, network(name)) for name in NETWORKS)
    yield from ((f"random, {count:,} nodes", random_network(count)) for count in RANDOM_SIZES)


def findings(net, fresh_nodes):
    """Values come from sampled cases, so they are possible together."""
    random = np.random.default_rng(1)
    nodes = None
    for case in bncore.sample(net, CHANGES + 1, seed=1).to_dict("records"):
        if fresh_nodes or nodes is None:
            nodes = random.choice(net.nodes, max(1, len(net.nodes) // 10), replace=False).tolist()
        yield {node: case[node] for node in nodes}


def ours(net, changes):
    engine, nodes = bncore.Engine(net), net.nodes

    def answer(evidence):
        beliefs = engine.query(evidence)
        return [beliefs.array(node) for node in nodes]

    return _median(answer, changes)


def theirs(net, changes, threads):
    peer, nodes = to_pyagrum(net), net.nodes
    engine = gum.LazyPropagation(peer)
    engine.setNumberOfThreads(threads)
    observed = set()

    def answer(evidence):
        # On the same nodes, updating lets pyAgrum keep its tree.
        (engine.updateEvidence if observed == evidence.keys() else engine.setEvidence)(evidence)
        observed.clear()
        observed.update(evidence)
        engine.makeInference()
        return [engine.posterior(node) for node in nodes]

    seconds, posteriors = _median(answer, changes)
    return seconds, [posterior.toarray() for posterior in posteriors]


def _median(answer, changes):
    """The first answer, which plans, is not counted."""
    times = []
    for evidence in changes:
        seconds, result = timed(lambda evidence=evidence: answer(evidence))
        times.append(seconds)
    return statistics.median(times[1:]), result


def main():
    header("Network", "New nodes", "pyAgrum", "Ratio", "Same nodes", "pyAgrum", "Ratio")
    ratios, worst = {True: [], False: []}, 0.0
    for name, net in networks():
        cells = []
        for fresh_nodes in ratios:
            changes = list(findings(net, fresh_nodes))
            seconds, beliefs = ours(net, changes)
            runs = (theirs(net, changes, threads) for threads in THREAD_COUNTS)
            peer_seconds, expected = min(runs, key=lambda run: run[0])
            worst = max(worst, np.abs(np.concatenate(beliefs) - np.concatenate(expected)).max())
            ratios[fresh_nodes].append(peer_seconds / seconds)
            cells += [ms(seconds), ms(peer_seconds), f"{peer_seconds / seconds:.1f}×"]
        row(name, *cells)
    fresh, same = (f"**{statistics.geometric_mean(each):.1f}×**" for each in ratios.values())
    row("Geometric mean", "", "", fresh, "", "", same)
    print(f"\nLargest difference between the two engines' beliefs: {worst:.0e}.")
