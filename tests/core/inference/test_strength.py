import numpy as np
import pytest

import bncore
from bncore.inference import arc_strengths
from bncore.model.distributions import NoisyMax


def test_a_table_gives_each_parent_its_mean_largest_shift():
    rows = [[0.9, 0.1], [0.5, 0.5], [0.6, 0.4], [0.3, 0.7], [0.1, 0.9], [0.5, 0.5]]
    net = bncore.Network().add_node("A").add_node("B", ["x", "y", "z"]).add_node("Idle")
    net = net.add_node("C", parents=["A", "B"], table=rows).add_arc("Idle", "C")
    expected = {("A", "C"): (0.6 + 0.4 + 0.1) / 3, ("B", "C"): 0.4, ("Idle", "C"): 0}
    assert arc_strengths(net) == pytest.approx(expected)


def test_a_noisy_node_needs_no_table():
    chances = np.linspace(0.1, 0.9, 60)
    causes = [bncore.Node(f"Cause {n}", ("no", "yes"), (), None) for n in range(60)]
    noisy = NoisyMax([np.array([[0, 1], [p, 1 - p]]) for p in chances], np.array([0.2, 0.8]))
    effect = bncore.Node("Effect", ("yes", "no"), tuple(cause.name for cause in causes), noisy)
    strengths = arc_strengths(bncore.Network([*causes, effect]))
    assert list(strengths.values()) == pytest.approx(0.8 * chances)


def test_arcs_into_other_kinds_of_node_have_none():
    net = bncore.Network().add_node("A").add_node("B", parents=["A"]).add_node("C", parents=["A"])
    assert list(arc_strengths(net.reset_node("C", ()))) == [("A", "B")]
    assert list(arc_strengths(net.reset_node("C", ["go", "stay"], "decision"))) == [("A", "B")]
