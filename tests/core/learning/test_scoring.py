"""Measuring a given network, or a bootstrap's consensus, against a table."""

import inspect

import numpy as np
import pandas as pd
import pytest
from oracles import abc, sprinkler

import bncore
from bncore import BncoreError, Network
from bncore.learning import local_tests, score_table

COPY = (
    Network()
    .add_node("A", ["x", "y"])
    .add_node("B", ["yes", "no"], ["A"], [[0.9, 0.1], [0.2, 0.8]])
)


def test_evaluation_counts_rows_by_their_weights():
    table = pd.DataFrame({"A": list("xxyy"), "B": ["yes", "no", "no", None], "n": [6, 1, 3, 50]})
    result = bncore.evaluate(COPY, table, "B", weights="n")
    assert result.confusion.tolist() == [[6, 0], [1, 3]]
    assert result.log_loss == pytest.approx(-np.log([0.9, 0.1, 0.8]) @ [0.6, 0.1, 0.3])


def test_the_target_is_by_default_the_networks():
    table = pd.DataFrame({"A": list("xxyy"), "B": ["yes", "no", "no", "no"]})
    net = COPY.set_target("B")
    assert bncore.predict(net, table)["P(B = yes)"].tolist() == pytest.approx([0.9, 0.9, 0.2, 0.2])
    assert (
        bncore.evaluate(net, table).accuracy == score_table(net, table).evaluation.accuracy == 0.75
    )
    with pytest.raises(BncoreError, match="no target"):
        bncore.predict(COPY, table)


def test_folds_that_predict_only_their_base_rate_rank_nothing():
    table = pd.DataFrame({"x": [*"ab"] * 200, "y": ["fraud"] * 4 + ["ok"] * 396})
    result = bncore.cross_validate(table, "y")
    assert np.ptp(result.probabilities[:, 0]) > 0
    assert (result.auc("fraud"), result.lift("fraud")) == pytest.approx((0.5, 1))


def test_an_unknown_answer_is_refused_until_its_meaning_is_given():
    table = pd.DataFrame({"A": list("xyy"), "B": ["yes", "nope", "nope"]})
    with pytest.raises(BncoreError, match='"nope"'):
        bncore.evaluate(COPY, table, "B")
    assert score_table(COPY, table, "B").unknown_answers.to_dict() == {"nope": 2}
    assert score_table(COPY, table, "B", meanings={"nope": "no"}).evaluation.accuracy == 1


def test_evaluation_needs_answers():
    with pytest.raises(BncoreError, match="No row has"):
        bncore.evaluate(COPY, pd.DataFrame({"A": list("xy")}), "B")


def test_the_consensus_is_fitted_to_all_the_rows():
    table = bncore.sample(abc(), 3000, seed=0)
    net = bncore.bootstrap(table, 6, prior=0).network()
    assert net.nodes == list(table.columns)
    assert sorted(net.arcs) == sorted(abc().arcs)
    assert net.cpt("A")[0] == pytest.approx((table["A"] == net.states("A")[0]).mean())


def test_local_tests_reject_a_missing_arc_and_name_a_missing_column():
    table = bncore.sample(sprinkler(), 3000, seed=0)
    assert not any(each.rejected for each in local_tests(sprinkler(), table).verdicts)
    wrong = sprinkler().remove_arc("Cloudy", "Rain")
    tests = local_tests(wrong, table.drop(columns="Wet"))
    assert {*tests.verdicts[0].independence[:2]} == {"Cloudy", "Rain"}
    assert tests.verdicts[0].rejected
    assert 'no column is named "Wet"' in tests.notes[0]


@pytest.mark.parametrize(
    "call", [bncore.bootstrap, bncore.cross_validate, bncore.compare, bncore.permutation_test]
)
def test_arguments_have_the_order_and_defaults_of_learn(call):
    def shared(function, other):
        others = inspect.signature(other).parameters
        parameters = inspect.signature(function).parameters.values()
        return [each for each in parameters if each.name in others and each.name != "target"]

    assert shared(call, bncore.learn) == shared(bncore.learn, call)
