import numpy as np
import pandas as pd
import pytest

import bncore
from bncore import BncoreError, Column, Engine
from bncore.data.encode.columns import prepare
from bncore.learning.independence import informative_blanks


def profile(values, **choice):
    return prepare(pd.DataFrame({"x": values}), {"x": Column(**choice)}).profiles["x"]


def test_identifiers_free_text_and_constants_are_left_out_with_reasons():
    rows = np.arange(200)
    frame = pd.DataFrame(
        {
            "n": rows[::-1] + 1,
            "customer_id": rows // 2 * 977,
            "remark": [f"note {row // 2}" for row in rows],
            "same": "a",
            "void": None,
            "dose": [*map(str, rows[1:] / 7), "<0.1"],
            "kept": rows % 2,
        }
    )
    learned = bncore.learn(frame)
    assert learned.network.nodes == ["kept"]
    clues = ["identifier", "identifier", "free text", "same value", "blank", '"<0.1"']
    assert [clue in why for clue, why in zip(clues, learned.left_out.values(), strict=True)] == [
        True
    ] * 6


@pytest.mark.parametrize("seed", range(10))
def test_quantile_bins_are_even_ordered_and_hold_their_values(seed):
    values = np.random.default_rng(seed).lognormal(seed - 5, 1.5, 2000) * (-1) ** seed
    found = profile(values, bins=4)
    assert found.counts == np.histogram(values, [-np.inf, *found.coding.cuts, np.inf])[0].tolist()
    assert all(430 < count < 570 for count in found.counts)
    assert all(float(f"{cut:.3g}") == cut for cut in found.coding.cuts)


def test_a_common_value_does_not_swallow_the_other_bins():
    assert profile([0.0] * 900 + list(np.linspace(1, 99, 100)), bins=3).counts[0] >= 900
    assert len(profile([0.0] * 900 + list(np.linspace(1, 99, 100)), bins=3).states) == 3


def test_equal_widths_and_typed_cuts_have_readable_labels():
    ages = np.arange(0, 91).repeat(2)
    assert profile(ages, bins=3, binning="width").states == ("< 30", "30 to 59", "≥ 60")
    assert profile(ages / 7, cuts=(5, 1.5)).states == ("< 1.5", "1.5 to <5", "≥ 5")
    days = pd.date_range("2020-01-01", "2021-12-31")
    assert profile(days, bins=2).states == ("before 2021-01-01", "from 2021-01-01")
    with pytest.raises(BncoreError, match="must be numbers"):
        profile(ages, cuts=("old",))


def test_states_come_in_their_natural_order():
    assert profile([">40", "<20", "100+", "20-39"] * 3).states == ("<20", "20-39", ">40", "100+")
    assert profile(["high", "low", "medium"] * 3).states == ("low", "medium", "high")


@pytest.mark.filterwarnings("ignore::bncore.BncoreWarning")
def test_raw_values_work_after_saving_and_editing(tmp_path):
    frame = pd.DataFrame(
        {
            "age": [*range(60), None] * 3,
            "day": pd.date_range("2020-01-01", periods=183),
            "pet": ["cat"] * 180 + ["emu", "yak", "yak"],
        }
    )
    choices = {
        "age": Column(cuts=(18, 40), blank_is_state=True),
        "day": Column(cuts=("2020-03-01",)),
        "pet": Column(pool_below=0.05),
    }
    net = bncore.learn(frame, columns=choices).network.rename_state("age", "18 to 39", "young")
    bncore.write_network(net.reorder_states("age", net.states("age")[::-1]), tmp_path / "n.bn.json")
    net = bncore.read_network(tmp_path / "n.bn.json")
    beliefs = Engine(net).query({"age": 18, "day": "2020-02-29", "pet": "yak"})
    assert (
        beliefs["age"]["young"]
        == beliefs["day"]["before 2020-03-01"]
        == beliefs["pet"]["other"]
        == 1
    )
    counts = bncore.fit(net, frame).counts["age"].reshape(-1, 4).sum(axis=0)
    assert dict(zip(net.states("age"), counts, strict=True)) == {
        "missing": 3,
        "≥ 40": 60,
        "young": 66,
        "< 18": 54,
    }


def test_blanks_that_depend_on_another_column_are_flagged():
    random = np.random.default_rng(0)
    sick, xray, lost = random.integers(2, size=(3, 2000)) * 1.0
    xray[(sick == 0) & (random.random(2000) < 0.6)] = np.nan
    lost[random.random(2000) < 0.3] = np.nan
    cases = prepare(pd.DataFrame({"sick": sick, "xray": xray, "lost": lost})).cases
    assert informative_blanks(cases) == {"xray": ["sick"]}


@pytest.mark.parametrize("count", [-1, None, "many"])
def test_a_bad_count_is_named_by_row(count):
    with pytest.raises(BncoreError, match=r'"n" has .* in row 2'):
        prepare(pd.DataFrame({"x": ["a", "b"], "n": [1, count]}), weights="n")


def test_a_value_that_fills_a_bin_keeps_it_to_itself():
    gains = pd.DataFrame({"gain": [0] * 900 + list(range(500, 50_500, 500))})
    assert prepare(gains).profiles["gain"].states[0] == "< 1"
    assert prepare(gains / 7).profiles["gain"].counts[0] == 900
