"""The first answer, planning included"""

import statistics

import pyagrum as gum

import bncore
from benchmarks.evidence import NETWORKS, findings
from benchmarks.peers import THREAD_COUNTS, to_pyagrum
from benchmarks.timing import header, ms, network, row, timed

TOO_SLOW_FOR_PYAGRUM = ("link", "munin1")


def ours(net, evidence):
    beliefs = bncore.Engine(net).query(evidence)
    return [beliefs.array(node) for node in net.nodes]


def theirs(net, evidence, threads):
    peer = to_pyagrum(net)

    def answer():
        engine = gum.LazyPropagation(peer)
        engine.setNumberOfThreads(threads)
        engine.setEvidence(evidence)
        engine.makeInference()
        return [engine.posterior(node) for node in net.nodes]

    return timed(answer)[0]


def main():
    header("Network", "Time", "pyAgrum", "Ratio")
    ratios, warm = [], network("asia")
    ours(warm, {})
    theirs(warm, {}, 1)
    for net, name in ((network(name), name) for name in NETWORKS):
        evidence = next(findings(net, True))
        # Plans are cached by structure, so only one run is a first.
        seconds, _ = timed(lambda net=net, evidence=evidence: ours(net, evidence))
        peer = min(theirs(net, evidence, threads) for threads in THREAD_COUNTS)
        ratios.append(peer / seconds)
        row(name, ms(seconds), ms(peer), f"{ratios[-1]:.1f}×")
    row("Geometric mean", "", "", f"**{statistics.geometric_mean(ratios):.1f}×**")
    for net, name in ((network(name), name) for name in TOO_SLOW_FOR_PYAGRUM):
        row(f"{name}, no findings", ms(timed(lambda net=net: ours(net, {}))[0]), "not run", "")
