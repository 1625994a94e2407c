"""One parser of numbers and dates, wherever they are typed."""

import datetime as dt
import math

import numpy as np
import pandas as pd
import pytest

import bncore
from bnapp.features.network import table_operations
from bnapp.state import operations
from bnapp.state.document import Document
from bnapp.state.workspace import Workspace
from bncore import BncoreError, Column, Engine, Network
from bncore.data import literals, significant
from bncore.data.read.cells import Cells


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-1,000,000", -1e6),
        ("1.000.000,5", 1_000_000.5),
        ("1 234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("0,300", 0.3),
        ("1.200", 1.2),
        ("−3e-2", -0.03),
        ("+.5", 0.5),
        ("7.", 7),
        ("30 %", 0.3),
        ("3/10", 0.3),
        ("$(1,200.50)", -1200.5),
        ("12,5 €", 12.5),
        ("７．２５", 7.25),
        ("-∞", -math.inf),
    ],
)
def test_typed_numbers(text, value):
    assert literals.parse_number(text) == value


@pytest.mark.parametrize(
    "text", ["", ".", "1,23,4", "1_000", "10²", "--1", "(1", "1e", "$5%", "1/0", "nan", "1 2"]
)
def test_what_is_no_number(text):
    with pytest.raises(BncoreError, match="not a number"):
        literals.parse_number(text)


def test_what_could_mean_two_things_is_a_question_unless_the_table_settles_it():
    with pytest.raises(BncoreError, match="Type 75000 or 75"):
        literals.parse_number("75,000")
    assert [literals.parse_number("75,000", mark) for mark in ".,"] == [75_000, 75]
    with pytest.raises(BncoreError, match="two numbers"):
        literals.parse_number("75.000", ",")
    with pytest.raises(BncoreError, match="2024-02-01 or 2024-01-02"):
        literals.parse_date("01/02/2024")
    assert literals.parse_date("01/02/2024", True) == literals.parse_date(dt.date(2024, 2, 1))


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%dT%H:%M:%S", "%Y/%m/%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%d.%m.%y, %H:%M:%S"),
        *("%d/%m/%Y %I:%M:%S %p", "%d-%b-%y %H:%M:%S", "%A, %B %d, %Y %H:%M:%S", "%d%b%Y %H:%M:%S"),
        *("%a %d %b %Y %H:%M:%S GMT", "%Y年%m月%d日 %H:%M:%S", "%Y-%m-%d %H:%M:%S.000Z"),
    ],
)
def test_dates_read_back_in_a_cell_and_typed(form):
    seconds = np.random.default_rng(0).integers(-9e8, 2.2e9, 60)
    moments = pd.to_datetime(seconds, unit="s")
    texts = moments.strftime(form).tolist()
    assert [literals.parse_date(text, True) for text in texts] == seconds.tolist()
    cells = Cells.of(texts)
    assert cells.moments(True)[cells.codes].tolist() == moments.tolist()


@pytest.mark.parametrize("text", ["1.2.10", "31.02.2024", "2024", "1-2-10", "2024-01-01 25:00"])
def test_what_is_no_date(text):
    assert literals.read_date(text) is None


@pytest.mark.parametrize("mark", ".,")
def test_a_column_agrees_with_the_parser_on_any_text(mark):
    random = np.random.default_rng(0)
    pieces = [*"0159.,-+eE%$( )'", "00", "234", "EUR", "−", "５", "\xa0"]
    texts = ["".join(random.choice(pieces, random.integers(1, 7))).strip() for _ in range(20_000)]
    cells = Cells.of(texts)
    singly = [literals.read_number(text, mark) for text in texts]
    expected = [number.value if number else np.nan for number in singly]
    np.testing.assert_array_equal(cells.numbers(mark).values[cells.codes], expected)
    assert sum(map(bool, singly)) > 1500


def test_the_app_takes_numbers_as_it_prints_them():
    net = Network().add_continuous_node("X").add_utility("U")
    work = Workspace(Document(net))
    table_operations.type_cell(work, "U", 0, 0, "-1,000,000")
    assert work.network.utilities("U") == -1e6
    work = Workspace(Document(net.remove_node("U")))
    operations.set_value(work, "X", "1.234,5")
    assert work.document.evidence == {"X": 1234.5}


def test_thousands_typed_for_a_binned_node_are_never_a_fraction(tmp_path):
    (file := tmp_path / "t.csv").write_text(
        "pay\n" + "".join(f'"{n},000"\n' for n in range(20, 99))
    )
    pay = pd.DataFrame({"pay": range(20_000, 99_000, 1000)})
    cuts = {"pay": Column(cuts=(50_000,))}
    with pytest.warns(bncore.BncoreWarning):
        learned = bncore.learn(bncore.read_table(file, decimal="."), columns=cuts).network
    work = Workspace(Document(learned))
    operations.observe_value(work, "pay", "75,000")
    assert work.document.evidence == {"pay": "≥ 50000"}
    with pytest.raises(BncoreError, match="two numbers"):
        Engine(bncore.learn(pay, columns=cuts).network).query({"pay": "75,000"})


@pytest.mark.parametrize(
    ("value", "text"),
    [(999.8, "1000"), (-123456.7, "-123457"), (12.345, "12.3"), (2e-7, "2e-07"), (3e20, "3e+20")],
)
def test_a_number_of_everyday_size_has_no_exponent(value, text):
    assert significant(value, 3) == text
