"""What it takes to read a second table travels with the network, and raw values do not."""

import base64
import gzip
import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import bncore
from bnapp.state import link
from bnapp.state.dataset import Dataset
from bnapp.state.document import Document
from bncore import BncoreError, BncoreWarning, Column, Engine, Network
from bncore.cli import app

pytestmark = pytest.mark.filterwarnings("ignore::bncore.BncoreWarning")
AWKWARD = Path(__file__).parents[2] / "awkward"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "t.csv").write_text(text, "utf-8")
        return bncore.read_table(tmp_path / "t.csv", **options)

    return read


@pytest.fixture
def reopened(tmp_path):
    def reopened(net):
        bncore.write_network(net, tmp_path / "n.bn.json")
        return bncore.read_network(tmp_path / "n.bn.json")

    return reopened


def command(tmp_path, verb, net, text, *more):
    bncore.write_network(net, tmp_path / "n.bn.json")
    (tmp_path / "t.csv").write_text(text, "utf-8")
    arguments = [verb, tmp_path / "n.bn.json", tmp_path / "t.csv", *more]
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result.stdout, result.stderr


def levels(spell, separator=","):
    rows = (f"{spell(n)}{separator}{'high' if n > 50 else 'low'}\n" for n in range(100))
    return f"x{separator}y\n" + "".join(rows)


@pytest.mark.parametrize(
    ("spell", "columns", "blank", "again"),
    [
        (lambda n: n % 100 / 2, None, "-999", "-999.0"),
        (lambda n: n % 100 / 2, "continuous", "-999", "-999"),
        (lambda n: n // 51, None, "9", "9"),
        (lambda n: "ab"[n // 51], None, "refused", "Refused"),
        (lambda n: f"{1920 + n}-01-01", None, "9999-12-31", "9999-12-31"),
    ],
)
def test_a_spelling_of_blanks_travels(read, reopened, spell, columns, blank, again):
    first = read(levels(spell), blanks={"x": [blank]})
    net = reopened(bncore.learn(first, columns=columns).network)
    scored = bncore.predict(net, read(f"x,z\n{again},1\n,1\n{spell(99)},1\n"), "y")
    assert scored["P(y = high)"].tolist()[0] == scored["P(y = high)"][1] < scored["P(y = high)"][2]
    with pytest.raises(BncoreError, match="means a blank"):
        Engine(net).query({"x": blank})


def test_it_travels_with_a_drawn_network_that_was_fitted(read, reopened):
    net = Network().add_node("x", ["a", "b"]).add_node("y", ["low", "high"], ["x"])
    first = read(levels(lambda n: "ab"[n // 51]) + "skipped,low\n", blanks=["skipped"])
    fitted = reopened(bncore.fit(net, first).network)
    assert not bncore.predict(fitted, pd.DataFrame({"x": ["skipped"]}), "y")["problem"].count()


@pytest.mark.parametrize(
    ("spell", "options", "second"),
    [
        (lambda n: f"{n * 30},5", {}, ["900", "2.700"]),
        (lambda n: f"{n / 20:.2f}", {}, ["1.250", "4.250"]),
        (lambda n: f"{n * 30:,}", {"decimal": "."}, ["900", "2,700"]),
        (
            lambda n: f"{pd.Timestamp(2024, 1, 1) + pd.Timedelta(days=3 * n):%d/%m/%Y}",
            {},
            ["09/01/2024", "01/09/2024"],
        ),
    ],
)
def test_the_decimal_mark_and_the_order_of_dates_travel(tmp_path, read, spell, options, second):
    net = bncore.learn(read(levels(spell, ";"), **options)).network
    text = "x;z\n" + "".join(f"{cell};a\n" for cell in second)
    output, _ = command(tmp_path, "predict", net, text, "--target", "y")
    assert pd.read_csv(io.StringIO(output), sep=";")["predicted y"].tolist() == ["low", "high"]
    assert not Dataset("t.csv", text.encode()).table_for(net).questions
    try:
        assert bncore.predict(net, read(text), "y")["predicted y"].tolist() == ["low", "high"]
    except BncoreError as error:
        # The reader had already taken the comma for a decimal mark.
        assert options and "as_text" in str(error)


def test_pooled_values_stay_behind_and_new_ones_join_the_pool(tmp_path, reopened):
    names = [f"Person{n}x" for n in range(40)]
    frame = pd.DataFrame({"who": ["staff", "guest"] * 300 + names})
    frame["y"] = np.where(frame["who"].isin(names), "rare", "usual")
    net = reopened(bncore.learn(frame).network)
    shared = gzip.decompress(base64.urlsafe_b64decode(link.encode(Document(net)) + "=="))
    assert b"Person" not in (tmp_path / "n.bn.json").read_bytes() + shared
    with pytest.warns(BncoreWarning, match='no state for "Newcomer", so "other"'):
        scored = bncore.predict(net, pd.DataFrame({"who": ["Newcomer", "Staff", None]}), "y")
    assert scored["predicted y"].tolist() == ["rare", "usual", "usual"]
    with pytest.warns(BncoreWarning, match='counts as "other"'):
        assert Engine(net).query({"who": "Newcomer"})["who"]["other"] == 1
    assert Engine(net).query({"who": "Staff"})["who"]["staff"] == 1


def test_a_value_outside_a_nodes_range_is_flagged():
    net = bncore.read_network(AWKWARD / "point-interval.dne")
    frame = pd.DataFrame({"Rain": [0, 0, 0.5, 10, -50, 999]})
    scored = bncore.predict(net, frame, "Wet")
    assert scored["P(Wet = yes)"][:4].tolist() == [0, 0, 0.8, 1]
    assert scored["problem"][4] == (
        'Row 5: "-50.0" is outside the range of "Rain", which runs from 0 to 10.'
    )
    with pytest.warns(BncoreWarning, match="In 2 rows, a value out of range"):
        fitted = bncore.fit(net, frame, prior=0)
    assert fitted.network.cpt("Rain") == pytest.approx([0.5, 0.25, 0.25], abs=1e-3)


def test_a_code_is_not_taken_for_another():
    net = Network().add_node("x", ["AA", "Aa", "250.1"]).add_node("y", parents=["x"])
    scored = bncore.predict(net, pd.DataFrame({"x": ["aa", "250.10", "Aa"]}), "y")
    assert scored["problem"].notna().tolist() == [True, True, False]


def test_a_scored_table_has_every_row_and_messages_give_the_files_numbers(tmp_path, read):
    net = Network().add_node("x", ["a", "b"]).add_node("y", ["a", "b"], ["x"], np.eye(2))
    text = 'Title\n\nx,note\na,"two\nlines"\n\nb,\n,\nc,odd\nb,last\n,\n'
    output, said = command(tmp_path, "predict", net, text, "--target", "y")
    scored = pd.read_csv(io.StringIO(output), keep_default_na=False)
    assert scored["x"].tolist() == ["a", "", "b", "", "c", "b", ""]
    assert scored["predicted y"].tolist() == ["a", "", "b", "", "", "b", ""]
    assert '1 row could not be scored. Row 9 of the file: "c"' in said
    frame = read(text)
    assert bncore.predict(net, frame[2:], "y")["problem"][2].startswith("Row 9 of the file")
    renumbered = frame[2:].reset_index(drop=True)
    assert bncore.predict(net, renumbered, "y")["problem"][0].startswith('Row 1: "c"')
    with pytest.raises(BncoreError, match="row 9 of the file"):
        bncore.learn(
            read(
                text.replace("note", "n").replace('"two\nlines"', '"\n1"').replace("b,\n", "b,2\n")
            ),
            weights="n",
        )


def test_a_row_of_blanks_is_a_step_in_time(tmp_path):
    net = bncore.read_network(AWKWARD.parent.parent / "assets/examples/umbrella-world.bn.json")
    output, _ = command(tmp_path, "smooth", net, "Umbrella,Rain\nyes,\n,\n\nyes,\n,\n")
    expected = bncore.smooth(net, [{"Umbrella": "yes"}, {}, {"Umbrella": "yes"}]).to_frame()
    assert pd.read_csv(io.StringIO(output)).iloc[:, 1:].to_numpy() == pytest.approx(
        expected.to_numpy()
    )


def test_the_commands_name_the_flags_that_answer_a_question(tmp_path):
    net = Network().add_node("x", ["a", "b"]).add_node("y")
    text = "x,n\n,kg\n" + "a,1.5\nb,2.5\n" * 5
    assert "--header-rows 2" in command(tmp_path, "predict", net, text, "-t", "y")[1]
    output, said = command(tmp_path, "predict", net, text, "-t", "y", "--header-rows", 2)
    assert len(output.splitlines()) == 11 and "--header-rows" not in said


def test_a_node_shown_under_its_title_still_finds_its_column():
    net = bncore.learn(
        pd.DataFrame({"x": range(40), "y": ["a"] * 20 + ["b"] * 20}),
        columns={"x": Column(cuts=(20,))},
    ).network
    node = net.node("x")
    net = net.with_nodes([replace(node, coding=replace(node.coding, column="x")), net.node("y")])
    scored = bncore.predict(net.rename_node("x", "Depth"), pd.DataFrame({"x": [1, 30]}), "y")
    assert scored["predicted y"].tolist() == ["a", "b"]


def test_an_unknown_value_costs_a_prediction_only_where_it_could_matter():
    net = (
        bncore.Network()
        .add_node("A")
        .add_node("B", parents=["A"], table=[[0.9, 0.1], [0.2, 0.8]])
        .add_node("C", parents=["B"], table=[[0.7, 0.3], [0.4, 0.6]])
    )
    table = pd.DataFrame({"A": ["maybe", "maybe", "yes"], "B": ["yes", None, "maybe"]})
    with pytest.warns(bncore.BncoreWarning, match="In 1 row, an unknown value was passed over"):
        scored = bncore.predict(net, table, "C")
    assert scored["P(C = yes)"][0] == pytest.approx(0.7)
    assert scored["problem"].notna().tolist() == [False, True, True]
