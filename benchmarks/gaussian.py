"""Gaussian hill climbing with BIC on 10,000 rows, beside R's bnlearn"""

import bncore
from benchmarks.peers import bnlearn
from benchmarks.timing import header, ms, network, row, timed

REPEATS = 3
PEER = """graph <- best_time(hc(table, score = "bic-g"))
cat(score(graph, table, type = "bic-g"))"""


def main():
    header("Network", "Whole job", "BIC", "bnlearn's search", "Its BIC", "Ratio")
    for name in ("ecoli70", "arth150"):
        table = bncore.sample(network(name), 10_000, seed=0)
        runs = (
            timed(lambda table=table: bncore.learn(table, "hill-climb", "bic"))
            for _ in range(REPEATS)
        )
        seconds, learned = min(runs, key=lambda run: run[0])
        peer, score = bnlearn(PEER, table, "numeric")
        row(
            name,
            ms(seconds),
            f"{learned.score:,.0f}",
            ms(peer),
            f"{score:,.0f}",
            f"**{peer / seconds:.0f}×**",
        )
