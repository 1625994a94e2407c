"""Reading BIF, from the file to a checked network"""

import gzip
import os
import tempfile
from pathlib import Path

import pyagrum as gum
from pgmpy.readwrite import BIFReader

import bncore
from benchmarks.timing import header, median_seconds, ms, row, timed

NAMES = ("alarm", "andes", "pigs", "pathfinder", "link", "munin", "barley")


def main():
    header("Network", "Time", "pyAgrum", "Ratio", "pgmpy", "Ratio")
    for name in NAMES:
        source = next(Path(os.environ["BNCORE_CORPUS"]).glob(f"networks/{name}.bif*"))
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "plain.bif"))
            content = source.read_bytes()
            Path(path).write_bytes(gzip.decompress(content) if source.suffix == ".gz" else content)
            ours = median_seconds(lambda path=path: bncore.read_network(path))
            agrum = median_seconds(lambda path=path: gum.loadBN(path))
            pgmpy, _ = timed(lambda path=path: BIFReader(path).get_model())
        row(name, ms(ours), ms(agrum), f"{agrum / ours:.1f}×", ms(pgmpy), f"{pgmpy / ours:.0f}×")
