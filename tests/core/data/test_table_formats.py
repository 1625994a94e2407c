"""ARFF, case files, SPSS and Stata; and formats that are refused by name."""

import bz2
import pickle
import sqlite3
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy.io import arff, savemat

import bncore
from bnapp.state.dataset import Dataset
from bncore import BncoreError, Network
from bncore.data.options import Reading
from bncore.data.read.tables import parse_table

pytestmark = pytest.mark.filterwarnings("ignore::bncore.BncoreWarning")
AWKWARD = Path(__file__).parents[2] / "awkward"
ARFF = """% A comment
@RELATION 'a b'

@ATTRIBUTE 'leaf size'\tREAL
@attribute kind { 'very, wet', dry , 'it\\'s'}  % the third is never seen
@attribute note string
@attribute seen date "yyyy-MM-dd"
@data
1.5, 'very, wet', "50% sure", 2024-01-31
% between the rows
?,dry,x,?
{0 2, 2 y, 3 2024-02-01}, {3}
"""


def read(text, name):
    return parse_table(text.encode(), name, Reading())


def test_arff_agrees_with_scipy_and_keeps_the_declared_order():
    frame = bncore.read_table(AWKWARD / "garden.arff")
    rows, meta = arff.loadarff(AWKWARD / "garden.arff")
    for name in meta.names():
        assert frame[name].tolist() == [cell.decode() for cell in rows[name]]
        assert bncore.learn(frame).network.states(name) == list(meta[name][1])


def test_arff_with_quotes_blanks_sparse_rows_and_weights():
    frame = read(ARFF, "data.txt").frame
    assert frame["leaf size"].fillna(-1).tolist() == [1.5, -1, 2]
    assert frame["kind"].cat.categories.tolist() == ["very, wet", "dry", "it's"]
    assert frame["note"].tolist() == ["50% sure", "x", "y"]
    assert frame["seen"][2] == pd.Timestamp(2024, 2, 1)
    net = Network().add_node("kind", ["very, wet", "dry"])
    assert bncore.fit(net, frame).counts["kind"].tolist() == [4, 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("?,dry", "?,damp", "row 11: damp"),
        ("?,dry,x", "?,dry", "row 11: it has 3 values"),
        ("?,dry", "big,dry", "no number"),
        ("{0 2", "{9 2", "row 12: a sparse row"),
        ("string", "relational", "relational"),
        ("@data", "", "@data"),
    ],
)
def test_faulty_arff_names_the_row(old, new, message):
    with pytest.raises(BncoreError, match=message):
        read(ARFF.replace(old, new), "t.arff")


def test_a_netica_case_file_counts_its_rows():
    plain = pd.read_csv(AWKWARD / "plots.cas", sep="\t", skiprows=2, na_values="*")
    expected = plain.groupby("Soil")["NumCases"].sum().tolist()
    frame = bncore.read_table(AWKWARD / "plots.cas")
    learned = bncore.learn(frame)
    assert learned.network.nodes == ["Soil", "Bloom"]
    net = Network().add_node("Soil", ["clay", "sand"])
    assert bncore.fit(net, frame, prior=0).network.cpt("Soil") * sum(expected) == pytest.approx(
        expected, abs=0.01
    )
    assert (
        bncore.cross_validate(frame, "Bloom", 2).confusion.sum()
        == plain.dropna(subset="Bloom")["NumCases"].sum()
    )
    dataset = Dataset("plots.cas", (AWKWARD / "plots.cas").read_bytes())
    dataset.read_as(Reading())
    assert dataset.settings.weights == "NumCases"


def test_netica_cases_lined_up_with_comments_and_states_by_number():
    text = (
        "// ~->[CASE-1]->~\n/* two\nlines */ Soil   Depth\n#1\t\t1.250 // wet\n  clay  *\nrock 2\n"
    )
    frame = read(text, "cases.txt").frame
    assert frame["Depth"].fillna(0).tolist() == [1.25, 0, 2]
    net = Network().add_node("Soil", ["clay", "sand"])
    net = net.add_node("Copy", ["clay", "sand"], ["Soil"], np.eye(2))
    scored = bncore.predict(net, frame, "Copy")
    assert scored["predicted Copy"][:2].tolist() == ["sand", "clay"]
    assert scored["problem"][2].startswith("Row 6 of the file")
    with pytest.raises(BncoreError, match="row 5 holds an uncertain finding"):
        read(text.replace("clay", "{clay, sand}"), "t.cas")
    with pytest.raises(BncoreError, match="row 5 has 1 cells"):
        read(text.replace("*\nrock", "\nrock"), "t.cas")


@pytest.mark.parametrize("name", ["sensors.dat", "sensors.csv"])
def test_samiam_writes_a_blank_as_n_a(name):
    table = parse_table((AWKWARD / "sensors.dat").read_bytes(), name, Reading())
    assert [len(values.cat.categories) for _, values in table.frame.items()] == [2, 2, 2]
    assert table.account() == ['"N/A" was read as a blank in "Pump", "Valve", "Alarm".']


def test_n_a_in_one_column_is_a_state_and_is_mentioned():
    table = read("a,b\nx,N/A\ny,z\nx,z\n", "t.csv")
    assert table.frame["b"][0] == "N/A" and "as a state" in table.account()[0]


@pytest.fixture(params=["sav", "zsav", "dta"])
def survey(request, tmp_path):
    file = tmp_path / f"survey.{request.param}"
    frame = pd.DataFrame({"like": [3.0, 1, 2, 4, np.nan] * 6, "age": np.arange(30.0) + 20})
    frame["town"] = ["Ulm", "Köln", ""] * 10
    labels = {1: "much", 2: "other", 4: "other", 5: "never chosen"}
    options = {"column_labels": {"like": "Do you like it?"}}
    if request.param == "dta":
        pyreadstat.write_dta(frame, file, variable_value_labels={"like": labels}, **options)
        return file
    frame.loc[4, "like"] = 9
    options["variable_value_labels"] = {"like": labels | {9: "refused"}}
    options["missing_ranges"] = {"like": [9]}
    pyreadstat.write_sav(frame, file, compress=request.param == "zsav", **options)
    return file


def test_spss_and_stata_come_with_their_labels(survey):
    frame = bncore.read_table(survey)
    assert frame["like"][:4].tolist() == ["3", "much", "other (2)", "other (4)"]
    assert frame["like"].count() == 24 and frame["town"].count() == 20
    assert frame["age"].tolist() == list(range(20, 50))
    node = bncore.learn(frame).network.node("like")
    assert node.states == ("much", "other (2)", "3", "other (4)", "never chosen")
    assert node.title == "Do you like it?"


def test_a_stata_file_from_another_writer(tmp_path):
    frame = pd.DataFrame({"size": pd.Categorical(["s", "l", None], ["s", "l"]), "n": [1.5, 2, 3]})
    for version in 114, 118:
        frame.to_stata(file := tmp_path / "t.dta", write_index=False, version=version)
        pd.testing.assert_frame_equal(bncore.read_table(file), frame)


def test_a_cut_file_is_refused(survey):
    with pytest.raises(BncoreError, match=r"cannot be read as (SPSS|Stata) data"):
        parse_table(survey.read_bytes()[:300], survey.name, Reading())


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("t.csv", "a,b\n1,2\n")


def database(path):
    connection = sqlite3.connect(path)
    connection.execute("create table t (a)")
    connection.close()


FRAME = pd.DataFrame({"a": [1, 2], "b": [3, 4]})


@pytest.mark.parametrize(
    ("name", "write", "kind"),
    [
        ("t.feather", FRAME.to_feather, "Feather"),
        ("t.json", FRAME.to_json, "JSON"),
        ("t.txt", lambda path: FRAME.to_json(path, orient="records"), "JSON"),
        ("t.xls", FRAME.to_html, "HTML"),
        ("t.pkl", lambda path: path.write_bytes(pickle.dumps([1])), "pickle"),
        ("t.xpt", lambda path: pyreadstat.write_xport(FRAME, path), "SAS"),
        ("t.por", lambda path: pyreadstat.write_por(FRAME.rename(columns=str.upper), path), "SPSS"),
        ("t.mat", lambda path: savemat(path, {"a": 1}), "MATLAB"),
        ("t.csv.bz2", lambda path: path.write_bytes(bz2.compress(b"a,b")), "bzip2"),
        ("t.zip", zipped, "ZIP"),
        ("t.db", database, "SQLite"),
        ("t.rds", lambda path: path.write_bytes(b"X\n\0\0\0\3\0\4"), "R data"),
    ],
)
def test_a_format_that_cannot_be_read_is_refused_by_its_name(tmp_path, name, write, kind):
    write(tmp_path / name)
    with pytest.raises(BncoreError, match=f"is [^.]*{kind}"):
        bncore.read_table(tmp_path / name)
