"""The same job in pyAgrum or R's bnlearn, for benchmarks and as a test oracle."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyagrum as gum

THREAD_COUNTS = sorted({1, os.cpu_count() or 1})
R_START = """
suppressMessages(library(bnlearn))
best_time <- function(job) {
  times <- c()
  while (length(times) < 3 && sum(times) < 2) {
    start <- Sys.time()
    result <- eval.parent(substitute(job))
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  cat(min(times), "")
  result
}
"""


def bnlearn(script, table=None, kind="factor"):
    """The numbers that an R script about `table` prints; `best_time` prints a job's seconds."""
    rscript = os.environ.get("RSCRIPT") or shutil.which("Rscript")
    if not rscript:
        sys.exit("This needs R with bnlearn. Put Rscript on the path, or name it in RSCRIPT.")
    with tempfile.TemporaryDirectory() as folder:
        if table is not None:
            table.to_csv(Path(folder, "cases.csv"), index=False)
            script = f'table <- read.csv("cases.csv", colClasses="{kind}", na.strings="")\n{script}'
        Path(folder, "job.R").write_text(R_START + script)
        return list(map(float, subprocess.check_output([rscript, "job.R"], cwd=folder).split()))


def to_pyagrum(net):
    """Filled from arrays, since pyAgrum's BIF reader keeps only single precision."""
    peer = gum.BayesNet()
    for name in net.nodes:
        peer.add(gum.LabelizedVariable(name, name, net.states(name)))
    for parent, child in net.arcs:
        peer.addArc(parent, child)
    for name in net.nodes:
        family = [*net.parents(name), name]
        # pyAgrum lists a table's variables fastest first.
        axes = [family.index(each) for each in reversed(peer.cpt(name).names)]
        peer.cpt(name)[:] = np.ascontiguousarray(net.cpt(name).transpose(axes))
    return peer


def learner(table, threads):
    """pyAgrum's learner with the table already loaded, so that only its search is timed."""
    peer = gum.BNLearner(table)
    peer.setNumberOfThreads(threads)
    return peer


def arcs_of(dag, peer):
    return [(peer.nameFromId(parent), peer.nameFromId(child)) for parent, child in dag.arcs()]


def to_diagram(net):
    peer = gum.InfluenceDiagram()
    adders = {
        "chance": peer.addChanceNode,
        "decision": peer.addDecisionNode,
        "utility": peer.addUtilityNode,
    }
    for name in net.nodes:
        adders[net.node(name).role](gum.LabelizedVariable(name, name, net.states(name) or ["0"]))
    for parent, child in net.arcs:
        peer.addArc(parent, child)
    for node in (node for node in map(net.node, net.nodes) if node.role != "decision"):
        own, table = (peer.cpt, node.table) if node.states else (peer.utility, node.table[..., :1])
        axes = [[*node.parents, node.name].index(each) for each in reversed(own(node.name).names)]
        own(node.name)[:] = np.ascontiguousarray(table.transpose(axes))
    return peer


def best_utility(peer, order):
    engine = gum.ShaferShenoyLIMIDInference(peer)
    engine.addNoForgettingAssumption(order)
    engine.makeInference()
    return engine.MEU()["mean"]
