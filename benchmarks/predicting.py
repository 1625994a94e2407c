"""Predicting one node of Alarm for 100,000 rows with 20% blanks"""

import numpy as np
import pyagrum as gum

import bncore
from benchmarks.peers import THREAD_COUNTS, to_pyagrum
from benchmarks.timing import header, ms, network, row, timed

ROWS, PEER_ROWS, TARGET = 100_000, 2000, "HYPOVOLEMIA"


def theirs(net, table, threads):
    peer = to_pyagrum(net)
    engine = gum.LazyPropagation(peer)
    engine.setNumberOfThreads(threads)
    engine.addTarget(TARGET)
    cases = [{k: v for k, v in case.items() if v == v} for case in table.to_dict("records")]

    def answer(case):
        engine.setEvidence(case)
        return engine.posterior(TARGET).tolist()[0]

    return timed(lambda: list(map(answer, cases)))


def main():
    net = network("alarm")
    table = bncore.sample(net, ROWS, seed=0).drop(columns=TARGET)
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.2)
    seconds, scored = timed(lambda: bncore.predict(net, table, TARGET))
    peer, expected = min(theirs(net, table.head(PEER_ROWS), n) for n in THREAD_COUNTS)
    assert np.allclose(scored.iloc[:PEER_ROWS, 1], expected)
    peer *= ROWS / PEER_ROWS
    header("Time", f"A pyAgrum loop, scaled from {PEER_ROWS:,} rows", "Ratio")
    row(ms(seconds), ms(peer), f"**{peer / seconds:.0f}×**")
