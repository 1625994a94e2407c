"""Thresholds, precision and recall, lift and the regression baselines, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge

import bncore
from bncore import BncoreError, Column, Costs, Evaluation
from bncore.learning.validation import baselines
from bncore.learning.validation.cross_validation import fold_weights


@pytest.fixture
def judged():
    random = np.random.default_rng(0)
    chance = random.integers(0, 11, 500) / 10
    actual = (random.random(500) < chance).astype(np.int16)
    weights = random.integers(1, 5, 500).astype(float)
    return Evaluation(("no", "yes"), actual, np.c_[1 - chance, chance], weights)


def test_curves_with_ties_and_weights(judged):
    given = judged.actual, judged.probabilities[:, 1]
    theirs = metrics.precision_recall_curve(*given, sample_weight=judged.weights)
    for ours, other in zip(judged.precision_recall("yes"), theirs, strict=True):
        assert ours[::-1] == pytest.approx(other[: len(ours)])
    area = metrics.average_precision_score(*given, sample_weight=judged.weights)
    assert judged.average_precision("yes") == pytest.approx(area)


def test_confusion_and_cost_at_any_threshold(judged):
    costs = Costs(false_alarm=3, miss=7)
    thresholds, curve = judged.cost_curve("yes", costs)
    for place in 0, 60, 61, 200:
        flagged = judged.probabilities[:, 1] >= thresholds[place]
        counts = metrics.confusion_matrix(judged.actual, flagged, sample_weight=judged.weights)
        rejections, alarms, misses, hits = counts.ravel()
        found = judged.at_threshold("yes", thresholds[place])
        assert found == bncore.Confusion(hits, alarms, misses, rejections)
        assert found.cost(costs) == pytest.approx((3 * alarms + 7 * misses) / counts.sum())
        assert curve[place] == pytest.approx(found.cost(costs))
    assert abs(thresholds[curve.argmin()] - costs.threshold) < 0.11


def test_lift_counts_tied_rows_in_part(judged):
    cases = pd.DataFrame({"chance": judged.probabilities[:, 1], "hit": judged.actual})
    cases = cases.loc[cases.index.repeat(judged.weights.astype(int))]
    expected = cases.groupby("chance")["hit"].transform("mean").to_numpy()
    ranked = expected[np.argsort(-cases["chance"].to_numpy())]
    for count in 7, 300, len(cases):
        lift = ranked[:count].mean() / cases["hit"].mean()
        assert judged.lift("yes", count / len(cases)) == pytest.approx(lift)


def test_bad_costs_and_shares_are_refused(judged):
    for call in (
        lambda: Costs(0, 0),
        lambda: Costs(miss=-1),
        lambda: Costs(miss=float("inf")),
        lambda: judged.lift("yes", 0),
        lambda: judged.at_threshold("yes", 30),
        lambda: judged.gains("maybe"),
    ):
        with pytest.raises(BncoreError):
            call()


def test_predictions_follow_a_threshold():
    net = bncore.Network().add_node("x", ["a", "b"], [], [0.5, 0.5])
    net = net.add_node("y", ["p", "q", "r"], ["x"], [[0.5, 0.3, 0.2], [0.1, 0.3, 0.6]])
    table = pd.DataFrame({"x": ["a", "b", "unheard of"]}, index=[5, 5, 2])
    low = bncore.predict(net, table, "y", state="r", threshold=0.2)
    high = bncore.predict(net, table, "y", state="r", threshold=0.7)
    assert low["predicted y"].tolist()[:2] == ["r", "r"]
    assert high["predicted y"].tolist()[:2] == ["p", "q"]
    assert pd.isna(high["predicted y"].iloc[2])
    assert set(high["threshold for P(y = r)"]) == {0.7}
    with pytest.raises(BncoreError, match="Give both"):
        bncore.predict(net, table, "y", threshold=0.2)


def _table(rows=300):
    random = np.random.default_rng(1)
    size = random.normal(50, 10, rows)
    kind = random.choice(["a", "b", "c"], rows)
    score = (size - 50) / 10 + (kind == "a") + random.normal(size=rows)
    size[::9] = np.nan
    counts = random.integers(1, 4, rows)
    return pd.DataFrame({"size": size, "kind": kind, "y": score, "count": counts})


@pytest.mark.parametrize("cuts", [(0.5,), (-0.5, 1), ()])
def test_the_baseline_is_scikit_learns_on_the_same_folds(cuts):
    table = _table()
    columns = {"y": Column(cuts=cuts) if cuts else Column(use="continuous")}
    result = bncore.cross_validate(
        table, "y", 3, "chow-liu" if cuts else "hill-climb", columns=columns, weights="count"
    )
    y = np.searchsorted(cuts, table["y"], "right") if cuts else table["y"].to_numpy()
    weights = table["count"].to_numpy(float)
    expected = []
    for held in fold_weights(weights, y if cuts else np.zeros(len(y)), 3, 0):
        kept = weights - held
        known = table["size"].notna()
        size = table["size"] - np.average(table["size"][known], weights=kept[known])
        size = size.fillna(0) / np.sqrt(np.average(size.fillna(0) ** 2, weights=kept))
        x = np.c_[size, pd.get_dummies(table["kind"])]
        model = (LogisticRegression(tol=1e-8) if cuts else Ridge()).fit(x, y, sample_weight=kept)
        expected.append((model.predict_proba if cuts else model.predict)(x[held > 0]))
    found = result.logistic.probabilities if cuts else result.linear.predicted
    assert found == pytest.approx(np.concatenate(expected), abs=1e-4)


def test_the_baseline_is_bounded_and_says_so(monkeypatch):
    table = _table().drop(columns="count").assign(y=lambda own: own["y"] > 0.5)
    random = np.random.default_rng(2)
    table = table.assign(**{f"noise {n}": random.normal(size=300) * 1e200 for n in range(12)})
    monkeypatch.setattr(baselines, "_MOST_COEFFICIENTS", 10)
    monkeypatch.setattr(baselines, "_MOST_CELLS", 11 * 120)
    result = bncore.cross_validate(table, "y", 2, "chow-liu")
    assert result.logistic.auc("True") > 0.7
    assert "10 strongest of 16 terms and a sample of 120 rows" in result.notes[0]
    monkeypatch.setattr(baselines, "_MOST_COEFFICIENTS", 5)
    result = bncore.cross_validate(table, "y", 2, "chow-liu")
    assert result.logistic is None
    assert "too many states" in result.notes[0]
