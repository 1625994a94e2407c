"""Samples per second on Alarm, with three findings"""

import pyagrum as gum

import bncore
from benchmarks.peers import to_pyagrum
from benchmarks.timing import header, network, row, timed

EVIDENCE = {"BP": "LOW", "HRBP": "HIGH", "SAO2": "LOW"}
PEER_SECONDS = 3


def theirs(net, engine_class, exact):
    peer = to_pyagrum(net)
    engine = engine_class(peer)
    if engine_class is gum.GibbsSampling:
        # By default it redraws only some nodes per sample. Ours redraws all, so this must too.
        engine.setNbrDrawnVar(len(net.nodes) - len(EVIDENCE))
    engine.setEvidence(EVIDENCE)
    engine.setEpsilon(1e-300)
    engine.setMinEpsilonRate(1e-300)
    engine.setMaxIter(10**9)
    engine.setMaxTime(PEER_SECONDS)
    seconds, _ = timed(engine.makeInference)
    gaps = (abs(engine.posterior(n).toarray() - exact.array(n)).max() for n in net.nodes)
    return engine.nbrIterations() / seconds, max(gaps)


def main():
    net = network("alarm")
    exact = bncore.Engine(net).query(EVIDENCE)
    approximate = bncore.approximate
    header("Method", "Samples", "Per second", "Error", "pyAgrum per second", "Its error", "Ratio")
    for method, peer in (
        ("likelihood-weighting", gum.WeightedSampling),
        ("gibbs", gum.GibbsSampling),
    ):
        peer_rate, peer_error = theirs(net, peer, exact)
        for samples in (10_000, 100_000):
            seconds, beliefs = timed(lambda: approximate(net, EVIDENCE, method, samples, 0))  # noqa: B023
            rate = samples / seconds
            ours = f"{samples:,}", f"{rate:,.0f}", f"{beliefs.distance(exact):.4f}"
            row(
                method,
                *ours,
                f"{peer_rate:,.0f}",
                f"{peer_error:.4f}",
                f"**{rate / peer_rate:.0f}×**",
            )
