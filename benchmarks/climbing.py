"""Hill climbing with BIC"""

import statistics

import bncore
from benchmarks.peers import THREAD_COUNTS, learner
from benchmarks.timing import header, median_seconds, ms, network, row, timed

NETWORKS = ("child", "insurance", "alarm", "hailfinder", "hepar2", "win95pts")


def theirs(table, threads):
    peer = learner(table, threads)
    peer.useGreedyHillClimbing()
    peer.useScoreBIC()
    peer.useNoPrior()
    return timed(peer.learnDAG)[0]


def main():
    header("Network", "10,000 rows", "pyAgrum", "Ratio", "100,000 rows", "pyAgrum", "Ratio")
    ratios = {10_000: [], 100_000: []}
    for name in NETWORKS:
        cells = []
        for rows in ratios:
            table = bncore.sample(network(name), rows, seed=rows)
            seconds = median_seconds(lambda table=table: bncore.learn(table, "hill-climb", "bic"))
            peer_seconds = min(theirs(table, threads) for threads in THREAD_COUNTS * 2)
            ratios[rows].append(peer_seconds / seconds)
            cells += [ms(seconds), ms(peer_seconds), f"{peer_seconds / seconds:.1f}×"]
        row(name, *cells)
    small, large = (f"**{statistics.geometric_mean(each):.1f}×**" for each in ratios.values())
    row("Geometric mean", "", "", small, "", "", large)
