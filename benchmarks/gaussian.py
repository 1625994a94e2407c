"""Gaussian hill climbing with BIC on 10,000 rows, beside R's bnlearn"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bncore
from benchmarks.timing import header, ms, network, row, timed

REPEATS = 3
PEER = f"""
suppressMessages(library(bnlearn))
table <- read.csv(commandArgs(TRUE)[1])
seconds <- min(replicate({REPEATS}, system.time(graph <<- hc(table, score = "bic-g"))["elapsed"]))
cat(seconds, score(graph, table, type = "bic-g"))
"""


def main():
    rscript = os.environ.get("RSCRIPT") or shutil.which("Rscript")
    if not rscript:
        sys.exit("This needs R with bnlearn. Put Rscript on the path, or name it in RSCRIPT.")
    header("Network", "Whole job", "BIC", "bnlearn's search", "Its BIC", "Ratio")
    for name in ("ecoli70", "arth150"):
        table = bncore.sample(network(name), 10_000, seed=0)
        runs = (
            timed(lambda table=table: bncore.learn(table, "hill-climb", "bic"))
            for _ in range(REPEATS)
        )
        seconds, learned = min(runs, key=lambda run: run[0])
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(file := Path(folder, "cases.csv"), index=False)
            printed = subprocess.check_output([rscript, "-e", PEER, file])
        peer, score = map(float, printed.split())
        row(
            name,
            ms(seconds),
            f"{learned.score:,.0f}",
            ms(peer),
            f"{score:,.0f}",
            f"**{peer / seconds:.0f}×**",
        )
