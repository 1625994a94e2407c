"""Rates against pandas and SciPy; rankings and segments against what was planted."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bncore
from bncore import BncoreError, Column


def noise(rows, seed, width=8):
    random = np.random.default_rng(seed)
    kinds = (lambda: random.normal(size=rows), lambda: random.choice([*"abcd"], rows))
    return pd.DataFrame({f"x{n}": kinds[n % 2]() for n in range(width)}), random


@pytest.fixture(scope="module")
def planted():
    table, random = noise(4000, 0)
    table["grade"] = random.choice(["low", "medium", "high"], 4000)
    table["many"] = random.choice([f"v{n}" for n in range(30)], 4000)
    logit = table.x0 - 0.6 * table.x2 + 0.7 * (table.x1 == "c") + 0.5 * table.x4.abs() - 1.5
    logit += table.grade.map({"low": 0, "medium": 0.3, "high": 0.6})
    table["y"] = np.where(random.logistic(size=4000) < logit, "yes", "no")
    table["amount"] = logit + random.normal(size=4000)
    table.loc[::10, "x1"] = None
    return table


def test_rates_and_tests_of_a_state(planted):
    found = bncore.drivers(planted.drop(columns="amount"), "y")
    counts = pd.crosstab(planted.x1.fillna("(blank)"), planted.y)
    assert [each.label for each in found["x1"].rates] == [*"abcd", "(blank)"]
    for each in found["x1"].rates:
        exact = stats.binomtest(counts.yes[each.label], counts.loc[each.label].sum())
        assert (each.count, each.rate) == pytest.approx((exact.n, exact.statistic))
        assert each.interval == pytest.approx(exact.proportion_ci(method="wilson"))
    pearson = stats.chi2_contingency(counts).statistic * 3999 / 4000
    assert found["x1"].strength == pytest.approx((pearson - 4) / 3995)
    directions = {each.column: each.direction for each in found.found}
    assert directions == {
        "x0": "rises",
        "x2": "falls",
        "x1": "differs",
        "x4": "differs",
        "grade": "rises",
    }
    assert (found.ranked[0].column, found["x1"].highest.label) == ("x0", "c")
    assert len(repr(found)) < 100 and len(found.to_frame()) == 66
    assert bncore.drivers(planted, "y", "no")["x0"].direction == "falls"


def test_means_of_a_number(planted):
    found = bncore.drivers(planted, "amount")
    groups = dict(list(planted.groupby("grade").amount))
    for each in found["grade"].rates:
        interval = stats.ttest_1samp(groups[each.label], 0).confidence_interval()
        assert each.interval == pytest.approx(interval)
    statistic = stats.kruskal(*groups.values()).statistic
    assert found["grade"].strength == pytest.approx((statistic - 2) / 3997)
    assert found.state is None and found.highest[0].held_out.rate > planted.amount.quantile(0.75)


def test_a_count_column_is_so_many_rows(planted):
    rows = planted[["x3", "grade", "y"]].assign(big=np.where(planted.x0 > 0, "yes", "no"))
    counted = bncore.drivers(rows.value_counts().reset_index(), "y", weights="count")
    pd.testing.assert_frame_equal(counted.to_frame(), bncore.drivers(rows, "y").to_frame())
    assert "big = yes" in counted.highest[0].label


def test_a_planted_segment_is_found_once_and_measured():
    table, random = noise(6000, 1)
    table["twin"] = table.x1.str.upper()
    inside = (table.x1 == "a") & (table.x3 == "b") & (table.x0 >= 0)
    table["y"] = random.random(6000) < np.where(inside, 0.8, 0.1)
    found = bncore.drivers(table, "y", columns={"x0": Column(cuts=[-1, 0, 1])})
    (segment,) = found.highest
    assert "x0 ≥ 0" in segment.label and len(segment.conditions) == 3
    assert segment.whole.count == inside.sum()
    assert segment.whole.rate == pytest.approx(table.y[inside].mean())
    assert segment.held_out.interval[0] < 0.8 < segment.held_out.interval[1]


def test_segments_show_what_no_single_column_does():
    table = pd.DataFrame({"a": [*"ppqq"] * 100, "b": [*"rsrs"] * 100, "y": [0, 1, 1, 0] * 100})
    found = bncore.drivers(table, "y")
    assert not found.found and not found.notes
    assert [each.held_out.rate for each in found.highest + found.lowest] == [1, 1, 0, 0]


@pytest.mark.parametrize("rate", [0.5, 0.02, None])
def test_nothing_predicts_noise(rate):
    said = 0
    for seed in range(15):
        table, random = noise(600, seed)
        table["y"] = random.random(600) < rate if rate else random.lognormal(0, 2, 600)
        found = bncore.drivers(table, "y")
        said += "nothing predicts it" in repr(found) and "Nothing predicts" in found.notes[0]
    assert said >= 14


def test_a_giveaway_is_flagged_and_makes_no_segment(planted):
    table = planted.assign(score=planted.x0.abs() + 10 * (planted.y == "yes"))
    found = bncore.drivers(table, "y")
    assert list(found.giveaways) == ["score"]
    assert found.highest and not any("score" in each.conditions for each in found.highest)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (["a"] * 2000, "the same value"),
        ([None] * 2000, "every cell is blank"),
        (range(2000), "identifier"),
        ([f"v{n % 300}" for n in range(2000)], "300 different values"),
        (np.linspace(0, 1e200, 2000), "too large"),
    ],
)
def test_a_target_that_cannot_be_explained_is_refused(values, words):
    with pytest.raises(BncoreError, match=words):
        bncore.drivers(noise(2000, 0, 2)[0].assign(y=values), "y")


def test_a_thin_target_gets_a_warning_and_a_wrong_name_the_right_ones():
    table = noise(1000, 0, 2)[0].assign(y=["yes"] * 3 + ["no"] * 197 + [None] * 800)
    found = bncore.drivers(table, "y")
    assert (found.overall.count, found.overall.rate) == (200, 0.015)
    assert "800 cases (80%)" in found.notes[1] and "only 3 cases" in found.notes[2]
    with pytest.raises(BncoreError, match='not among the columns: "x0"'):
        bncore.drivers(table, "z")
    with pytest.raises(BncoreError, match='Its states are "no", "yes"'):
        bncore.drivers(table, "y", "maybe")
    assert bncore.drivers(table[["y"]], "y").ranked == ()


def test_dates_and_their_parts():
    days = pd.Series(pd.date_range("2020-01-01", periods=1400))
    table = pd.DataFrame({"day": days, "y": days.dt.day_of_week == 2, "late": days > "2023-03-17"})
    parts = {"day": Column(date_parts=["weekday", "age"], use="continuous")}
    assert bncore.drivers(table, "y", columns=parts).ranked[0].highest.label.startswith("Wed")
    late = bncore.drivers(table, "late")
    assert late["day"].direction == "rises" and "threshold" in late.giveaways["day"]
