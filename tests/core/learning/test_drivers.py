"""Rates against pandas and SciPy; rankings and segments against what was planted."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bncore
from bncore import BncoreError, BncoreWarning, Column
from bncore.learning.drivers.association import fisher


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


def test_a_segment_near_zero_is_told_from_a_low_one():
    table, random = noise(8000, 2, 4)
    is_low = table.x1 == "a"
    is_lowest = is_low & (table.x3 == "b")
    table["y"] = random.random(8000) < np.select([is_lowest, is_low], [0, 0.07], 0.5)
    lowest = bncore.drivers(table, "y").lowest[0]
    assert (lowest.label, lowest.whole.rate) == ("x1 = a and x3 = b", 0)


def test_few_events_confirm_no_idle_condition():
    for seed in range(4):
        table, random = noise(2000, seed)
        table["y"] = random.random(2000) < np.where(table.x1 == "a", 0.06, 0)
        assert [each.label for each in bncore.drivers(table, "y").highest] == ["x1 = a"]


@pytest.mark.parametrize("counts", [[[3, 20], [4, 300]], [[0, 5], [9, 1]], [[90, 2], [700, 60]]])
def test_fisher_is_exact(counts):
    expected = stats.fisher_exact(counts, "greater").pvalue
    assert fisher(np.array(counts, float)) == pytest.approx(expected)


def test_the_state_is_the_rarest_of_a_few_and_the_commonest_of_many():
    for letters, state in ("abc", "a"), ("abcdefgh", "h"):
        values = np.repeat([*letters], 30 + np.arange(len(letters)))
        assert bncore.drivers(pd.DataFrame({"y": values}), "y").state == state


def test_spellings_of_one_word_in_the_target_get_a_warning():
    table = pd.DataFrame({"x": [*"ab"] * 50, "y": ["Yes", "No", "No", "yes"] * 25})
    for call in bncore.drivers, bncore.learn:
        with pytest.warns(BncoreWarning, match='"Yes", "yes"') as caught:
            result = call(table, target="y")
        assert str(caught[0].message) in result.notes and caught[0].filename == __file__
    genotypes = table.assign(y=["AA", "Aa", "aa", "Aa"] * 25)
    declared = {"y": Column(use="states")}
    for found in bncore.drivers(genotypes, "y"), bncore.drivers(table, "y", columns=declared):
        assert not any("case or spacing" in note for note in found.notes)


def test_a_date_that_gives_the_answer_away_counts_once():
    days = pd.Series(pd.date_range("2020-01-01", periods=900))
    left = days.index % 3 == 0
    found = bncore.drivers(pd.DataFrame({"gone": days.where(left), "left": left}), "left")
    assert [*found.giveaways] == [each.column for each in found.ranked] == ["gone"]
    rates = [(each.label, each.count, each.rate) for each in found["gone"].rates]
    assert rates == [("(filled in)", 300, 1), ("(blank)", 600, 0)]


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
        (["x", None] * 1000, "blank_is_state=True"),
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
