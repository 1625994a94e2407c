"""The first answer, planning included"""

import statistics

import pyagrum as gum

import bncore
from benchmarks.evidence import findings, networks
from benchmarks.peers import THREAD_COUNTS, to_pyagrum
from benchmarks.timing import header, ms, network, row, timed
from bncore.inference import subnetworks

REPEATS = 5
TOO_SLOW_FOR_PYAGRUM = ("link", "munin1")


def ours(net, evidence):
    def answer():
        beliefs = bncore.Engine(net).query(evidence)
        return [beliefs.array(node) for node in net.nodes]

    # Plans are cached by structure, and would make a repeat no first answer.
    subnetworks.whole_layout.cache_clear()
    subnetworks.layouts_for_marginals.cache_clear()
    return timed(answer)[0]


def theirs(net, evidence, threads):
    peer = to_pyagrum(net)

    def answer():
        engine = gum.LazyPropagation(peer)
        engine.setNumberOfThreads(threads)
        engine.setEvidence(evidence)
        engine.makeInference()
        return [engine.posterior(node) for node in net.nodes]

    return timed(answer)[0]


def median(run, *arguments):
    return statistics.median(run(*arguments) for _ in range(REPEATS))


def main():
    header("Network", "Time", "pyAgrum", "Ratio")
    ratios = []
    for name, net in networks():
        evidence = next(findings(net, True))
        seconds = median(ours, net, evidence)
        peer = min(median(theirs, net, evidence, threads) for threads in THREAD_COUNTS)
        ratios.append(peer / seconds)
        row(name, ms(seconds), ms(peer), f"{ratios[-1]:.1f}×")
    row("Geometric mean", "", "", f"**{statistics.geometric_mean(ratios):.1f}×**")
    for name in TOO_SLOW_FOR_PYAGRUM:
        net = network(name)
        for label, evidence in ("no findings", {}), ("findings", next(findings(net, True))):
            row(f"{name}, {label}", ms(median(ours, net, evidence)), "not run", "")
