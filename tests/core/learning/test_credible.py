"""Intervals for beliefs, against closed forms and by simulation."""

import numpy as np
import pandas as pd
import pytest
from oracles import confounded, random_network, sprinkler, unfitted
from scipy import stats

import bncore
from bncore import BncoreError, Engine, Network, credible_interval


def test_a_lone_node_has_its_beta_interval():
    coin = Network().add_node("toss", ["H", "T"])
    net = bncore.fit(coin, pd.DataFrame({"toss": list("HTTHH")}), prior=1).network
    found = credible_interval(net, "toss", level=0.9)
    assert found.intervals["H"] == pytest.approx(stats.beta(4, 3).interval(0.9))
    assert found.beliefs["H"] == pytest.approx(4 / 7) and "has 5 cases" in found.warning


@pytest.mark.slow
@pytest.mark.parametrize(
    "question",
    [{}, {"evidence": {"Wet": "yes"}}, {"evidence": {"Wet": [1, 0.3]}, "do": {"Sprinkler": "no"}}],
)
def test_intervals_match_draws_from_the_posterior(question):
    fitted = bncore.fit(sprinkler(), bncore.sample(sprinkler(), 300, seed=0), prior=1)
    random, answers = np.random.default_rng(0), []
    for _ in range(1500):
        net = fitted.network
        for name in net.nodes:
            drawn = random.gamma(fitted.counts[name] + 1)
            net = net.set_cpt(name, drawn / drawn.sum(axis=-1, keepdims=True))
        answers.append(Engine(net).belief("Rain", **question)[0])
    found = credible_interval(fitted.network, "Rain", **question).intervals["yes"]
    assert found == pytest.approx(np.quantile(answers, [0.025, 0.975]), abs=0.007)


@pytest.mark.slow
@pytest.mark.parametrize("blanks", [0, 0.25])
def test_about_95_in_100_intervals_hold_the_truth(blanks):
    beliefs, cells = [], []
    for seed in range(60):
        truth = random_network(seed, nodes=5, most_states=3, least_states=2)
        table = bncore.sample(truth, 300, seed)
        table = table.mask(np.random.default_rng(seed + 99).random(table.shape) < blanks)
        fitted = bncore.fit(unfitted(truth), table)
        cause, seen, *targets = truth.nodes
        question = {seen: truth.states(seen)[0]}, {cause: truth.states(cause)[0]}
        for name in targets:
            low, high = np.transpose(
                [*credible_interval(fitted.network, name, *question).intervals.values()]
            )
            right = Engine(truth).belief(name, *question)
            beliefs += [*((low <= right) & (right <= high))]
            low, high = fitted.intervals(name)
            cells += [*((low <= truth.cpt(name)) & (truth.cpt(name) <= high)).ravel()]
    assert 0.91 < np.mean(beliefs) < 0.99 and 0.91 < np.mean(cells) < 0.99


@pytest.mark.slow
def test_an_intervention_through_thin_rows_is_covered_and_flagged():
    truth, covered = confounded(1), []
    right = Engine(truth).belief("Y", do={"X": "1"})[1]
    for seed in range(60):
        net = bncore.fit(unfitted(truth), bncore.sample(truth, 1500, seed)).network
        found = credible_interval(net, "Y", do={"X": "1"})
        low, high = found.intervals["1"]
        covered.append(low < right < high)
    assert np.mean(covered) >= 0.88 and high - low < 0.12
    assert found.thin[0].node == "Y" and "fewer than 10 cases" in found.warning
    assert not credible_interval(net, "Z0").thin


def test_a_continuous_mean_has_the_interval_of_a_regression():
    truth = (
        Network().add_continuous_node("X", intercept=100).add_continuous_node("Y", ["X"], 1, 2, 3)
    )
    table = bncore.sample(truth, 50, seed=0)
    found = credible_interval(bncore.fit(truth, table).network, "Y", do={"X": 102})
    line = stats.linregress(table["X"] - 102, table["Y"])
    half = stats.t(48).ppf(0.975) * line.intercept_stderr
    expected = line.intercept - half, line.intercept + half
    assert found.sampled and found.intervals["mean"] == pytest.approx(expected, abs=half / 5)


def test_no_interval_is_made_up():
    table = bncore.sample(sprinkler(), 200, seed=0)
    with pytest.raises(BncoreError, match="was fitted to data"):
        credible_interval(sprinkler(), "Wet")
    with pytest.raises(BncoreError, match='No row shows "Cloudy"'):
        credible_interval(bncore.fit(sprinkler(), table.drop(columns="Cloudy")).network, "Wet")
    net = bncore.fit(sprinkler(), table).network
    with pytest.raises(BncoreError, match="fixed by a finding"):
        credible_interval(net, "Wet", {"Wet": "yes"})
    assert credible_interval(net.set_cpt("Cloudy", [0.3, 0.7]), "Wet").exact == ["Cloudy"]


@pytest.mark.parametrize(("causes", "rate"), [(3, 0.005), (5, 0.03)])
def test_a_rare_outcome_over_many_rows_is_covered(causes, rate):
    truth = confounded(0, causes).remove_node("X")
    truth = truth.set_cpt("Y", [[1 - rate, rate]] * 4**causes)
    covered = []
    for seed in range(40):
        net = bncore.fit(unfitted(truth), bncore.sample(truth, 2000, seed)).network
        low, high = credible_interval(net, "Y").intervals["1"]
        covered.append(low < rate < high < 4 * rate)
    assert np.mean(covered) >= 0.85


def test_steps_that_resemble_their_neighbours_count_for_less():
    truth = Network().add_node("Rain").add_lagged_arc("Rain", "Rain", [[0.95, 0.05], [0.05, 0.95]])
    covered = []
    for seed in range(40):
        net = bncore.fit(truth, bncore.sample_sequences(truth, 400, seed=seed), time="step").network
        low, high = credible_interval(net, "Rain").intervals["yes"]
        covered.append(low < 0.5 < high)
    assert np.mean(covered) >= 0.85 and high - low < 0.5


def test_a_fitted_table_loses_a_parent_by_its_cases():
    pair = Network().add_node("X").add_node("Y", parents=["X"])
    rows = (
        [("yes", "yes")] * 80 + [("yes", "no")] * 20 + [("no", "yes")] * 45 + [("no", "no")] * 855
    )
    net = bncore.fit(pair, pd.DataFrame(rows, columns=["X", "Y"]), prior=0).network
    assert net.remove_arc("X", "Y").cpt("Y")[0] == pytest.approx(0.125)
