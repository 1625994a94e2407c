"""Students' answer files, as one table. assets/web/lessons/answers.js writes them."""

import io
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, Field, ValidationError
lazy import pandas as pd

from bncore import BncoreError, files, limits
from bncore.data import to_csv

MOST_BYTES = 1_000_000
MOST_FILES = 5000
MOST_QUESTIONS = 1000
FORMAT = "bnapp-answers"
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, ValueError)

type Source = tuple[str, bytes | BncoreError]
"""A file's name, and its content or why that cannot be had."""


class _Answer(BaseModel):
    title: str
    guess: str = ""
    right: bool | None = None
    """None for a step that was not taken."""


class _Lesson(BaseModel):
    title: str
    steps: list[_Answer] = Field(min_length=1, max_length=100)


class _File(BaseModel):
    format: Literal["bnapp-answers"]
    version: Literal[1]
    student: str = Field(pattern=r"\S", max_length=200)
    browser: str
    saved: AwareDatetime
    lessons: list[_Lesson] = Field(min_length=1, max_length=100)


class Question(NamedTuple):
    lesson: str
    number: int
    title: str


class Marks(NamedTuple):
    table: pd.DataFrame
    """A row per student."""
    questions: pd.DataFrame
    """A row per question, with the share of its answers that are right."""
    notes: list[str]
    """On the files that were left out, or that need a look."""


def _is_hidden(name: str) -> bool:
    """Such as what macOS adds to folders and zips."""
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)


def _member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes | BncoreError:
    try:
        with archive.open(entry) as stream:
            return stream.read(MOST_BYTES + 1)
    except (*_ZIP_FAULTS, RuntimeError):
        return BncoreError("it is damaged, or needs a password.")


def _unzipped(sources: Iterable[Source]) -> Iterator[Source]:
    for name, content in sources:
        if isinstance(content, BncoreError) or not name.lower().endswith(".zip"):
            yield name, content
            continue
        try:
            archive = zipfile.ZipFile(io.BytesIO(content))
        except (*_ZIP_FAULTS, RuntimeError):
            yield name, BncoreError("it is a damaged zip.")
            continue
        for entry in archive.infolist():
            if not entry.is_dir() and not _is_hidden(entry.filename):
                yield f"{name}/{entry.filename}", _member(archive, entry)


def _parsed(content: bytes | BncoreError) -> _File:
    if isinstance(content, BncoreError):
        raise content
    if FORMAT.encode() not in content or len(content) > MOST_BYTES:
        raise BncoreError("it is not a file of answers.")
    try:
        return _File.model_validate_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        is_newer = error.errors()[0]["loc"] == ("version",)
        raise BncoreError("it needs a newer release." if is_newer else "it is damaged.") from None


def _questions(lesson: _Lesson) -> Iterator[tuple[Question, _Answer]]:
    for number, answer in enumerate(lesson.steps, 1):
        yield Question(lesson.title, number, answer.title), answer


def _read(sources: Iterable[Source], notes: list[str]) -> Iterator[tuple[str, _File]]:
    seen: set[Question] = set()
    for count, (name, content) in enumerate(_unzipped(sources), 1):
        limits.check(count, MOST_FILES, "The collection", "files", "Take one class at a time.")
        try:
            file = _parsed(content)
            own = {question for lesson in file.lessons for question, _ in _questions(lesson)}
            if len(own | seen) > MOST_QUESTIONS:
                raise BncoreError(f"it would make more than {MOST_QUESTIONS:,} questions.")
        except BncoreError as error:
            notes.append(f'"{name}" is left out: {error}')
            continue
        seen |= own
        yield name, file


def _students(handed: list[tuple[str, _File]], notes: list[str]) -> dict[str, list[_Lesson]]:
    """One name is one student, unless it answered the same lesson in two browsers."""
    students: dict[str, list[_Lesson]] = {}
    spellings: dict[str, str] = {}
    counted: dict[tuple[str, str], dict[str, str]] = {}
    # First answers never change, so a later download holds all of an earlier one.
    for name, file in sorted(handed, key=lambda each: each[1].saved, reverse=True):
        typed = " ".join(unicodedata.normalize("NFC", file.student).split())
        student = spellings.setdefault(typed.casefold(), typed)
        for lesson in file.lessons:
            by_browser = counted.setdefault((student, lesson.title), {})
            if later := by_browser.get(file.browser):
                notes.append(f'"{name}" repeats {student} on "{lesson.title}"; "{later}" counts.')
                continue
            by_browser[file.browser] = name
            row = student
            if len(by_browser) > 1:
                row = f"{student} ({len(by_browser)})"
                notes.append(
                    f'"{name}" repeats the name {student} from another browser. It may be another '
                    f'student, so it has the row "{row}".'
                )
            students.setdefault(row, []).append(lesson)
    return students


def _table(students: dict[str, list[_Lesson]], asked: list[Question]) -> pd.DataFrame:
    names = sorted(students, key=str.casefold)
    rows = [dict(pair for each in students[name] for pair in _questions(each)) for name in names]
    lessons = Counter(question.lesson for question in asked)

    def counts(values: Iterable[int | None]) -> pd.Series[int]:
        return pd.Series(list(values), dtype="Int64")

    def score(row: dict[Question, _Answer], lesson: str | None = None) -> int | None:
        own = [answer for question, answer in row.items() if lesson in (None, question.lesson)]
        return sum(answer.right is True for answer in own) if own else None

    columns: dict[str, object] = {
        "Student": names,
        "Score": counts(map(score, rows)),
        "Answered": counts(sum(each.right is not None for each in row.values()) for row in rows),
        "Out of": counts(map(len, rows)),
    }
    if len(lessons) > 1:
        columns |= {f"{each}: score": counts(score(row, each) for row in rows) for each in lessons}
    for question in asked:
        label = f"{question.number}. {question.title}"
        label = f"{question.lesson}, {label}" if len(lessons) > 1 else label
        answers = [row.get(question, _Answer(title="")) for row in rows]
        columns[f"{label}: answer"] = [answer.guess for answer in answers]
        columns[f"{label}: mark"] = counts(
            None if answer.right is None else int(answer.right) for answer in answers
        )
    return pd.DataFrame(columns)


def collect(sources: Iterable[Source]) -> Marks:
    """A zip stands for the files in it. A file that is of no use costs only itself."""
    notes: list[str] = []
    students = _students(list(_read(sources, notes)), notes)
    results: dict[Question, list[bool]] = {}
    for lessons in students.values():
        for question, answer in (pair for lesson in lessons for pair in _questions(lesson)):
            results.setdefault(question, [])
            if answer.right is not None:
                results[question].append(answer.right)
    asked = sorted(results)
    questions = pd.DataFrame(
        {
            "Lesson": [question.lesson for question in asked],
            "Step": [f"{question.number}. {question.title}" for question in asked],
            "Answered": [len(results[question]) for question in asked],
            "Right": [pd.Series(results[question], dtype=float).mean() for question in asked],
        }
    )
    return Marks(_table(students, asked), questions, notes)


def _on_disk(place: Path) -> Iterator[Source]:
    """Course sites put each student's file in a folder of its own."""
    if not place.exists():
        raise BncoreError(f'There is no folder "{place}".')
    folder = place if place.is_dir() else place.parent
    for path in sorted(place.rglob("*")) if place.is_dir() else [place]:
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not _is_hidden(name):
            limit = limits.DATA_FILE_BYTES if path.suffix.lower() == ".zip" else MOST_BYTES
            try:
                yield name, files.read_bytes(path, limit)
            except BncoreError as error:
                yield name, error


def write_marks(place: Path, destination: Path | None) -> Marks:
    """From a folder or a zip of answers, to a CSV file."""
    if destination is None or destination.suffix.lower() != ".csv":
        raise BncoreError("Name a .csv file for the marks, as in --export marks.csv.")
    marks = collect(_on_disk(place))
    if marks.table.empty:
        raise BncoreError("\n".join([*marks.notes, f'"{place}" holds no answers.']))
    files.write_bytes(destination, to_csv(marks.table))
    return marks
