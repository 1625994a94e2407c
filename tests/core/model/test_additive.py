"""Additive nodes, against their formula and against the plain tables that they stand for."""

import itertools
import json

import numpy as np
import pytest
from oracles import random_network, with_additive_node
from scipy.special import softmax

import bncore
from bncore import BncoreError, LimitError, Network


def small(size, seed=0):
    return with_additive_node(random_network(seed, nodes=4, least_states=2), seed, size)


@pytest.mark.parametrize("size", [0, 2, 3])
def test_the_table_follows_the_formula(size):
    node = small(size).node("Y")
    additive = node.additive
    (pair,) = additive.pairs
    for states in itertools.product(*map(range, additive.parent_sizes)):
        scores = additive.intercept + pair.effects[states[pair.first], states[pair.second]]
        scores = scores + sum(
            own[state] for own, state in zip(additive.effects, states, strict=True)
        )
        assert node.table[states] == pytest.approx(softmax(scores) if size else [*scores, 0.7])


@pytest.mark.parametrize("size", [0, 3])
@pytest.mark.parametrize(
    "edit",
    [
        lambda net: net.add_node("New").add_arc("New", "Y"),
        lambda net: net.add_continuous_node("New").add_arc("New", "Y"),
        lambda net: net.reorder_parents("Y", net.parents("Y")[::-1]),
        lambda net: net.reorder_states(net.nodes[0], net.states(net.nodes[0])[::-1]),
        lambda net: net.add_state(net.nodes[1], "new"),
        lambda net: net.remove_state(net.nodes[0], "s0"),
        lambda net: net.remove_arc(net.nodes[1], "Y", np.eye(len(net.states(net.nodes[1])))[1]),
    ],
)
def test_an_edit_keeps_it_additive_and_does_what_it_would_to_the_table(size, edit):
    net = small(size)
    edited = edit(net)
    expected = edit(net.tabulated())
    assert edited.node("Y").additive
    ours, theirs = (
        bncore.Engine(each).query({"New": 1.0} if each.continuous_nodes[-1:] == ["New"] else {})
        for each in (edited, expected)
    )
    assert ours.distance(theirs) < 1e-9


def test_its_own_states_can_be_added_reordered_and_removed():
    def edit(net):
        net = net.add_state("Y", "new").remove_state("Y", "y1")
        return net.reorder_states("Y", ["new", "y2", "y0"])

    assert edit(small(3)).cpt("Y") == pytest.approx(edit(small(3).tabulated()).cpt("Y"))


def test_taking_a_parent_from_a_continuous_node_keeps_its_mean_and_variance():
    net = with_additive_node(Network().add_node("A").add_node("B").add_node("C"), 0, 0)
    before, after = (bncore.infer(each)["Y"] for each in (net, net.remove_arc("C", "Y")))
    assert after == pytest.approx(before)


@pytest.mark.parametrize("size", [0, 3])
def test_it_is_saved_as_its_few_numbers(size, tmp_path):
    net = random_network(1, nodes=70, least_states=2).add_continuous_node("X")
    net = with_additive_node(net, 1, size)
    net = net.add_state("Y", "never") if size else net
    bncore.write_network(net, tmp_path / "a.bn.json")
    assert bncore.read_network(tmp_path / "a.bn.json") == net
    assert len((tmp_path / "a.bn.json").read_text().splitlines()[-3]) < 20_000
    with pytest.raises(LimitError, match='full table of "Y"'):
        net.set_plain("Y")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"intercept": [0, 1, 2]}, "needs 2 number"),
        ({"intercept": [None, None]}, "out of range"),
        ({"intercept": [0, 1e200]}, "out of range"),
        ({"effects": []}, "needs 2 number"),
        ({"effects": [[[0, 1], [2]]]}, "equally long"),
        ({"pairs": [{"parents": [0, 9], "effects": []}]}, "two of its discrete parents"),
        ({"sd": 1}, "needs 2 number"),
    ],
)
def test_damaged_numbers_are_refused(damage, message, tmp_path):
    path = tmp_path / "a.bn.json"
    bncore.write_network(small(2), path)
    content = json.loads(path.read_text())
    content["nodes"][-1]["additive"] |= damage
    path.write_text(json.dumps(content))
    with pytest.raises(BncoreError, match=message):
        bncore.read_network(path)
