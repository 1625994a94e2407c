import datetime
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow.parquet import write_table as write_parquet
from workbooks import changed_workbook

import bncore
from bncore import BncoreError, BncoreWarning, LimitError
from bncore.data.encode.columns import prepare
from bncore.data.options import Reading
from bncore.data.read.tables import parse_table
from bncore.data.writing import to_csv

CLEAN = (
    "town,size,rate,day\n"
    "Zürich,1200,0.5,2024-01-31\nGenève,35,1.25,2024-02-01\nZürich,7,,2024-12-13\n"
)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(text, **options):
    return parse_table(
        text if isinstance(text, bytes) else text.encode(), "t.csv", Reading(**options)
    )


def column(*cells, **options):
    table = read("x,y\n" + "".join(f'"{cell}",a\n' for cell in cells), header=True, **options)
    return [None if pd.isna(value) else value for value in table.frame["x"]], table.columns["x"]


def test_a_clean_file_needs_no_remark():
    table = read(CLEAN)
    assert table.account() == []
    assert table.frame["size"].tolist() == [1200, 35, 7]
    assert table.frame["rate"].tolist()[:2] == [0.5, 1.25]
    assert table.frame["day"][2] == pd.Timestamp(2024, 12, 13)


@pytest.mark.parametrize(
    "variant",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace(",", mark) for mark in ("\t", "|", ";", ", ", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,,,\n", ",\n")),
        SEMICOLONS,
        SEMICOLONS.replace("1200", "1.200"),
        "sep=;\n" + SEMICOLONS,
        "Survey of towns\nExported today, by hand\n\n" + CLEAN,
        "Survey;;;\n;;;\n" + SEMICOLONS,
        CLEAN + "\nSource: a survey\n",
        CLEAN + "Total,1242,,\n",
        SEMICOLONS + "Summe:;1.242;;\n",
        "Survey\nCreated;04.01.2027;by hand\n\n" + SEMICOLONS,
        "Survey;;;\nCreated;04.01.2027;by hand;\nPlace;here;there;\n;;;\n" + SEMICOLONS,
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace("7,,", "7,NA,"),
        CLEAN.replace("Zürich,7", "zürich ,7"),
        CLEAN.replace("2024-01-31", "31/01/2024")
        .replace("2024-02-01", "01/02/2024")
        .replace("2024-12-13", "13/12/2024"),
        CLEAN.replace("2024-01-31", "31 Jan 2024")
        .replace("2024-02-01", "1 Feb 2024")
        .replace("2024-12-13", "13 Dec 2024"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=lambda _: "",
)
def test_files_as_people_save_them_read_like_the_clean_one(variant):
    pd.testing.assert_frame_equal(read(variant).frame, read(CLEAN).frame)


def test_none_and_na_are_states_among_words_and_blanks_among_numbers():
    assert column("None", "Mild", "None", "Severe")[0] == ["None", "Mild", "None", "Severe"]
    values, typed = column("EU", "NA", "APAC")
    assert (values, typed.kept) == (["EU", "NA", "APAC"], ["NA"])
    values, typed = column("1.5", "NA", "2.5")
    assert (values, typed.blanks) == ([1.5, None, 2.5], {"NA": 1})


def test_the_user_can_say_what_is_a_blank():
    assert column("EU", "NA", "APAC", blanks={"x": ("NA",)})[0] == ["EU", None, "APAC"]
    assert column("1.5", "NA", blanks={"x": ()})[0] == ["1.5", "NA"]
    assert column("3", "-999", blanks={"x": ("-999",)})[0] == [3, None]


def test_codes_and_whole_numbers_keep_their_spelling():
    assert list(map(str, column("1", "2", "")[0])) == ["1", "2", "None"]
    assert column("007", "7")[0] == ["007", "7"]


def test_what_is_ambiguous_stays_text_and_says_why():
    values, typed = column("01/02/2024", "03/04/2024")
    assert values[0] == "01/02/2024" and "day or the month" in typed.parsed.doubt
    assert column("01/02/2024", day_first=False)[0] == [pd.Timestamp(2024, 1, 2)]
    assert "decimal or a thousands" in read("x\ty\n1,234\ta\n5\tb\n").account()[0]


def test_a_missing_header_is_noticed():
    for text in ("1,a\n2,b\n3,a\n", "y,n\nn,n\ny,y\n"):
        assert read(text).frame.shape == (3, 2)
    assert read("y,n\nn,n\ny,y\n", header=True).frame.shape == (2, 2)


def test_repeated_and_missing_names():
    table = read(",a,a,a (2)\n0,1,2,3\n")
    assert list(table.frame) == ["Column 1", "a", "a (3)", "a (2)"]
    assert list(read('"a","b"\n"1",5,6\n"2",7,8\n').frame) == ["Row", "a", "b"]


def test_one_column():
    assert read("toss\nH\nT\nT\nH\n").frame["toss"].tolist() == list("HTTH")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows under it"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "row 3 has 3 cells"),
        ("a,b\n" + "1,2\n" * 500 + "3,4,5\n", "row 502 has 3 cells"),
        ('a,b\n1,2\n3,"4\n5,6\n', "row 3 opens a quote"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", "not text"),
        (b"PK\x03\x04 broken", "workbook"),
        (b"PAR1 broken", "Parquet"),
    ],
    ids=lambda _: "",
)
def test_unreadable_tables_say_why(text, message):
    with pytest.raises(BncoreError, match=message):
        read(text)


def test_damage_that_the_libraries_do_not_expect_is_refused():
    frame = pa.Table.from_pandas(pd.DataFrame({"n": [1]}))
    for notes in ("{", "{}", "[]", b"\xff"):
        write_parquet(frame.replace_schema_metadata({"pandas": notes}), parquet := io.BytesIO())
        with pytest.raises(BncoreError, match="Parquet"):
            read(parquet.getvalue())
    with pytest.raises(BncoreError, match="no sheets"):
        read(changed_workbook(b"<sheet ", b"<other "))
    book = openpyxl.Workbook()
    book.active.cell(1, 1, -1e308).number_format = "yyyy-mm-dd"
    book.save(file := io.BytesIO())
    with pytest.raises(BncoreError, match="workbook"):
        read(file.getvalue())


@pytest.mark.parametrize("options", [{"separator": "é"}, {"skip_rows": 10**30}])
def test_options_that_cannot_be_followed_are_refused(options):
    with pytest.raises(BncoreError, match=r"must be|cannot be"):
        read(CLEAN, **options)


def test_extreme_dates_and_numbers_are_binned():
    rows = (f"{year}-12-31,{(year - 5500) * 4e304}\n" for year in range(1500, 10_000, 499))
    frame = read("day,size\n" + "".join(rows)).frame
    halves = bncore.Column(bins=2, binning="width")
    states = prepare(frame, {"day": halves, "size": halves}, None).cases.states
    assert [len(each) for each in states] == [2, 2] and states[0][0].startswith("before 57")


@pytest.mark.parametrize(
    ("cells", "message"),
    [([b"\xff", b"a"], "binary data"), (np.array([0, 2**62], "datetime64[ms]"), "years away")],
)
def test_columns_that_only_parquet_can_hold_are_refused(cells, message):
    with pytest.raises(BncoreError, match=message):
        prepare(read(pd.DataFrame({"x": cells}).to_parquet()).frame, None, None)


def test_long_runs_in_a_cell_need_no_backtracking():
    spaces, digits = "a" + " " * 50_000 + "-", "-" + "1" * 100_000 + "x"
    assert read(f"a,b\nx,2\ny,4\n{spaces},\n").frame["a"][2] == spaces
    assert to_csv(pd.DataFrame({"a": [digits]}), False) == f"a\n'{digits}\n".encode()


def test_too_many_columns_are_refused():
    with pytest.raises(LimitError, match="5,000"):
        read("a," * 5001 + "\n" + "1," * 5001)


@pytest.mark.slow
def test_damaged_tables_raise_only_our_error():
    random, source, read_count = np.random.default_rng(0), CLEAN.encode(), 0
    for _ in range(150):
        start = random.integers(len(source))
        junk = bytes(random.choice(list(b',;"\n\r\t 0-\xff'), random.integers(4)).tolist())
        try:
            read_count += (
                len(read(source[:start] + junk + source[start + random.integers(30) :]).frame) > 0
            )
        except BncoreError as error:
            assert "t.csv" in str(error)
    assert read_count > 75


def test_excel_with_a_choice_of_sheet():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes only"])
    for title, rows in {
        "Towns": [["A title"], [], *(line.split(",") for line in CLEAN.splitlines())],
        "Typed": [
            ["n", "when"],
            [1, datetime.date(2024, 1, 2)],
            [2.0, datetime.datetime(2024, 1, 3, 4)],
        ],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    pd.testing.assert_frame_equal(read(file.getvalue()).frame, read(CLEAN).frame)
    typed = read(file.getvalue(), sheet="Typed").frame
    assert typed.to_numpy().tolist() == [
        [1, pd.Timestamp(2024, 1, 2)],
        [2, pd.Timestamp(2024, 1, 3, 4)],
    ]
    with pytest.raises(BncoreError, match='no sheet "Other"'):
        read(file.getvalue(), sheet="Other")


def test_parquet(tmp_path):
    clean = read(CLEAN).frame
    clean.astype({"town": "str"}).to_parquet(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(bncore.read_table(tmp_path / "t.parquet"), clean)


def test_read_table_warns_of_what_it_decided(tmp_path):
    (tmp_path / "t.csv").write_text("Title\n\nx,y\n1,?\n2,b\n")
    with pytest.warns(BncoreWarning, match=r'"Title".*"\?" was read as a blank in "y"'):
        bncore.read_table(tmp_path / "t.csv")


def test_written_text_cannot_run_as_a_formula_and_reads_back():
    cells = ["=1+1", "+ve", "-cmd", "@x", "plain"]
    frame = pd.DataFrame({"=name": pd.Categorical(cells), "n": [-1, 2, 3, 4, 5]})
    written = to_csv(frame)
    assert written.decode("utf-8-sig").split()[:3] == ["'=name,n", "'=1+1,-1", "'+ve,2"]
    assert read(written).frame["=name"].tolist() == cells


@pytest.mark.parametrize("units", [",kg", "(name),[kg]", "dog,heavy"])
def test_a_row_of_units_stays_until_it_is_called_part_of_the_header(units):
    rows = "cat,4.5\nhen,2.5\ncat,3.5\n"
    table = read(f"animal,weight\n{units}\n{rows}")
    assert len(table.frame) == 4 and "row 2" in table.account()[0]
    settled = read(
        f"animal,weight\n{units}\n{rows}", **table.questions[0].answers["Part of the header"]
    )
    pd.testing.assert_frame_equal(settled.frame, read(f"animal,weight\n{rows}").frame)
    assert (
        not settled.questions
        and not read(f"animal,weight\n{units}\n{rows}", header_rows=1).questions
    )


def test_a_rule_under_the_header_cannot_be_a_case():
    rows = "cat|4.5\nhen|2.5\ncat|3.5\n"
    ruled = read(f"animal|weight\n------|---\n{rows}").frame
    pd.testing.assert_frame_equal(ruled, read(f"animal|weight\n{rows}").frame)


def test_a_first_row_of_negative_results_is_a_case():
    assert len(read("first,second\n-,-\n+,-\n-,+\n+,+\n").frame) == 4


def test_full_width_digits_are_numbers_and_powers_are_not():
    frame = read("fare,share,size\n７．２５,５０％,10²\n－３,20%,5\n8.5,１%,6\n").frame
    assert frame["fare"].tolist() == [7.25, -3, 8.5] and frame["share"].tolist() == [0.5, 0.2, 0.01]
    assert frame["size"].tolist() == ["10²", "5", "6"]


def test_a_word_among_many_numbers_is_named_and_does_not_make_them_states():
    text = "age,sex\n" + "".join(f"{18 + n % 50},{'mf'[n % 2]}\n" for n in range(900)) + "forty,m"
    table = read(text)
    assert any('"age" stayed text' in line and '"forty"' in line for line in table.account())
    assert '"forty"' in prepare(table.frame).left_out["age"]
    assert prepare(read(text, blanks={"age": ("forty",)}).frame).profiles["age"].use == "bins"


@pytest.mark.parametrize("awkward", ["plain", 'a "b", c', "two\nlines", "old\rline"])
def test_every_kind_of_column_is_written_as_pandas_would_read_it(awkward):
    frame = pd.DataFrame(
        {
            awkward: [awkward, None, "é"],
            "state": pd.Categorical(["b", "a", None]),
            "whole": pd.array([1, None, 2**53 + 1], "Int64"),
            "real": [0.1 + 0.2, 1e-300, np.nan],
            "day": pd.to_datetime(["2024-01-02", None, "2025-03-04"]),
            "truth": [True, False, True],
            "mixed": [1, "x", None],
            "empty": [None] * 3,
        }
    )
    ours, theirs = (
        pd.read_csv(io.BytesIO(written), dtype={"whole": "str"})
        for written in (to_csv(frame), frame.to_csv(index=False, lineterminator="\r\n").encode())
    )
    pd.testing.assert_frame_equal(ours, theirs, rtol=1e-15, atol=0)


@pytest.mark.slow
@pytest.mark.parametrize("letters", ["≤≥→✓αβ±×", "абвгдеёжЖЩЮЯ", "彼敞哩钵", "éüßñø€°µ–"])
def test_the_encoding_does_not_depend_on_what_the_words_look_like(letters):
    random = np.random.default_rng(0)
    for _ in range(40):
        word = "".join(random.choice(list(letters), random.choice([1, 2, 8, 30])))
        text = f"name,age\n{word},1\n" + "abc,2\n" * random.choice([0, 3, 60])
        for encoding in ["utf-8", "utf-16"] + ["cp1252"] * ("é" in letters):
            assert read(text.encode(encoding)).frame["name"][0] == word


def test_utf_16_with_no_byte_order_mark_must_be_named():
    content = CLEAN.encode("utf-16-le")
    with pytest.raises(BncoreError, match="byte-order mark"):
        read(content)
    pd.testing.assert_frame_equal(read(content, encoding="utf-16-le").frame, read(CLEAN).frame)


def test_a_guessed_code_page_is_reported_and_can_be_overruled():
    content = "город,n\nОмск,1\nТверь,2\n".encode("cp1251")
    assert "Windows-1252" in read(content).notes[0]
    named = read(content, encoding="cp1251")
    assert named.frame["город"].tolist() == ["Омск", "Тверь"] and not named.notes


def test_a_point_before_three_digits_among_semicolons_is_asked_about():
    text = "sales;kind\n1.200;a\n950;b\n12.000;a\n"
    assert "decimal or a thousands point" in read(text).account()[0]
    assert read(text, decimal=",").frame["sales"].tolist() == [1200, 950, 12000]
    assert read(text + "0.125;b\n").frame["sales"].tolist() == [1.2, 950, 12, 0.125]


@pytest.mark.parametrize("columns", [None, "continuous"])
def test_prediction_never_guesses_what_the_reader_left_open(columns):
    sales = np.arange(500, 2500, 10)
    cases = pd.DataFrame({"sales": sales, "kind": np.where(sales > 1500, "large", "small")})
    net = bncore.learn(cases, columns=columns).network
    text = "sales;kind\n1.000;\n2.100;\n"
    with pytest.raises(BncoreError, match="decimal or a thousands point"):
        bncore.predict(net, read(text).frame, "kind")
    found = bncore.predict(net, read(text, decimal=",").frame, "kind")
    assert found["predicted kind"].tolist() == ["small", "large"]

    with_a_word = text + "".join(f"{n},5;\n" for n in range(600, 630)) + "k.A.;\n"
    found = bncore.predict(net, read(with_a_word).frame, "kind")
    assert found["predicted kind"][:3].tolist() == ["small", "large", "small"]
    assert found["problem"].count() == 1 and '"k.A."' in found["problem"].iloc[-1]


def test_a_short_header_above_an_empty_row_is_no_title():
    assert list(read('"a","b"\n\n"1",5,6\n"2",7,8\n').frame) == ["Row", "a", "b"]


@pytest.mark.parametrize("name", ["utf-8-sig", "UTF-8", "utf_8_sig"])
def test_utf_8_can_be_named_with_or_without_its_mark(name):
    pd.testing.assert_frame_equal(
        read(CLEAN.encode("utf-8-sig"), encoding=name).frame, read(CLEAN).frame
    )
