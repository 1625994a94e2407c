import json
import math
import re

import numpy as np
import pytest
from diagrams import oil
from driver import ROOT
from oracles import (
    paired_causes,
    random_network,
    sprinkler,
    table_of,
    with_additive_node,
)

import bncore
from bncore import BncoreError, Engine, LimitError, Network


def example(name):
    return bncore.read_network(ROOT / f"assets/examples/{name}.bn.json")


def test_a_discrete_network_is_kept_and_its_findings_become_plain():
    net = sprinkler()
    copy = bncore.portable(net, {"Cloudy": {"yes"}, "Rain": [2, 1]}, {"Sprinkler": "no"})
    assert (copy.network, copy.notes, copy.do) == (net, [], {"Sprinkler": "no"})
    assert copy.evidence == {"Cloudy": {"yes": 1, "no": 0}, "Rain": {"yes": 2, "no": 1}}
    assert json.loads(json.dumps(copy.program, allow_nan=False)) == copy.program


def test_no_count_of_rows_is_handed_on():
    learned = bncore.learn(table_of("AB", {"00": 31, "01": 7, "11": 43})).network
    copy = bncore.portable(learned)
    assert learned.node("A").experience
    assert not any(copy.network.node(name).experience for name in "AB")
    assert copy.program.keys() == {"nodes", "sizes", "families", "tables", "steps"}
    assert max(map(max, copy.program["tables"])) <= 1


def test_a_network_over_time_is_unrolled_from_left_to_right():
    net = example("umbrella-world").add_scenario("Wet start", {"Rain": "yes"})
    copy = bncore.portable(net, {"Umbrella": "yes", "Umbrella [2]": "yes"}, steps=3)
    beliefs = Engine(copy.network).query(copy.evidence)
    assert beliefs["Rain [1]"]["yes"] == pytest.approx(0.883357, abs=1e-6)
    assert copy.network.scenarios["Wet start"].evidence == {"Rain [1]": "yes"}
    across, down = zip(*(copy.network.node(f"Rain [{n}]").position for n in "123"), strict=True)
    assert across[0] < across[1] < across[2]
    assert len(set(down)) == 1
    assert "3 steps" in copy.notes[0]


def test_continuous_nodes_are_binned_and_numbers_fall_into_their_bins():
    net = Network().add_node("D", table=[0.7, 0.3])
    net = net.add_continuous_node("X", ["D"], intercept=[0, 3], sd=[1, 2])
    copy = bncore.portable(net.add_scenario("High", {"X": 9.0}), {"X": "9"})
    top = copy.network.states("X")[-1]
    assert copy.evidence == copy.network.scenarios["High"].evidence == {"X": top}
    assert copy.notes[0].startswith('Approximate: "X" is continuous')
    cut = copy.network.node("X").coding.cuts[-1]
    yes, no = 0.7 * math.erfc(cut / 2**0.5), 0.3 * math.erfc((cut - 3) / 2 / 2**0.5)
    belief = Engine(copy.network).query(copy.evidence)["D"]["yes"]
    assert belief == pytest.approx(yes / (yes + no), abs=0.005)


def causes():
    return random_network(0, nodes=9, most_parents=1, least_states=3)


def test_a_wide_logit_is_as_close_to_its_formula_as_the_note_says():
    net = with_additive_node(causes(), 0, 2)
    copy = bncore.portable(net)
    errors = np.abs(copy.network.cpt("Y") - net.cpt("Y"))
    mean, worst = (float(text) / 100 for text in re.findall(r"by (\d+\.?\d*\d|\d)", copy.notes[0]))
    assert errors.mean() <= mean
    assert errors.max() <= 2 * worst < 0.01
    assert len(copy.program["sizes"]) > len(net.nodes)
    findings = {"Y": "y1"}
    exact, chained = (Engine(each).query(findings) for each in (net.tabulated(), copy.network))
    for name in net.nodes:
        assert chained.array(name) == pytest.approx(exact.array(name), abs=0.001)


def test_a_wide_continuous_node_is_binned_by_its_formula():
    net = with_additive_node(random_network(0, nodes=7, most_parents=0, least_states=3), 0, 0)
    copy = bncore.portable(net)
    assert len(copy.notes) == 2
    means = net.coefficients("Y")[..., 0]
    below = np.vectorize(math.erfc)((means - copy.network.node("Y").coding.cuts[2]) / 0.7 / 2**0.5)
    assert copy.network.cpt("Y")[..., :3].sum(axis=-1) == pytest.approx(below / 2, abs=0.01)


def test_a_small_additive_node_is_exact():
    net = with_additive_node(random_network(0, nodes=3, least_states=2), 0, 3)
    copy = bncore.portable(net)
    assert not copy.notes
    assert copy.program["tables"][-1] == net.cpt("Y").ravel().tolist()


def test_a_model_too_large_is_refused_and_a_targets_part_is_exact_under_new_findings():
    net, effects = paired_causes(30)
    net = net.add_scenario("Kept", {"c0": "yes"})
    net = net.add_scenario("Cut", dict.fromkeys(effects, "yes"))
    with pytest.raises(LimitError, match=r"too large for a live page.*Name a target"):
        bncore.portable(net)
    copy = bncore.portable(net, {effects[-1]: "yes"}, target="c0")
    part = copy.network
    assert {"e1-0", "e29-0", effects[-1]} <= set(part.nodes) < set(net.nodes)
    assert list(part.scenarios) == ["Kept"]
    assert f"{len(part.nodes)} of the model’s 465 nodes" in copy.notes[0]
    findings = {"e1-0": "no", "e29-0": "yes"}
    whole = Engine(net).belief("c0", findings)
    assert Engine(part).belief("c0", findings) == pytest.approx(whole)
    with pytest.raises(LimitError, match='Even the part that bears on "c0"'):
        bncore.portable(net, dict.fromkeys(effects, "yes"), target="c0")


@pytest.mark.parametrize(
    ("net", "options", "message"),
    [
        (sprinkler(), {"steps": 3}, "does not run over time"),
        (sprinkler(), {"target": "Rian"}, 'Did you mean "Rain"'),
        (sprinkler(), {"evidence": {"Rain": "maybe"}}, 'no state "maybe"'),
        (example("umbrella-world"), {"steps": 0}, "steps"),
        (example("umbrella-world"), {"steps": 10**9}, "fewer steps"),
        (oil(), {"evidence": {"Result": "open"}}, "not decided yet"),
        (Network().add_decision("Act"), {}, "no utility node"),
    ],
)
def test_bad_input_is_named(net, options, message):
    with pytest.raises(BncoreError, match=message):
        bncore.portable(net, **options)
