import itertools
import math

import numpy as np
import pytest

from bncore import BncoreError, Network
from bncore.formats import native


def effect_of(count, states=("yes", "no"), cause_states=("yes", "no")):
    net = Network()
    for number in range(count):
        net = net.add_node(f"c{number}", cause_states)
    return net.add_node("E", states, net.nodes)


def test_ten_causes_take_eleven_numbers():
    chances = np.linspace(0.1, 0.9, 10)
    net = effect_of(10).set_noisy("E", chances, leak=0.05)
    for row in itertools.product([0, 1], repeat=10):
        spared = 0.95 * math.prod(1 - p for p, off in zip(chances, row, strict=True) if not off)
        assert net.cpt("E")[row][1] == pytest.approx(spared)
    assert native.parse(native.dump(net)).network.node("E").noisy == net.node("E").noisy


def test_noisy_max_is_the_worst_of_independent_draws():
    rng = np.random.default_rng(0)
    causes, leak = rng.dirichlet([1, 1, 1], (2, 3)), rng.dirichlet([1, 1, 1])
    net = effect_of(2, ["bad", "mild", "none"], [*"abc"]).set_noisy("E", causes[..., :2], leak[:2])
    expected = np.zeros((3, 3, 3))
    for a, b, x, y, z in itertools.product(range(3), repeat=5):
        expected[a, b, min(x, y, z)] += causes[0, a, x] * causes[1, b, y] * leak[z]
    assert net.cpt("E") == pytest.approx(expected)


def test_the_form_follows_edits_or_is_given_up():
    net = effect_of(2).set_noisy("E", [0.9, 0.4], 0.1)
    assert net.set_plain("E").set_noisy("E").cpt("E") == pytest.approx(net.cpt("E"))
    assert net.add_node("new").add_arc("new", "E").node("E").noisy
    assert net.remove_arc("c0", "E").node("E").noisy
    assert net.set_cpt("E", [[0.5, 0.5]] * 4).node("E").noisy is None
    for causes in ([0.9], [0.9, 1.2], [0.9, math.nan], "ab"):
        with pytest.raises(BncoreError):
            net.set_noisy("E", causes)
