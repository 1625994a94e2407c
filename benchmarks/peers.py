"""The same network in pyAgrum, for benchmarks and as a test oracle."""

import numpy as np
import pyagrum as gum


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
