"""Solving random influence diagrams, from the diagram to its policies"""

import statistics

import bncore
from benchmarks.peers import best_utility, to_diagram
from benchmarks.timing import header, ms, row, timed
from tests.diagrams import random_diagram

SHAPES = ((24, 3, 3), (32, 4, 4), (50, 5, 5))
SEEDS = range(100, 110)


def ours(net):
    solution = bncore.decide(net)
    return solution.expected_utility, solution.policy


def main():
    header(
        "Chance, decision and utility nodes",
        "Median time",
        "pyAgrum",
        "Ratio",
        "Lowest ratio",
        "pyAgrum falls short",
    )
    ours(random_diagram(0))
    for shape in SHAPES:
        times, short = [], 0
        for seed in SEEDS:
            net = random_diagram(seed, *shape, most_states=4, reach=8)
            peer = to_diagram(net)
            seconds, (utility, _) = timed(lambda net=net: ours(net))
            peer_seconds, expected = timed(
                lambda peer=peer, net=net: best_utility(peer, net.decisions)
            )
            assert utility > expected - 1e-7
            short += utility > expected + 1e-7
            times.append((seconds, peer_seconds))
        ratios = [theirs / own for own, theirs in times]
        medians = (ms(statistics.median(each)) for each in zip(*times, strict=True))
        row(
            ", ".join(map(str, shape)),
            *medians,
            f"**{statistics.geometric_mean(ratios):.1f}×**",
            f"{min(ratios):.1f}×",
            f"{short} of {len(SEEDS)}",
        )
