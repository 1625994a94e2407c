"""Forward sampling, beside bnlearn's rbn"""

import statistics

import bncore
from benchmarks.peers import bnlearn
from benchmarks.timing import header, ms, network, network_file, row, timed

NETWORKS = ("asia", "alarm", "hailfinder", "barley", "pigs")
ROWS = (1_000, 100_000, 1_000_000)


def main():
    header("Network", *(f"{rows:,} rows" for rows in ROWS))
    ratios = []
    for name in NETWORKS:
        net, cells = network(name), []
        draws = "".join(f"\ndrawn <- best_time(rbn(net, {rows}))" for rows in ROWS)
        peers = bnlearn(f'net <- read.bif("{network_file(name).as_posix()}"){draws}')
        for rows, peer in zip(ROWS, peers, strict=True):
            seconds = min(timed(lambda n=net, r=rows: bncore.sample(n, r))[0] for _ in range(3))
            ratios.append(peer / seconds)
            cells.append(f"{ms(seconds)} against {ms(peer)}: {ratios[-1]:.1f}×")
        row(name, *cells)
    print(f"\nGeometric mean: **{statistics.geometric_mean(ratios):.1f}×**.")
