"""What the benchmarks share: the outside networks, a stopwatch, and Markdown rows."""

import itertools
import os
import statistics
import sys
import time
from pathlib import Path

import bncore


def network_file(name):
    folder = os.environ.get("BNCORE_CORPUS")
    if not folder:
        sys.exit("Set BNCORE_CORPUS to a folder whose networks/ holds the bnlearn repository.")
    places = f"networks/{name}.bif*", f"gaussian/{name}.json"
    return next(itertools.chain(*map(Path(folder).resolve().glob, places)))


def network(name):
    return bncore.read_network(network_file(name))


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def median_seconds(work, repeats=3):
    return statistics.median(timed(work)[0] for _ in range(repeats))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    row(*cells)
    print("|---" * len(cells) + "|")


def ms(seconds):
    return f"{1000 * seconds:,.0f} ms" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"
