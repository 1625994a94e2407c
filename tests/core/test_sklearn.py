import doctest
import inspect
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from driver import ROOT
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import bncore
from bncore.sklearn import NetworkClassifier

pytestmark = pytest.mark.filterwarnings("ignore::bncore.BncoreWarning")


def customers(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "Plan": rng.choice(["monthly", "yearly"], rows),
            "Town": pd.Categorical(rng.choice(["a", "A", "NA"], rows)),
            "Age": rng.normal(size=rows),
            "Joined": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(rng.integers(900, size=rows), "D"),
        }
    )
    score = 2 * (table["Plan"] == "monthly") + table["Age"] - 1
    return table, pd.Series(rng.logistic(size=rows) < score, name="Left")


@pytest.mark.slow
def test_scikit_learns_own_checks_pass():
    results = check_estimator(NetworkClassifier(effort=0), on_skip=None, on_fail=None)
    assert len(results) > 50
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_it_predicts_as_well_as_the_true_form_of_model():
    (table, left), (later, left_later) = customers(1500), customers(1500, seed=1)
    ours = NetworkClassifier().fit(table, left).predict_proba(later)
    known, new = (pd.get_dummies(each[["Plan", "Age"]]) for each in (table, later))
    theirs = LogisticRegression().fit(known, left).predict_proba(new)
    assert log_loss(left_later, ours) < log_loss(left_later, theirs) + 0.02


def test_an_unseen_value_is_a_blank_and_every_row_gets_probabilities():
    table, left = customers()
    table.loc[::9, "Age"] = np.nan
    model = pickle.loads(pickle.dumps(NetworkClassifier().fit(table, left)))
    unseen = model.predict_proba(table.assign(Plan="weekly"))
    assert unseen == pytest.approx(model.predict_proba(table.assign(Plan=None)))
    assert unseen.sum(axis=1) == pytest.approx(1)
    nothing = pd.DataFrame(None, range(2), table.columns)
    assert model.predict_proba(nothing)[:, 1] == pytest.approx(left.mean(), abs=0.03)


@pytest.mark.parametrize(
    "labels", [[1, "1"], ["NA", "None", "", " "], ["yes", "Yes", "yes "], ["1", "1.0", "01"]]
)
def test_labels_come_back_as_they_were_given(labels):
    hints = [[f"hint {'abcd'[place]}"] for place in range(len(labels))]
    model = NetworkClassifier().fit(hints * 20, labels * 20)
    assert model.predict(hints).tolist() == labels


def test_a_feature_may_be_named_like_the_target():
    table, left = customers()
    renamed = table.rename(columns={"Plan": "Left"})
    model = NetworkClassifier().fit(renamed, left)
    assert model.network_.target == "Left (2)"
    expected = NetworkClassifier().fit(table, left).predict_proba(table)
    assert model.predict_proba(renamed) == pytest.approx(expected, abs=1e-3)


def test_columns_that_tell_nothing_give_the_shares_of_the_classes():
    model = NetworkClassifier().fit(np.ones((8, 2)), [0, 1, 1, 1] * 2)
    assert model.predict_proba([[1, 5]]).tolist() == [[0.25, 0.75]]
    assert list(model.left_out_) == ["x0", "x1"]


def test_it_works_in_a_search_over_a_pipeline():
    grid = {"networkclassifier__method": [None, "tan"]}
    search = GridSearchCV(make_pipeline(NetworkClassifier()), grid, scoring="roc_auc", cv=2)
    assert search.fit(*customers()).cv_results_["mean_test_score"].min() > 0.7


def test_the_example_prints_what_it_says(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = inspect.getdoc(NetworkClassifier)
    example = doctest.DocTestParser().get_doctest(text, {"bncore": bncore}, "sklearn", None, None)
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.slow
def test_without_scikit_learn_the_message_says_what_to_install():
    script = "import sys; sys.modules['sklearn'] = None; import bncore.sklearn"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert "pip install scikit-learn" in done.stderr


def test_an_array_has_no_identifier_and_weights_may_sum_to_one():
    X = np.arange(100)[:, None]
    y = X[:, 0] > 36
    assert NetworkClassifier().fit(X, y, sample_weight=np.full(100, 0.01)).score(X, y) > 0.9
