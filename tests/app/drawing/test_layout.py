import itertools

import numpy as np
import pytest

from bnapp.drawing import graphs, layout
from bnapp.state import examples

STAGE = np.array([867, 535])
"""What Fit can use at 1366 by 768."""


def long_graph(count, seed):
    """As learning finds them: each node has a few of those before it as its parents."""
    random = np.random.default_rng(seed)
    boxes = {
        str(node): (random.integers(124, 200), 30 + 20 * random.integers(2, 6))
        for node in range(count)
    }
    chain = list(itertools.pairwise(boxes))
    others = [(str(random.integers(node - 1)), str(node)) for node in range(2, count)]
    return boxes, chain + others


@pytest.mark.parametrize("count", [9, 14, 20, 24])
def test_a_long_graph_fits_the_canvas_with_legible_text(count):
    boxes, arcs = long_graph(count, seed=count)
    places = layout.fitted(boxes, arcs)
    centres = np.array(list(places.values()))
    halves = np.array(list(boxes.values())) / 2
    extent = (centres + halves).max(axis=0) - (centres - halves).min(axis=0)
    assert 14 * (STAGE / extent).min() >= 10
    for one, other in itertools.combinations(range(count), 2):
        assert (abs(centres[one] - centres[other]) - halves[one] - halves[other]).max() >= 25
    assert places == layout.fitted(boxes, arcs)


@pytest.mark.parametrize("name", ["Sprinkler", "Burglary", "Asia"])
def test_a_graph_that_can_be_read_in_layers_keeps_them(name):
    net = examples.network(name)
    boxes = {node: layout.box_size(net.node(node)) for node in net.nodes}
    assert layout.fitted(boxes, net.arcs) == layout.layered(boxes, net.arcs)


def test_a_stronger_arc_is_wider():
    styles = graphs.strength_styles(examples.network("Asia"))
    slight = styles["Visit to Asia", "Tuberculosis"]
    assert slight["strength"] == 0.04
    assert styles["Smoker", "Bronchitis"]["weight"] > 1.5 * slight["weight"]
