"""Public tables with an outcome, for the benchmark of learning for a target."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold

import bncore

TARGET = "outcome"


def _shared(file, column, means=None, without=()):
    """`column` is the outcome's name or place, and `means` turns it into yes or no."""

    def load():
        table = bncore.read_table(Path(os.environ["BNCORE_CORPUS"], "tables", file))
        table = pd.DataFrame({name: table[name] for name in table if name not in without})
        answers = table.pop(table.columns[column] if isinstance(column, int) else column)
        return table, means(answers) if means else answers

    return load


def _bundled(loader):
    return lambda: loader(return_X_y=True, as_frame=True)


TUNING = {
    "telco churn": _shared("telco-churn.csv", "Churn", without=["customerID"]),
    "titanic": _shared(
        "titanic.csv", "Survived", without=["PassengerId", "Name", "Ticket", "Cabin"]
    ),
    "heart": _shared("heart-cleveland-nan.csv", -1, lambda grade: grade > 0),
    "house votes": _shared("house-votes-84.csv", "Class"),
    "adult": _shared("adult-test.csv", -1),
    "breast cancer": _bundled(datasets.load_breast_cancer),
    "iris": _bundled(datasets.load_iris),
    "diabetes": lambda: _above_median(*datasets.load_diabetes(return_X_y=True, as_frame=True)),
    "student pass": _shared("student-mat.csv", "G3", lambda mark: mark >= 10, ["G2"]),
}
"""The method's constants were chosen with these in view."""
UNSEEN = {
    "mushrooms": _shared("mushrooms.csv", "type"),
    "nhefs death": _shared("nhefs.csv", "death", without=["seqn"]),
    "nhefs quitting": _shared("nhefs.csv", "qsmk", without=["seqn", "death", "wt82_71"]),
    "car origin": _shared("auto-mpg.csv", "origin", without=["name"]),
    "sachs pka": _shared("sachs-continuous.tsv", "pka", lambda level: level > level.median()),
    "adult in bands": _shared("adult-discretised.csv", "Income"),
    "wine": _bundled(datasets.load_wine),
    "digits": _bundled(datasets.load_digits),
}


def _above_median(table, values):
    return table, values > values.median()


def folds(name):
    """Five pairs of a training and a test table, whose outcomes are "c0", "c1" and so on."""
    table, answers = (TUNING | UNSEEN)[name]()
    table.attrs = {}
    codes = np.unique(answers.astype(str), return_inverse=True)[1]
    table = table.assign(**{TARGET: [f"c{code}" for code in codes]})
    for training, test in StratifiedKFold(5, shuffle=True, random_state=0).split(table, codes):
        yield table.iloc[training], table.iloc[test]


def with_blanks(table, share, seed):
    """With this share of the cells, but for the outcome's, blanked at random."""
    is_blank = np.random.default_rng(seed).random(table.shape) < share
    is_blank[:, table.columns.get_loc(TARGET)] = False
    return table.mask(is_blank)
