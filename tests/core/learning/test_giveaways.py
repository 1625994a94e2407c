import numpy as np
import pandas as pd
import pytest

from bncore import Column
from bncore.data import prepare
from bncore.learning.drivers.giveaways import giveaways


def flagged(table, target, columns="continuous", weights=None):
    return giveaways(prepare(pd.DataFrame(table), columns, weights).cases, target)


def test_each_way_of_giving_a_category_away():
    random = np.random.default_rng(0)
    score = random.normal(size=2000)
    left = score > 0.7
    some = random.random(2000)
    words = random.choice(["price", "service", "moved"], 2000)
    found = flagged(
        {
            "left": np.where(left, "yes", "no"),
            "copy": np.where(left, "gone", "here"),
            "near": np.where(left ^ (some < 0.01), "a", "b"),
            "score": -score,
            "reason": np.where(left, words, None),
            "rare reason": np.where(left & (some < 0.7), words, None),
            "patchy": np.where(some < 0.5, np.where(left, "p", "q"), None),
            "strong": score + random.normal(0, 0.5, 2000),
            "gappy": np.where(some < 0.3, None, words),
        },
        "left",
    )
    assert set(found) == {"copy", "near", "score", "reason", "rare reason", "patchy"}
    assert found["copy"] == 'its value tells "left" in every row'
    assert f"{(some >= 0.01).mean():.1%}" in found["near"]
    assert "threshold" in found["score"] and "blank" in found["reason"]


def test_each_way_of_giving_a_number_away():
    random = np.random.default_rng(1)
    price = random.lognormal(size=500)
    table = {
        "price": price,
        "log": np.log(price) + random.normal(0, 0.05, 500),
        "band": np.array(["cheap", "fair", "dear"])[np.digitize(price, [0.5, 2])],
        "size": np.log(price) + random.normal(0, 0.4, 500),
    }
    assert set(flagged(table, "price")) == {"log", "band"}
    assert set(flagged(table, "band")) == {"price", "log"}


@pytest.mark.parametrize("rows", [6, 30, 60])
def test_many_values_in_a_small_table_give_nothing_away(rows):
    random = np.random.default_rng(rows)
    table = {f"c{n}": random.integers(0, rows * (1 + n % 3), rows) for n in range(40)}
    columns = {name: Column(use="states") for name in table}
    assert flagged(table | {"y": np.arange(rows) % 2}, "y", columns) == {}


def test_a_rare_target_is_not_given_away_by_guessing_no_and_counts_count():
    table = {"y": ["no", "no", "yes", "yes"], "x": [*"abab"], "z": [*"ppqq"], "n": [900, 90, 9, 9]}
    assert set(flagged(table, "y", weights="n")) == {"z"}
