"""The bootstrap on a local Dask cluster"""

import joblib
from distributed import Client

import bncore
from benchmarks.timing import header, network, row, timed


def main():
    table = bncore.sample(network("alarm"), 5000, seed=0)
    seconds, alone = timed(lambda: bncore.bootstrap(table, 40))
    header("40 resamples of 5,000 Alarm rows", "Time", "Same result")
    row("One process", f"{seconds:.1f} s", "")
    cluster = Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, joblib.parallel_config(backend="dask"):
        seconds, shared = timed(lambda: bncore.bootstrap(table, 40, n_jobs=-1))
    row("Dask, two workers", f"{seconds:.1f} s", "yes" if shared == alone else "no")
