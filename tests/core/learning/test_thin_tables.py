"""The default fit, where a table has more rows than the data can fill."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracles import confounded, sprinkler, table_of, unfitted
from scipy.optimize import minimize
from scipy.special import log_softmax

import bncore
from bnapp.state import examples
from bncore import BncoreError, Engine, Network
from bncore.formats import native
from bncore.learning import logit
from bncore.learning.parameters import shrinkage

BITS = ["0", "1"]
XOR = Network().add_node("A", BITS).add_node("B", BITS).add_node("C", BITS, ["A", "B"])


def effect(net, cause="X", outcome="Y"):
    treated, untreated = (Engine(net).belief(outcome, do={cause: s})[1] for s in BITS[::-1])
    return treated - untreated


@pytest.mark.slow
@pytest.mark.parametrize(("planted", "allowed"), [(0, 0.02), (1, 0.03)])
@pytest.mark.parametrize("way", ["plain", "blanks", "weights"])
def test_five_confounders_leave_little_bias(planted, allowed, way):
    truth, errors = confounded(planted), []
    for seed in range(12):
        table, weights = bncore.sample(truth, 1500, seed), None
        if way == "blanks":
            table = table.mask(np.random.default_rng(99).random(table.shape) < 0.05)
        if way == "weights":
            table, weights = table.value_counts().reset_index().query("count > 0"), "count"
        fitted = bncore.fit(unfitted(truth), table, weights=weights)
        errors.append(effect(fitted.network) - effect(truth))
    assert abs(np.mean(errors)) < allowed


@pytest.mark.filterwarnings("ignore::bncore.BncoreWarning")
def test_quitting_smoking_does_not_kill(corpus):
    causes = ["qsmk", "sex", "age", "education", "smokeintensity", "wt71"]
    table = bncore.read_table(corpus / "tables" / "nhefs.csv")

    def fitted(rows, outcome, **options):
        arcs = [(cause, outcome) for cause in causes] + [(cause, "qsmk") for cause in causes[1:]]
        return bncore.learn(rows[[*causes, outcome]], required=arcs, **options).network

    net = fitted(table, "death")
    assert Engine(net).belief("death")[1] == pytest.approx(0.186, abs=0.01)
    assert abs(effect(net, "qsmk", "death")) < 0.02
    shuffles = (np.random.default_rng(seed).permutation(table["qsmk"]) for seed in range(8))
    effects = [effect(fitted(table.assign(qsmk=own), "death"), "qsmk", "death") for own in shuffles]
    assert abs(np.mean(effects)) < 0.02
    gained = fitted(table, "wt82_71", columns={"wt82_71": bncore.Column(cuts=[7])})
    assert effect(gained, "qsmk", "wt82_71") == pytest.approx(0.17, abs=0.04)


def test_an_interaction_is_kept_and_the_fit_converges_to_the_counts():
    rows = {"000": 9, "001": 1, "011": 9, "010": 1, "101": 9, "100": 1, "110": 9, "111": 1}
    expected = np.array([[0.1, 0.9], [0.9, 0.1]])
    for times, slack in (1, 0.1), (2, 0.06), (100, 0.001):
        table = table_of("ABC", {row: times * count for row, count in rows.items()})
        assert bncore.fit(XOR, table).network.cpt("C")[..., 1] == pytest.approx(expected, abs=slack)


def test_the_tables_are_the_counts_plus_the_reported_prior():
    net = unfitted(examples.network("Alarm"))
    fitted = bncore.fit(net, bncore.sample(examples.network("Alarm"), 300, seed=0))
    for name in net.nodes:
        mass = fitted.counts[name] + fitted.priors[name]
        assert fitted.network.cpt(name) == pytest.approx(mass / mass.sum(axis=-1, keepdims=True))


def test_one_newton_step_is_close_to_fitting_again_without_the_case():
    counts = np.random.default_rng(0).poisson(3, (3, 12)).astype(float) + 1
    design = shrinkage.design_of((3, 4, 3), np.arange(12))
    _, left_out = shrinkage._regressions(design[None], counts[None])
    contrasts = logit.contrasts(3)

    def chances(rest):
        def logs(flat):
            return log_softmax(contrasts.T @ flat.reshape(2, -1) @ design, axis=0)

        def loss(flat):
            ridges = np.array([0.1] + [1] * 5)
            return -(rest * logs(flat)).sum() + (ridges * flat.reshape(2, -1) ** 2).sum() / 2

        return np.exp(logs(minimize(loss, np.zeros(12)).x))

    for cell in (0, 0), (1, 5), (2, 11):
        rest = counts.copy()
        rest[cell] -= 1
        assert left_out[0, 1][cell] == pytest.approx(chances(rest)[cell], abs=2e-3)


@pytest.mark.parametrize("shape", [(3, 1), (1, 3), (40, 40), (30, 30, 12), (2,) * 12])
def test_any_shape_of_table_gets_a_prior(shape):
    counts = np.random.default_rng(0).poisson(0.3, shape).astype(float)
    (prior,) = shrinkage.learned_priors([counts])
    assert prior.counts.shape == shape and (prior.counts > 0).all()


FULL = bncore.sample(sprinkler(), 400, seed=0)
NO_RAIN = FULL[FULL["Rain"] == "no"]


def saved(net):
    return native.parse(native.dump(net)).network


@pytest.mark.parametrize(
    "edit",
    [
        lambda net: net,
        saved,
        lambda net: net.reorder_parents("Wet", ["Rain", "Sprinkler"]),
        lambda net: net.reorder_states("Rain", ["no", "yes"]).reorder_states("Wet", ["no", "yes"]),
        lambda net: net.add_arc("Cloudy", "Wet"),
        lambda net: net.remove_arc("Sprinkler", "Wet"),
        lambda net: net.reverse_arc("Cloudy", "Rain"),
        lambda net: net.add_state("Rain", "hail").add_state("Wet", "icy"),
    ],
)
def test_a_second_fit_owes_nothing_to_the_first(edit):
    first = edit(bncore.fit(unfitted(sprinkler()), FULL).network)
    assert bncore.fit(first, NO_RAIN).network == bncore.fit(unfitted(first), NO_RAIN).network


def test_a_row_that_was_typed_into_a_fitted_table_is_kept():
    first = bncore.fit(unfitted(sprinkler()), FULL).network
    table = first.cpt("Wet").copy()
    table[0, 0] = 0.25, 0.75
    second = bncore.fit(saved(first.set_cpt("Wet", table)), NO_RAIN).network
    assert second.cpt("Wet")[0, 0].tolist() == [0.25, 0.75]
    assert second.cpt("Wet")[1, 0, 0] != pytest.approx(table[1, 0, 0], abs=0.05)
    assert bncore.fit(second, NO_RAIN).network.cpt("Wet")[0, 0].tolist() == [0.25, 0.75]


def test_the_flat_prior_of_one_case_a_row_can_still_be_had():
    flat = bncore.fit(unfitted(sprinkler()), NO_RAIN, network_weight=1)
    mass = flat.counts["Wet"] + 0.5
    assert flat.network.cpt("Wet") == pytest.approx(mass / mass.sum(axis=-1, keepdims=True))


def test_later_steps_borrow_too():
    truth = confounded(0, causes=3)
    net = unfitted(truth).add_lagged_arc("Y", "Y")
    table = bncore.sample(truth, 300, seed=0).assign(step=range(300))
    fitted = bncore.fit(net, table, time="step")
    empty = fitted.counts["Y (later steps)"].sum(axis=-1) == 0
    assert empty.mean() > 0.3
    assert fitted.network.later("Y").table[empty][:, 1].mean() < 0.4


def test_experience_that_does_not_fit_its_table_is_refused():
    net = bncore.fit(Network().add_node("A", BITS), pd.DataFrame({"A": BITS})).network
    with pytest.raises(BncoreError, match="one number for each row"):
        native.parse(native.dump(net).replace('"cases": [2]', '"cases": [2, 2]'))
    assert replace(net.node("A"), experience=None) == net.node("A")
