"""A new kind of distribution works everywhere once it gives its probabilities."""

import math

import numpy as np
import pytest

import bncore
from bncore import BncoreError, Engine, Network
from bncore.model.distributions import Dense, Gaussian, Rule


class AtLeast(Rule):
    """In its first state if at least so many parents are in theirs."""

    key = "at_least"
    title = "gate"

    def __init__(self, parent_sizes, least):
        super().__init__(parent_sizes, 2)
        self.least = least

    @property
    def numbers(self):
        return [np.array([self.least])]

    def checked(self, declaration):
        return self

    def probabilities(self, states):
        is_on = sum(own == 0 for own in states) >= self.least
        return np.stack([is_on, ~is_on], axis=-1) * 1.0

    def to_json(self):
        return self.least


def two_of(count):
    net = Network()
    for number in range(count):
        net = net.add_node(f"part {number}", table=[0.2, 0.8])
    return net.add_node("Fails", parents=net.nodes).set_cpt("Fails", AtLeast((2,) * count, 2))


def test_every_engine_takes_a_new_rule():
    net = two_of(5)
    expected = sum(math.comb(5, n) * 0.2**n * 0.8 ** (5 - n) for n in range(2, 6))
    assert Engine(net).query()["Fails"]["yes"] == pytest.approx(expected)
    assert bncore.propagate(net).beliefs["Fails"]["yes"] == pytest.approx(expected)
    assert bncore.track(net, [{}])[0]["Fails"]["yes"] == pytest.approx(expected)
    table = bncore.sample(net, 200, seed=0)
    assert ((table == "yes").iloc[:, :5].sum(axis=1) >= 2).equals(table["Fails"] == "yes")
    assert bncore.predict(net, table, "Fails")["predicted Fails"].tolist() == list(table["Fails"])
    weighted = bncore.approximate(net, {"Fails": "yes"})
    assert weighted.evidence_probability == pytest.approx(expected, abs=0.02)
    mixed = net.add_continuous_node("Cost", ["Fails"], [100, 0])
    assert Engine(mixed).query()["Cost"].mean == pytest.approx(100 * expected)


def test_an_edit_that_a_rule_does_not_know_leaves_a_table_with_the_same_beliefs():
    net = two_of(3)
    edited = net.add_node("Weather").add_arc("Weather", "Fails").add_state("Fails", "unknown")
    assert isinstance(edited.node("Fails").distribution, Dense)
    before, after = (Engine(each).query()["Fails"]["yes"] for each in (net, edited))
    assert after == pytest.approx(before)


def test_a_continuous_kind_that_is_not_gaussian_is_refused_by_exact_inference(monkeypatch):
    net = Network().add_continuous_node("X")
    monkeypatch.setattr("bncore.inference.compiled.Gaussian", type("Other", (Gaussian,), {}))
    with pytest.raises(BncoreError, match="linear and Gaussian"):
        Engine(net).query()
