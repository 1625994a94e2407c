"""Learning for a target, on the same five folds as scikit-learn's and pyAgrum's classifiers"""

import numpy as np
import pandas as pd
from pyagrum.skbn import createBNClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import bncore
from benchmarks.outcomes import TARGET, TUNING, UNSEEN, folds, with_blanks
from benchmarks.timing import header, median_seconds, ms, row, timed

SCORED_ROWS = 100_000
LONG_ROWS = 5000
FEWEST_ROWS = 30
"""Behind a rate with which a finding is compared."""


def features(table):
    return table.drop(columns=TARGET)


def ours(training, method=None):
    net = bncore.learn(training, method, target=TARGET).network
    names = [f"P({TARGET} = {state})" for state in sorted(net.states(TARGET))]
    unbinned = [n for n in net.nodes if not getattr(net.node(n).coding, "bins", None)]

    def predict(test):
        # As for the peers, a value that was not met in training counts as a blank.
        for name in unbinned:
            test = test.assign(**{name: test[name].where(test[name].isin(training[name]))})
        return bncore.predict(net, test, TARGET)[names].to_numpy()

    return predict


def general(training):
    return ours(training, "order")


def logistic(training):
    columns = make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    model = make_pipeline(columns, LogisticRegression(max_iter=1000))
    model.fit(features(training), training[TARGET])
    return lambda test: model.predict_proba(features(test))


def boosting(training):
    model = HistGradientBoostingClassifier(random_state=0).fit(features(training), training[TARGET])
    return lambda test: model.predict_proba(features(test))


def pyagrum(training):
    """It takes no blanks, so each is the column's median, or its commonest value."""
    usual = {
        name: values.quantile(interpolation="nearest")
        if values.dtype.kind in "iuf"
        else values.mode()[0]
        for name, values in features(training).items()
    }
    numbers = features(training).select_dtypes("number")
    few = [name for name in usual if name not in numbers or numbers[name].nunique() <= 25]

    def plain(table):
        table = features(table).fillna(usual)
        for name in few:
            known = table[name].where(table[name].isin(training[name]), usual[name])
            table[name] = "v" + known.astype(str)
        return table.set_axis([f"x{n}" for n in range(table.shape[1])], axis=1)

    model = createBNClassifier(prior="Smoothing", priorWeight=1)
    for place, name in enumerate(usual):
        # It refuses a column that is so tied that its quantiles coincide.
        if name not in few and (numbers[name] == usual[name]).mean() > 0.6:
            model.type_processor.setDiscretizationParameters(f"x{place}", "uniform", 5)
    model.fit(plain(training), training[TARGET])
    return lambda test: model.predict_proba(plain(test))


def figures(test, chances):
    """AUC, averaged over each class against the rest, and log loss."""
    truth = pd.get_dummies(test[TARGET]).to_numpy()
    return roc_auc_score(truth, chances), log_loss(
        truth, chances / chances.sum(axis=1, keepdims=True)
    )


def measured(learner, name, blanks=0, in_training=False):
    """The mean AUC, log loss and seconds to fit."""
    found = []
    for fold, (training, test) in enumerate(folds(name)):
        if in_training:
            training = with_blanks(training, blanks, 100 + fold)
        seconds, predict = timed(lambda training=training: learner(training))
        found.append([*figures(test, predict(with_blanks(test, blanks, fold))), seconds])
    return np.mean(found, axis=0)


def finding_gap(name, method=None):
    """The mean distance from the belief given one finding to the rate in the rows that have it.

    Also the mean distance of such a rate from the truth, which chance alone would give.
    """
    table = pd.concat(next(folds(name)))
    net = bncore.learn(table, method, target=TARGET).network
    engine = bncore.Engine(net)
    gaps = []
    for node in map(net.node, net.nodes):
        if node.name == TARGET:
            continue
        filled = table[table[node.name].notna()]
        states = filled[node.name].astype(object).map(node.state_of)
        for state, answers in filled[TARGET].groupby(states):
            if len(answers) >= FEWEST_ROWS:
                belief = engine.query({node.name: state})[TARGET]["c1"]
                by_chance = np.sqrt(2 / np.pi * belief * (1 - belief) / len(answers))
                gaps.append([abs(belief - (answers == "c1").mean()), by_chance])
    return 100 * np.mean(gaps, axis=0)


def accuracy():
    learners = {"bncore": ours, "Logistic": logistic, "Boosting": boosting, "pyAgrum": pyagrum}
    header("AUC, log loss", *learners)
    everything = []
    for title, names in ("Used in tuning", TUNING), ("Not used in tuning", UNSEEN):
        found = []
        for name in names:
            found.append([measured(learner, name) for learner in learners.values()])
            row(name, *(f"{auc:.3f}, {loss:.3f}" for auc, loss, _ in found[-1]))
        row(f"**{title}**", *(f"**{auc:.3f}, {loss:.3f}**" for auc, loss, _ in np.mean(found, 0)))
        everything += found
    row("**All**", *(f"**{auc:.3f}, {loss:.3f}**" for auc, loss, _ in np.mean(everything, 0)))
    row("Mean time to fit", *map(ms, np.mean(everything, 0)[:, 2]))


def blanks(names=("telco churn", "titanic", "heart", "nhefs death", "student pass", "wine")):
    header("Blanks: mean AUC, log loss", "For the target", "General learner")
    for share in 0.3, 0.7:
        for in_training in False, True:
            found = [
                [measured(each, n, share, in_training) for each in (ours, general)] for n in names
            ]
            where = "in all rows" if in_training else "in the rows to predict"
            row(f"{share:.0%} {where}", *(f"{a:.3f}, {b:.3f}" for a, b, _ in np.mean(found, 0)))


def findings():
    header("One finding: points off the data's rate", "bncore", "By chance", "General learner")
    names = [name for name in TUNING | UNSEEN if name != "digits"]  # It has 700 findings.
    found = {name: [*finding_gap(name), finding_gap(name, "order")[0]] for name in names}
    long = [name for name in names if sum(map(len, next(folds(name)))) > LONG_ROWS]
    groups = {
        "telco churn": ["telco churn"],
        f"The {len(long)} tables of over {LONG_ROWS:,} rows": long,
        f"The {len(names) - len(long)} shorter ones": [n for n in names if n not in long],
    }
    for title, own in groups.items():
        row(title, *(f"{gap:.1f}" for gap in np.mean([found[name] for name in own], axis=0)))


def speed():
    table = pd.concat(next(folds("telco churn")))
    rows = table.dropna().sample(SCORED_ROWS, replace=True, random_state=0)
    net = bncore.learn(table, target=TARGET).network
    peers = [learner(table) for learner in (logistic, boosting)]
    header("Telco churn", "bncore", "Logistic", "Boosting", "pyAgrum")
    learners = ours, logistic, boosting, pyagrum
    row("Fit", *(ms(median_seconds(lambda each=each: each(table))) for each in learners))
    works = [lambda: bncore.predict(net, rows, TARGET), *(lambda p=p: p(rows) for p in peers)]
    slow = pyagrum(table)
    scaled = timed(lambda: slow(rows.head(1000)))[0] * SCORED_ROWS / 1000
    row(
        f"Score {SCORED_ROWS:,} rows", *map(ms, map(median_seconds, works)), f"{ms(scaled)}, scaled"
    )


def main():
    for part in accuracy, blanks, findings, speed:
        part()
        print()
