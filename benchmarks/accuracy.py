"""Structural Hamming distance of the default learner"""

import os

import numpy as np

import bncore
from benchmarks.peers import THREAD_COUNTS, arcs_of, learner
from benchmarks.timing import header, network, row, timed
from bncore.graph.equivalence import differences

NETWORKS = ("asia", "sachs", "child", "insurance", "alarm", "hailfinder", "hepar2", "win95pts")
SAMPLE_SIZES = (1_000, 10_000, 10_000)
# The defaults were chosen on seeds below 1,000.
SEED = int(os.environ.get("SEED", 5000))


def samples(net, seed):
    for number, rows in enumerate(SAMPLE_SIZES):
        columns = np.random.default_rng(seed + number).permutation(net.nodes).tolist()
        yield bncore.sample(net, rows, seed + number)[columns]


def miic(table, threads):
    peer = learner(table, threads)
    peer.useMIIC()
    seconds, dag = timed(peer.learnDAG)
    return seconds, arcs_of(dag, peer)


def main():
    header("Network", "Distance", "pyAgrum MIIC", "Time", "MIIC's time")
    totals = np.zeros(4)
    for number, name in enumerate(NETWORKS):
        net, sums = network(name), np.zeros(4)
        for table in samples(net, SEED + 10 * number):
            seconds, learned = timed(lambda table=table: bncore.learn(table))
            peer_seconds, peer_arcs = min(miic(table, threads) for threads in THREAD_COUNTS)
            wrong = [len(differences(arcs, net.arcs)) for arcs in (learned.network.arcs, peer_arcs)]
            sums += [*wrong, seconds, peer_seconds]
        totals += sums
        row(name, f"{sums[0]:.0f}", f"{sums[1]:.0f}", f"{sums[2]:.1f} s", f"{sums[3]:.1f} s")
    distance = f"{totals[0]:.0f} (**{totals[0] / totals[1]:.2f}** of MIIC's)"
    row("Total", distance, f"{totals[1]:.0f}", f"{totals[2]:.1f} s", f"{totals[3]:.1f} s")
