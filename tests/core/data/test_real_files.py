"""Tables that hold more than their cases, and second files that are spelled differently."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bncore
from bnapp.state.dataset import Dataset
from bncore import BncoreError, Column, Network
from bncore.data.encode.columns import prepare
from bncore.data.encode.sequences import timetable
from bncore.data.options import Reading
from bncore.data.read.tables import parse_table
from bncore.learning.prediction import columns_note

ROWS = [["North" if n < 10 else "South", "ab"[n % 2], 10 + n % 7] for n in range(20)]
HEADER, TOTAL = ["region", "kind", "sales"], sum(row[2] for row in ROWS)


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return parse_table(content, "t", Reading(**options))


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def workbook(rows, change=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


def column(*cells):
    table = read("x,y\n" + "".join(f'"{cell}",a\n' for cell in cells), header=True)
    return table.frame["x"].tolist(), " ".join(table.account())


def assert_clean_with_a_note(table):
    pd.testing.assert_frame_equal(table.frame, read(as_csv([HEADER, *ROWS])).frame)
    assert table.notes


@pytest.mark.parametrize(
    "footer",
    [
        [["Total", "", TOTAL], ["Average", "", 12.9], ["Max", "", 16]],
        [["Total", "", TOTAL], ["Confidential", "", ""]],
        [["", "Total", TOTAL]],
        [["Min", "", 10], ["Mean", "", 12.85]],
        [["Sales of all regions", "", TOTAL]],
        [["", "", TOTAL], ["Mean", "", 13]],
    ],
)
def test_totals_are_set_aside_and_can_be_kept(footer):
    text = as_csv([HEADER, *ROWS, *footer])
    assert_clean_with_a_note(read(text))
    assert len(read(text, skip_footer=0).frame) == len(ROWS) + len(footer)


@pytest.mark.parametrize(
    "rows",
    [
        [["good", 10], ["poor", 5], ["average", 20]],
        [["Ann Lee", 1], ["Bo Chan", 2], ["Cy Diaz", ""], ["Di Fox", ""]],
        [["Ann Lee", ""]],
        [[f"2024-04-02 0{hour}:00:00", hour if hour < 6 else ""] for hour in range(9)],
        [["car", 100]] * 10 + [["car", 1000]],
        [["Hip", 3], ["Elbow", 1], ["Hip total", 5], ["Knee", 2], ["Toe", 1], ["Knee total", 7]],
        [["dose", 2**n] for n in range(30)],
        [[joint, n] for n, joint in enumerate(["hip", *["hip total"] * 2, "knee", "knee total"])],
    ],
)
def test_cases_that_resemble_totals_stay(rows):
    assert len(read(as_csv([["x", "n"], *rows])).frame) == len(rows)


@pytest.mark.parametrize("label", [["{} Total", ""], ["Subtotal", ""], ["{}", "Total"]])
def test_subtotals_are_set_aside(label):
    rows = [HEADER]
    for run in ROWS[:10], ROWS[10:]:
        rows += [*run, [*(cell.format(run[0][0]) for cell in label), sum(row[2] for row in run)]]
    rows.append(["Grand Total", "", TOTAL])
    assert_clean_with_a_note(read(workbook(rows)))


def test_workbooks_as_people_lay_them_out():
    def merge_regions(sheet):
        sheet.merge_cells("A2:A11")
        sheet.merge_cells("A12:A21")

    def add_side_note(sheet):
        sheet["E3"] = "Ask about this one"

    def hide_a_sheet_in_front(sheet):
        lookup = sheet.parent.create_sheet("Lookup", 0)
        lookup.append(["code", "meaning"])
        lookup.append(["a", "first"])
        lookup.sheet_state, sheet.parent.active = "hidden", 1

    for change in merge_regions, add_side_note, hide_a_sheet_in_front:
        assert_clean_with_a_note(read(workbook([HEADER, *ROWS], change)))


def test_a_header_of_two_rows_is_joined():
    def merge(sheet):
        sheet.merge_cells("A1:A2")
        sheet.merge_cells("B1:C1")

    table = read(workbook([["region", "Order"], [None, "kind", "sales"], *ROWS], merge))
    assert list(table.frame) == ["region", "Order kind", "Order sales"]
    assert table.frame.to_numpy().tolist() == ROWS


def test_a_group_of_one_column_does_not_hide_its_name():
    rows = [["Place", "Order"], ["region", "kind", "sales"], *ROWS]
    table = read(workbook(rows, lambda sheet: sheet.merge_cells("B1:C1")))
    assert list(table.frame) == ["Place region", "Order kind", "Order sales"]


def test_the_upper_header_row_is_no_title_and_a_first_case_no_header():
    def merge(*ranges):
        return lambda sheet: [sheet.merge_cells(each) for each in ranges]

    rows = [["id", "Before", None, None, "After"], [None, *"abcabc"], *[[7, *range(6)]] * 4]
    joined = read(workbook(rows, merge("A1:A2", "B1:D1", "E1:G1"))).frame
    assert list(joined)[::3] == ["id", "Before c", "After c"] and len(joined) == 4
    rows = [["sex", "Sales"], [None, 2023, 2024], *[["f", 1, 2]] * 4]
    assert list(read(workbook(rows, merge("A1:A2", "B1:C1"))).frame)[1] == "Sales 2023"
    rows = [["sex", "region", None, "group"], *[["f", "S", None, "b"]] * 4]
    wide = read(workbook(rows, merge(*(f"B{n}:C{n}" for n in range(1, 6))))).frame
    assert list(wide) == ["sex", "region", "group"] and len(wide) == 4


def test_a_header_may_start_with_a_number_sign():
    assert list(read("# exported\n# of visits,age\n1,30\n2,40\n").frame) == ["# of visits", "age"]


def test_a_few_dozen_codes_are_states_and_a_column_is_judged_by_what_it_now_holds():
    codes = [*map(str, range(1, 23)), "X", "Y"] * 10
    rows = [["chromosome", "age"], *([code, 18 + n % 50] for n, code in enumerate(codes))]
    frame = read(as_csv([*rows, ["X", "forty"]])).frame
    assert list(prepare(frame).left_out) == ["age"]
    assert list(prepare(frame.rename(columns=str.title)).left_out) == ["Age"]
    assert not prepare(frame[frame["age"] != "forty"]).left_out


def test_a_blank_that_is_a_state_of_its_own_name_is_not_lost():
    frame = read("kids,y\n" + "0,a\n1,a\nmissing,b\n" * 20).frame
    net = bncore.learn(frame, columns={"kids": Column(blank_is_state=True)}).network
    assert bncore.predict(net, frame, "y")["predicted y"].tolist() == frame["y"].tolist()


def test_a_column_in_another_unit_is_pointed_out():
    net = bncore.learn(
        pd.DataFrame({"share": np.linspace(0.1, 0.9, 50), "y": ["a", "b"] * 25})
    ).network
    assert "another unit" in columns_note(net, pd.DataFrame({"share": [41, 60]}), "y")
    assert not columns_note(net, pd.DataFrame({"share": [0.05, 0.99]}), "y")


@pytest.mark.parametrize(
    ("times", "spelling", "step"),
    [
        (pd.date_range("2024-03-01", periods=200, freq="h"), "%d/%m/%Y %H:%M", "1 hour"),
        (pd.date_range("2024-01-01 09:00", periods=20, freq="MS"), "%F %T", "1 month"),
        (pd.date_range("2024-01-01", periods=20, freq="MS", tz="CET"), "%FT%T%z", "1 month"),
        (pd.bdate_range("2024-03-01", periods=40, tz="CET"), "%FT%T%z", "1 working day"),
        (pd.date_range("2024-03-25", periods=20, freq="min"), "%F %T,000", "1 minute"),
        (pd.date_range("2024-03-25", periods=20, freq="h"), "%I:%M %p", "1 hour"),
    ],
)
def test_logs_have_the_step_that_they_were_kept_at(times, spelling, step):
    frame = read("when,x\n" + "".join(f'"{each}",a\n' for each in times.strftime(spelling))).frame
    assert timetable(frame, "when").note == f'1 sequence in steps of {step}, by "when".'


def test_years_can_name_columns():
    assert list(read("Region,2021,2022,2023\nN,1,2,3\nS,4,5,6\n").frame)[1] == "2021"


def test_percentages_are_the_same_in_a_workbook_and_in_its_csv():
    shares = [n / 1000 for n in range(1, 1000, 7)]
    assert column(*(f"{100 * share:.1f}%" for share in shares))[0] == shares
    assert "mixes percentages" in column("45%", "45")[1]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["-$808.50", "$1,200.00", "$-3", "$-"], [-808.5, 1200, -3, 0]),
        (["(808.50)", "12", "($3)"], [-808.5, 12, -3]),
        (["(1)", "(2)"], ["(1)", "(2)"]),
        (["₹530", "₹81,60,000"], [530, 8_160_000]),
        (["530,50 zł", "2 zł"], [530.5, 2]),
    ],
)
def test_amounts_of_money(cells, values):
    assert column(*cells)[0] == values


def test_what_is_assumed_of_dates_is_said():
    values, account = column("25-May-68", "01-Jan-03")
    assert [each.year for each in values] == [1968, 2003] and "1968-05-25" in account
    assert "UTC" in column("2024-03-01T08:00:00+09:00")[1]
    assert column("2024-03-27 08:00:00 UTC") == ([pd.Timestamp(2024, 3, 27, 8)], "")
    assert '"0000-00-00"' in column("2024-01-01", "2024-01-02", "0000-00-00")[1]


def test_na_among_true_and_false_is_a_blank():
    assert pd.isna(column("TRUE", "NA", "FALSE")[0]).tolist() == [False, True, False]


def test_single_precision_numbers_mean_what_they_print():
    cases = pd.DataFrame({"x": np.float32([1.3, 1.4, 1.4, 1.4])})
    binned = bncore.learn(cases, columns={"x": Column(cuts=(1.4,))}, prior=0).network
    assert binned.cpt("x").tolist() == [0.25, 0.75]
    assert bncore.learn(cases).network.states("x") == ["1.3", "1.4"]


def test_a_count_that_can_be_read_two_ways_is_refused():
    text = "a;n\nx;1.200\ny;400\n"
    with pytest.raises(BncoreError, match="decimal or a thousands point"):
        bncore.learn(read(text).frame, weights="n")
    learned = bncore.learn(read(text, decimal=",").frame, weights="n", prior=0)
    assert learned.network.cpt("a").tolist() == [0.75, 0.25]


@pytest.mark.parametrize(
    ("states", "cells"),
    [
        (["0", "1", "3+", "unknown"], ["1", "unknown", "0"]),
        (["1.1", "1.10", "2a"], ["1.10", "1.10", "1.10"]),
        (["Polish", "polish"], ["Polish", "polish", "Polish"]),
    ],
)
def test_a_spelling_that_is_a_state_is_never_lost(states, cells):
    net = Network().add_node("x", states).add_node("copy", states, ["x"], np.eye(len(states)))
    text = as_csv([["x", "other"], *([cell, "b"] for cell in cells)])
    with pytest.raises(BncoreError, match=r"as_text=\['x'\]"):
        bncore.predict(net, read(text).frame, "copy")
    for frame in read(text, as_text=["x"]).frame, Dataset("t", text.encode()).frame_for(net):
        assert bncore.predict(net, frame, "copy")["predicted copy"].tolist() == cells


@pytest.mark.parametrize(
    ("training", "second"),
    [
        ([f"${n}" for n in range(1000, 4000, 15)], "x,y\n$1200,\n$3900,\nask,\n"),
        (np.arange(1000, 4000, 15), "x;y\n1.200,5;\n3.900;\nk.A.;\n"),
        (pd.date_range("2024-01-01", periods=200), "x,y\n2024-01-11,\n2024-07-11,\n0000-00-00,\n"),
    ],
)
@pytest.mark.parametrize("columns", [None, "continuous"])
def test_one_bad_cell_spoils_only_its_own_row(training, second, columns):
    cases = pd.DataFrame({"x": training, "y": ["low"] * 100 + ["high"] * 100})
    net = bncore.learn(cases, columns=columns).network
    assert not bncore.predict(net, cases, "y")["problem"].count()
    found = bncore.predict(net, read(second).frame, "y")
    assert found["predicted y"][:2].tolist() == ["low", "high"]
    assert found["problem"].notna().tolist() == [False, False, True]


@pytest.mark.parametrize(
    "states", [["Free", "$5", "$10"], ["none", "10%", "25%"], ["dev", "1.2.10", "1.3.11"]]
)
def test_a_batch_without_the_one_word_among_the_states_still_matches(states):
    net = Network().add_node("x", states).add_node("copy", states, ["x"], np.eye(3))
    frame = read(as_csv([["x", "other"], *([cell, "b"] for cell in states[1:])])).frame
    assert bncore.predict(net, frame, "copy")["predicted copy"].tolist() == states[1:]


def test_opendocument_cells_merged_downwards_count_in_each_row():
    def cell(text, span=1):
        kind = f'office:value-type="string" table:number-rows-spanned="{span}"'
        return f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"

    covered = "<table:covered-table-cell/>"
    rows = [cell("region") + cell("ok"), cell("N", 2) + cell("y"), covered + cell("n")]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read(content.getvalue()).frame.to_numpy().tolist() == [["N", "y"], ["N", "n"]]
