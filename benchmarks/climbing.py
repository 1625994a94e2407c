"""Hill climbing with BIC"""

import statistics

import numpy as np

import bncore
from benchmarks.peers import THREAD_COUNTS, learner
from benchmarks.timing import header, ms, network, row, timed
from bncore.data.columns import prepare
from bncore.learning.structure import Options, find_graph

NETWORKS = ("child", "insurance", "alarm", "hailfinder", "hepar2", "win95pts")
REPEATS = 2


def ours(table):
    """Seconds for the search on a loaded table, and from DataFrame to fitted network."""
    cases = prepare(table).cases
    search, _ = timed(lambda: find_graph(cases, Options("hill-climb", "bic"), bncore.Watch()))
    return search, timed(lambda: bncore.learn(table, "hill-climb", "bic"))[0]


def theirs(table, threads):
    loading, peer = timed(lambda: learner(table, threads))
    peer.useGreedyHillClimbing()
    peer.useScoreBIC()
    peer.useNoPrior()
    search, dag = timed(peer.learnDAG)
    peer.useSmoothingPrior(1)
    return search, loading + search + timed(lambda: peer.learnParameters(dag))[0]


def main():
    header("Network", "Rows", "Search", "pyAgrum", "Ratio", "Whole job", "pyAgrum", "Ratio")
    for rows in (10_000, 100_000):
        ratios = []
        for name in NETWORKS:
            table = bncore.sample(network(name), rows, seed=rows)
            own = np.min([ours(table) for _ in range(REPEATS)], axis=0)
            peer = np.min([theirs(table, threads) for threads in THREAD_COUNTS * REPEATS], axis=0)
            ratios.append(peer / own)
            cells = ((ms(a), ms(b), f"{b / a:.1f}×") for a, b in zip(own, peer, strict=True))
            row(name, f"{rows:,}", *next(cells), *next(cells))
        means = (f"**{statistics.geometric_mean(each):.1f}×**" for each in np.transpose(ratios))
        row("Geometric mean", f"{rows:,}", "", "", next(means), "", "", next(means))
