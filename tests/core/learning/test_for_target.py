"""Learning for a target, on simulated tables whose true chances are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

import bncore
from bncore import BncoreError, Column, LimitError
from bncore.learning.additive import budget


def customers(rows, seed=0):
    """A table, and each row's true chance of leaving."""
    random = np.random.default_rng(seed)
    age = random.normal(45, 12, rows).round(1)
    spend = (age + random.normal(0, 8, rows)).round(1)
    plan = random.choice(["basic", "plus", "gold"], rows)
    urban = random.random(rows) < 0.5
    scores = (45 - age) / 12 + 1.5 * (spend > 60) + 1.2 * (plan == "basic") - 1
    table = pd.DataFrame({"age": age, "spend": spend, "plan": plan, "urban": urban})
    table["left"] = np.where(random.random(rows) < expit(scores), "yes", "no")
    return table, expit(scores)


def chances(net, table, target="left", state="yes"):
    return bncore.predict(net, table, target)[f"P({target} = {state})"].to_numpy()


@pytest.fixture(scope="module")
def learned():
    return bncore.learn(customers(5000)[0], target="left")


def test_it_finds_the_parents_the_jump_and_the_true_chances(learned):
    net = learned.network
    assert (net.target, net.parents("left")) == ("left", ["age", "plan", "spend"])
    assert not net.children("left")
    assert min(abs(cut - 60) for cut in net.node("spend").coding.cuts) < 0.5
    table, truth = customers(2000, seed=1)
    assert np.abs(chances(net, table) - truth).mean() < 0.035


def test_one_finding_gives_the_rate_in_the_data(learned):
    table = customers(5000)[0]
    for plan, rows in table.groupby("plan"):
        belief = bncore.infer(learned.network, {"plan": plan})["left"]["yes"]
        assert belief == pytest.approx((rows["left"] == "yes").mean(), abs=0.02)


def test_it_agrees_with_plain_logistic_regression_on_categories():
    table = customers(20_000)[0][["plan", "urban", "left"]]
    design = pd.get_dummies(table["plan"])
    peer = LogisticRegression(alpha=1e-4).fit(design, table["left"]).predict_proba(design)[:, 1]
    net = bncore.learn(table, target="left").network
    assert chances(net, table) == pytest.approx(peer, abs=0.003)


def test_the_order_of_rows_and_columns_and_counting_rows_change_nothing():
    table = customers(400)[0]
    counts = np.random.default_rng(0).integers(1, 4, len(table))
    repeated = table.loc[table.index.repeat(counts)].sample(frac=1, random_state=0).iloc[:, ::-1]
    one = bncore.learn(repeated, target="left").network
    other = bncore.learn(table.assign(n=counts), target="left", weights="n").network
    assert chances(one, table) == pytest.approx(chances(other, table), abs=1e-6)


def test_a_pair_that_acts_only_together_is_found():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((1500, 6)) < 0.5, columns=list("abcdef"))
    table["y"] = table["a"] ^ table["d"] ^ (random.random(1500) < 0.1)
    net = bncore.learn(table, target="y").network
    assert net.parents("y") == ["a", "d"]
    assert net.cpt("y").max(axis=-1) == pytest.approx(np.full((2, 2), 0.9), abs=0.03)


def test_several_classes():
    random = np.random.default_rng(0)
    x, z = random.normal(size=(2, 4000))
    truth = softmax([0 * x, 1.5 * x, z - x], axis=0).T
    drawn = (random.random((4000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    table = pd.DataFrame({"x": x, "z": z, "y": np.array(list("abc"))[drawn]})
    found = bncore.predict(bncore.learn(table, target="y").network, table, "y")
    assert np.abs(found.iloc[:, 1:4].to_numpy() - truth).mean() < 0.025


@pytest.mark.parametrize("columns", [None, "continuous"])
@pytest.mark.parametrize("blanks", [0, 0.3])
def test_a_numeric_target_is_gaussian(columns, blanks):
    table = customers(3000)[0].drop(columns="left")
    random = np.random.default_rng(1)
    mean = 1000 + 2 * table["age"] + 30 * (table["plan"] == "gold")
    cost = mean + random.normal(0, 10, len(table))
    gappy = table.mask(random.random(table.shape) < blanks).assign(cost=cost)
    net = bncore.learn(gappy, target="cost", columns=columns).network
    assert net.node("cost").additive.sd == pytest.approx(10, rel=0.12)
    found = bncore.predict(net, table, "cost")
    assert np.abs(found["predicted cost"] - mean).mean() < 3
    assert bncore.infer(net)["cost"].sd == pytest.approx(cost.std(), rel=0.05)


def test_blanks_in_training_do_not_count_a_column_and_its_proxy_twice():
    table = customers(8000)[0]
    gappy = table.mask(np.random.default_rng(1).random(table.shape) < [0.5, 0.5, 0.5, 0.5, 0.2])
    learned = bncore.learn(gappy, target="left")
    fresh, truth = customers(2000, seed=1)
    assert np.abs(chances(learned.network, fresh) - truth).mean() < 0.055
    assert any('"left" is blank in 1,' in note for note in learned.notes)


@pytest.mark.parametrize("answers", [2, 4, 0])
def test_pure_noise_gives_the_base_rate_and_says_so(answers):
    fooled = 0
    for seed in range(12):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(300, 6)))
        table = table.assign(**{name: random.choice(list("pqr"), 300) for name in "abcd"})
        table["y"] = (
            random.choice(list("wxyz")[:answers], 300) if answers else random.normal(size=300)
        )
        learned = bncore.learn(table, target="y")
        if learned.network.parents("y"):
            fooled += 1
            continue
        assert any('Nothing predicts "y"' in note for note in learned.notes)
        belief = bncore.infer(learned.network)["y"]
        if answers:
            assert belief["w"] == pytest.approx((table["y"] == "w").mean(), abs=0.001)
        else:
            assert belief.mean == pytest.approx(table["y"].mean(), abs=0.001)
    assert fooled <= 1


def test_prior_knowledge_holds():
    table = customers(2000)[0]

    def learn(**knowledge):
        return bncore.learn(table, target="left", **knowledge).network

    assert "plan" not in learn(forbidden=[("plan", "left")]).parents("left")
    assert "urban" in learn(required=[("urban", "left")]).parents("left")
    assert learn(max_parents=1).parents("left") in (["age"], ["plan"])
    assert learn(required=[("left", "plan")]).parents("plan") == ["left"]
    net = learn(tiers=[["age", "urban"], ["left"]])
    assert {"age"} <= set(net.parents("left")) <= {"age", "urban"}
    assert "plan" in net.children("left")
    assert set(net.parents("age")) <= {"urban"}
    with pytest.raises(BncoreError, match="plan → left is required, but"):
        learn(tiers=[["left"], ["plan"]], required=[("plan", "left")])


def test_chosen_bins_and_named_methods_keep_their_meaning():
    table = customers(1000)[0]
    net = bncore.learn(table, target="left", columns={"age": Column(cuts=[30, 60])}).network
    assert net.node("age").coding.cuts == (30, 60)
    assert len(bncore.learn(table, "tan", target="left").network.children("left")) == 4
    named = bncore.learn(table, "order", target="left").network
    assert named == bncore.learn(table).network.set_target("left")
    assert bncore.learn(table, target="age", columns={"age": Column(bins=3)}).network.states("age")


@pytest.mark.parametrize(
    ("values", "error", "message"),
    [
        (["a"] * 1200, BncoreError, "same value in every row"),
        (["a", None] * 600, BncoreError, "same value in every row that is not blank"),
        ([None] * 1200, BncoreError, "every cell is blank"),
        (pd.Categorical(["a"] * 1200, ["a", "b"]), BncoreError, "only one value"),
        ([f"v{n}" for n in range(1200)], BncoreError, "every row has its own value"),
        ([f"v{n % 80}" for n in range(1200)], LimitError, "80 different values; the limit is 50"),
        ([f"v{n % 300}" for n in range(1200)], BncoreError, "300 different values"),
    ],
)
def test_a_target_that_cannot_be_learned_is_refused_with_the_cause(values, error, message):
    with pytest.raises(error, match=message):
        bncore.learn(customers(1200)[0].assign(y=values), target="y")


def test_a_very_rare_state_keeps_a_small_chance_and_is_named():
    table = customers(2000)[0]
    table.loc[0, "left"] = "died"
    learned = bncore.learn(table, target="left")
    assert any('"died" in fewer than 10 rows' in note for note in learned.notes)
    assert 1e-4 < chances(learned.network, table, state="died").mean() < 2e-3


def test_a_column_that_gives_the_target_away_is_named():
    table = customers(500)[0]
    table["status"] = table["left"].map({"yes": "closed", "no": "open"})
    assert any('"status" may give' in note for note in bncore.learn(table, target="left").notes)


def test_a_sample_of_a_long_table_keeps_the_rates(monkeypatch):
    monkeypatch.setattr(budget, "_DESIGN_CELLS", 100_000)
    table, truth = customers(30_000)
    rare = np.random.default_rng(1).random(len(table)) < truth / 10
    learned = bncore.learn(table.assign(left=np.where(rare, "yes", "no")), target="left")
    assert any("a sample of" in note for note in learned.notes)
    assert chances(learned.network, table).mean() == pytest.approx(rare.mean(), rel=0.05)


def test_fitting_again_keeps_it_additive_and_follows_the_new_table(learned):
    table, truth = customers(5000, seed=2)
    table["left"] = table["left"].map({"yes": "no", "no": "yes"})
    fitted = bncore.fit(learned.network, table)
    assert fitted.network.node("left").additive
    assert np.abs(chances(fitted.network, table) - (1 - truth)).mean() < 0.03
    logs = [
        np.log(
            node.table[
                tuple(
                    table[n]
                    .map(fitted.network.node(n).state_of)
                    .map(fitted.network.states(n).index)
                    for n in (*node.parents, node.name)
                )
            ]
        ).sum()
        for node in map(fitted.network.node, fitted.network.nodes)
    ]
    assert fitted.log_likelihood == pytest.approx(sum(logs), abs=0.5)


def test_cross_validation_learns_for_the_target_by_default():
    table = customers(1500)[0]
    default, general = (bncore.cross_validate(table, "left", 3, m) for m in (None, "order"))
    assert default.log_loss < general.log_loss
    assert isinstance(bncore.cross_validate(table, "age", 2), bncore.Evaluation)
    assert isinstance(bncore.cross_validate(table, "age", 2, "additive"), bncore.Residuals)


def test_a_row_is_explained_by_shapley_values(learned):
    net = learned.network
    table = pd.DataFrame({"age": [25.0], "spend": [None], "plan": ["basic"], "urban": [True]})
    why = bncore.explain_row(net, table, 0, state="yes")

    def belief(*names):
        return bncore.infer(net, {name: table[name][0] for name in names})["left"]["yes"]

    assert (why.base, why.prediction) == pytest.approx((belief(), belief("age", "plan")))
    age = (belief("age") - belief() + belief("age", "plan") - belief("plan")) / 2
    shifts = {each.node: each.shift for each in why.contributions}
    assert shifts == pytest.approx({"age": age, "plan": why.prediction - why.base - age})


def test_a_tight_straight_relation_keeps_its_number_and_a_curve_gets_bins():
    random = np.random.default_rng(0)
    x, z, noise = random.normal(size=(3, 3000))
    table = pd.DataFrame({"x": x, "z": z, "y": 5 * x + 0.3 * np.abs(z) + 0.2 * noise})
    net = bncore.learn(table, target="y").network
    assert net.continuous_nodes == ["x", "y"]
    assert net.node("y").additive.effects[0].item() == pytest.approx(5, abs=0.02)
    assert net.node("y").additive.sd == pytest.approx(0.2, rel=0.05)


def test_among_many_columns_most_noise_is_left_out():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((600, 150)) < 0.5).add_prefix("x")
    table["y"] = random.random(600) < expit(2 * table.iloc[:, :3].sum(axis=1) - 3)
    parents = bncore.learn(table, target="y").network.parents("y")
    assert {"x0", "x1", "x2"} <= set(parents) and len(parents) < 20


def test_a_blank_that_says_much_becomes_a_state_unless_told_not_to():
    table, truth = customers(4000)
    random = np.random.default_rng(1)
    unasked = random.random(len(table)) < 0.2
    truth = np.where(unasked, 0.9, truth)
    table = table.assign(left=np.where(random.random(len(table)) < truth, "yes", "no"))
    table["score"] = np.where(unasked, np.nan, random.normal(size=len(table)))
    table.loc[::7, "plan"] = None
    learned = bncore.learn(table, target="left")
    assert any('A blank in "score" says' in note for note in learned.notes)
    assert "missing" not in learned.network.states("plan")
    assert chances(learned.network, table)[unasked].mean() == pytest.approx(0.9, abs=0.03)
    net = bncore.learn(
        table, target="left", columns={"score": Column(blank_is_state=False)}
    ).network
    assert "missing" not in net.states("score")
