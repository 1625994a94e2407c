import csv
import io
import json
import zipfile

import pytest
import typer

from bnapp import launcher
from bnapp.features.lessons import marks
from bncore import BncoreError


def answers(student, *results, lesson="Tests", browser="a", day=1, **more):
    """A result is a guess and whether it is right, or None for a step that was not taken."""
    steps = [
        {"title": f"Q{number}"} | ({"guess": result[0], "right": result[1]} if result else {})
        for number, result in enumerate(results, 1)
    ]
    file = {"format": "bnapp-answers", "version": 1, "student": student, "browser": browser}
    file |= {"saved": f"2027-01-0{day}T10:00:00Z", "lessons": [{"title": lesson, "steps": steps}]}
    return json.dumps(file | more).encode()


def zipped(contents):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_the_command_makes_a_row_per_student_and_names_each_bad_file(tmp_path, capsys):
    good = answers("Ann Lee", ("70%", True), ("No", False), day=2)
    bad = {
        "earlier.json": answers(" ann  lee", ("70%", True), None),
        "cut.json": good[:90],
        "essay.docx": b"\0\1",
        "newer.json": answers("Cy", None, version=2),
        "nameless.json": answers(" ", None),
        "broken.zip": zipped({"a": good})[:40],
    }
    inside = {
        "site/bo.json": answers("=1+1", ("@SUM(A1)", False), None, browser="b"),
        "__MACOSX/site/._bo.json": b"",
        "huge.json": good + b" " * 2_000_000,
    }
    folder = tmp_path / "class"
    (folder / "ann").mkdir(parents=True)
    for name, content in (bad | {"ann/a.json": good, "more.zip": zipped(inside)}).items():
        (folder / name).write_bytes(content)
    launcher.launch(answers=folder, export=tmp_path / "marks.csv")
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        head, *rows = csv.reader(file)
    assert head[:6] == ["Student", "Score", "Answered", "Out of", "1. Q1: answer", "1. Q1: mark"]
    assert rows == [
        ["'=1+1", "0", "1", "2", "'@SUM(A1)", "0", "", ""],
        ["Ann Lee", "1", "2", "2", "70%", "1", "No", "0"],
    ]
    *notes, _ = capsys.readouterr().err.splitlines()
    assert {note.split('"')[1] for note in notes} == {*bad, "more.zip/huge.json"}


def test_lessons_share_a_row_and_namesakes_do_not():
    found = marks.collect(
        [
            ("a", answers("Li", ("x", True), day=2)),
            ("b", answers("Li", ("y", True), ("z", True), lesson="Time", browser="home")),
            ("c", answers("Li", ("w", False), browser="other")),
        ]
    )
    scores = found.table.set_index("Student")[["Score", "Tests: score", "Time: score"]]
    assert scores.fillna(-1).T.to_dict("list") == {"Li": [3, 1, 2], "Li (2)": [0, 0, -1]}
    assert found.questions["Right"].tolist() == [0.5, 1, 1]
    assert len(found.notes) == 1 and found.notes[0].startswith('"c"')


def test_nothing_is_written_without_answers(tmp_path):
    with pytest.raises(BncoreError, match="holds no answers"):
        marks.write_marks(tmp_path, tmp_path / "marks.csv")
    with pytest.raises(typer.Exit):
        launcher.launch(answers=tmp_path)
    assert not any(tmp_path.iterdir())
