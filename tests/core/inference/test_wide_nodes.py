"""Additive nodes with too many parents for a table, against the same networks with that table."""

import numpy as np
import pytest
from oracles import random_findings, random_network, with_additive_node

import bncore
from bncore.inference import compiled
from bncore.inference.gaussian import forecasts, queries, wide_forecasts

FEW = 6


@pytest.fixture(autouse=True)
def few_is_fewer(monkeypatch):
    """So that networks small enough for a table count as wide."""
    monkeypatch.setattr(compiled, "FEW_COMBINATIONS", FEW)
    monkeypatch.setattr(queries, "FEW_COMBINATIONS", FEW)


def wide(seed, size, child=False):
    net = with_additive_node(random_network(seed, 6, least_states=2), seed, size)
    if child and size:
        net = net.add_node("Z", parents=["Y"], table=[[0.8, 0.2], [0.3, 0.7], [0.5, 0.5]][:size])
    elif child:
        net = net.add_continuous_node("Z", ["Y"], weights=[1.0], sd=2)
    return net


def assert_within_errors(found, expected):
    errors = found.approximation.standard_errors
    for node in found:
        for key, value in found[node].items():
            assert abs(value - expected[node][key]) <= 4.5 * errors[node][key] + 1e-9


@pytest.mark.parametrize("size", [0, 2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_sampled_beliefs_are_marked_and_within_their_errors(seed, size):
    net = wide(seed, size, child=True)
    evidence, do = random_findings(net.ancestral_part(net.nodes[:-2]), seed)
    below = [{}, {"Y": "y1" if size else 0.5}, {"Z": "yes" if size else 1.0}, {}][seed]
    found = bncore.Engine(net).query(evidence | below, do)
    expected = bncore.Engine(net.tabulated()).query(evidence | below, do)
    assert "too many unobserved parents" in found.approximation.cause
    assert_within_errors(found, expected)
    assert found.log_evidence == pytest.approx(expected.log_evidence, abs=0.03)
    if not below:
        assert all(found[n] == pytest.approx(expected[n]) for n in net.parents("Y"))


@pytest.mark.parametrize("size", [0, 3])
def test_with_few_parents_open_it_is_exact(size):
    net = wide(0, size, child=True)
    evidence = dict.fromkeys(net.parents("Y")[1:], "s1") | {"Z": "yes" if size else 1.0}
    ours, theirs = bncore.Engine(net), bncore.Engine(net.tabulated())
    assert ours.query(evidence).exact
    assert ours.query(evidence).distance(theirs.query(evidence)) < 1e-12
    if size:
        asked = ["Y", net.nodes[0]]
        assert ours.joint(asked, evidence).values == pytest.approx(
            theirs.joint(asked, evidence).values
        )


def test_impossible_findings_are_named():
    net = bncore.Network().add_node("A").add_node("B", parents=["A"], table=np.eye(2))
    net = with_additive_node(net.add_node("C").add_node("D").add_node("E").add_node("F"), 0, 2)
    with pytest.raises(bncore.ImpossibleEvidenceError) as caught:
        bncore.infer(net, {"A": "yes", "B": "no", "Y": "y0"})
    assert set(caught.value.clash) == {"A", "B"}


def test_analyses_work_and_say_that_they_sampled():
    net = wide(1, 2)
    evidence = {net.nodes[0]: "s0", net.nodes[1]: "s1"}
    ours, theirs = (bncore.mutual_information(each, "Y") for each in (net, net.tabulated()))
    assert (ours.exact, theirs.exact) == (False, True)
    assert ours.bits == pytest.approx(theirs.bits, abs=0.005)
    ours, theirs = (bncore.explain(each, "Y", evidence) for each in (net, net.tabulated()))
    assert (ours.exact, theirs.exact) == (False, True)
    assert ours.influences[0].shift == pytest.approx(theirs.influences[0].shift, abs=0.01)


@pytest.mark.parametrize(
    ("size", "child", "target"),
    [(0, False, "Y"), (3, False, "Y"), (2, True, "Y"), (2, False, "n3")],
)
def test_rows_are_exact_with_few_blanks_and_otherwise_marked(size, child, target, monkeypatch):
    monkeypatch.setattr(wide_forecasts, "_MOST_COPIES", 30)
    monkeypatch.setattr(forecasts, "_FEWEST_COPIES", 30)
    monkeypatch.setattr(forecasts, "_MOST_COPIES", 500)
    net = wide(2, size, child)
    table = bncore.sample(net, 200, seed=0)
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.45)
    found = bncore.predict(net, table, target)
    expected = bncore.predict(net.tabulated(), table, target).select_dtypes(float)
    errors = found["standard error"]
    gaps = (found[expected.columns] - expected).abs()
    assert 20 < (errors == 0).sum() < 180
    assert gaps[errors == 0].max().max() < 1e-9
    largest = gaps.max(axis=1) if size else gaps.iloc[:, 0]
    assert 0.3 < (largest / errors)[errors > 0].median() < 1.2


def test_a_row_that_its_other_columns_rule_out_gets_no_prediction():
    net = bncore.Network().add_node("A").add_node("B", parents=["A"], table=np.eye(2))
    net = with_additive_node(net.add_node("C"), 0, 2)
    table = bncore.sample(net, 2, seed=0).assign(A="yes", B=["yes", "no"])
    assert bncore.predict(net, table, "Y")["problem"].notna().tolist() == [False, True]
