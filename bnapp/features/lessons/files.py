"""Lesson files. docs/lessons.md describes them."""

import json
import math
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path, PureWindowsPath
from typing import Any

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from bnapp import paths
from bnapp.drawing import layout
from bnapp.features.lessons import exhibits, markup
from bncore import BncoreError, Network, files, limits, read_network
from bncore.data import parse_number
from bncore.formats import from_json, is_network_file, parse_network, to_json

VERSION = 2
MOST_BYTES = 10_000_000
MOST_STEPS = 40


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Setup(_Strict):
    network: str = ""
    evidence: dict[str, str] = {}
    do: dict[str, str] = {}
    timeline: list[dict[str, str]] = Field(default=[{}], min_length=1, max_length=50)
    add_arc: tuple[str, str] | None = None
    reverse_arc: tuple[str, str] | None = None
    exhibit: str = "beliefs"
    settings: dict[str, Any] = {}

    @model_validator(mode="after")
    def _known_exhibit(self) -> Setup:
        if self.exhibit not in exhibits.BY_NAME:
            known = ", ".join(exhibits.BY_NAME)
            raise ValueError(f'there is no exhibit "{self.exhibit}". Choose from {known}')
        return self


class Slider(_Strict):
    """For one of the exhibit's settings, or else for one entry of a table."""

    label: str
    setting: str = ""
    values: list[int] = []
    node: str = ""
    state: str = ""
    given: dict[str, str] = {}

    @model_validator(mode="after")
    def _one_purpose(self) -> Slider:
        parts = [*map(bool, (self.setting, self.values, self.node, self.state))]
        if parts not in ([True, True, False, False], [False, False, True, True]):
            raise ValueError("a slider needs `setting` and `values`, or `node` and `state`")
        return self


def _finite(typed: object) -> float:
    if not math.isfinite(number := parse_number(str(typed))):
        raise ValueError("give a finite number")
    return number


class Step(Setup):
    title: str
    text: str
    question: str
    options: list[str] = []
    answer: str = ""
    watch: str = ""
    """A probability. The options and the answer then follow from how it moves."""
    number: float | str | None = None
    """An answer to be typed: a number, or a probability as it is after the action."""
    tolerance: float | None = Field(default=None, ge=0)
    action: str
    then: Setup = Setup()
    why: str
    sliders: list[Slider] = []
    live: str = ""
    endless: bool = False

    @field_validator("number", mode="before")
    @classmethod
    def _number(cls, given: object) -> object:
        if given is None or (isinstance(given, str) and given.startswith("P(")):
            return given
        number = _finite(given)
        # A percentage stays text, which marks it as a probability.
        return given if "%" in str(given) and 0 <= number <= 1 else number

    @field_validator("tolerance", mode="before")
    @classmethod
    def _tolerance(cls, given: object) -> float | None:
        return None if given is None else _finite(given)

    @model_validator(mode="after")
    def _answerable(self) -> Step:
        listed = len(self.options) > 1 and (self.answer in self.options or "{" in self.answer)
        is_typed = self.number is not None
        if listed + bool(self.watch) + is_typed != 1 or (is_typed and self.options):
            raise ValueError(
                "give either `watch`, or `number`, or `options` with an `answer` among them"
            )
        if self.tolerance is not None and not is_typed:
            raise ValueError("a `tolerance` needs a `number`")
        if isinstance(self.number, str) and (self.tolerance or 0) >= 1:
            raise ValueError("that tolerance would pass any probability. Write it as 0.02 or 2%")
        if self.endless and is_typed:
            raise ValueError("an `endless` quiz needs `options`")
        return self

    @property
    def after(self) -> Setup:
        """The step's own setup, with what its action changes."""
        changes = self.then.model_dump(exclude_unset=True)
        if changes.get("exhibit", self.exhibit) == self.exhibit:
            changes["settings"] = self.settings | self.then.settings
        return self.model_copy(update={"settings": {}} | changes)


class _File(_Strict):
    version: int = Field(default=1, ge=1, le=VERSION)
    title: str
    summary: str
    networks: dict[str, list[dict[str, Any]] | str] = {}
    """Each is its nodes, or the whole text of a .bn.json file."""
    steps: list[Step] = Field(min_length=1, max_length=MOST_STEPS)


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    """As in its link."""
    title: str
    summary: str
    steps: list[Step]
    networks: dict[str, Network]

    @property
    def titles(self) -> list[str]:
        return [step.title for step in self.steps]


@contextmanager
def faults_named(place: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        # A misspelt key is also a missing one, and says more.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        if first["type"] == "extra_forbidden":
            first["msg"] = "there is no such key here"
        keys = " ".join(str(key + 1 if isinstance(key, int) else key) for key in first["loc"])
        where = ", ".join(filter(None, [place, keys.replace("steps ", "step ")]))
        raise BncoreError(f"{where}: {first['msg'].removeprefix('Value error, ')}.") from None
    except (BncoreError, RecursionError) as error:
        raise BncoreError(f"{place}: {error}") from None


type Beside = Callable[[str], bytes | None]
"""The content of a file that came with the lesson, by its name."""


def _saved_network(name: str, beside: Beside) -> Network:
    # Windows' rules know both kinds of slash, and drives.
    if PureWindowsPath(name).name != name:
        raise BncoreError(f'"{name}" is a path. Put the network beside the lesson, and name it.')
    if (content := beside(name)) is None:
        raise BncoreError(f'There is no file "{name}" beside the lesson, or uploaded with it.')
    return parse_network(content, name).network


def _network(name: str, file: _File, beside: Beside) -> Network:
    examples = {path.name.split(".")[0]: path for path in paths.EXAMPLES.glob("*.bn.json")}
    if isinstance(defined := file.networks.get(name), str):
        return from_json(defined).network
    if defined is not None:
        content = {"format": "bncore-network", "version": 1, "nodes": defined}
        return from_json(json.dumps(content | {"name": name}, default=str)).network
    if is_network_file(name):
        return _saved_network(name, beside)
    if name and name not in examples:
        raise BncoreError(
            f'There is no network "{name}". Define it under [networks], or name a network file '
            f"beside the lesson, or an example: {', '.join(sorted(examples))}."
        )
    return read_network(examples[name]) if name else Network()


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:  # A number of thousands of digits is no TOMLDecodeError.
        raise BncoreError(str(error)) from None


def _from_version_1(step: Step) -> Step:
    """Its text was plain, so whatever has a meaning now is escaped."""
    keys = ("text", "question", "answer", "why", "live")
    texts = {key: markup.from_version_1(getattr(step, key)) for key in keys}
    options = [markup.from_version_1(option) for option in step.options]
    return step.model_copy(update=texts | {"options": options})


def _file(text: str) -> _File:
    content = _toml(text)
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise BncoreError(
            f"This lesson has format version {version}, and this release reads up to {VERSION}. "
            "Upgrade to open it."
        )
    file = _File.model_validate(content)
    if file.version == 1:
        file.steps = [_from_version_1(step) for step in file.steps]
    return file


def parse(content: bytes, file_name: str, beside: Beside = lambda name: None) -> Lesson:
    files.check_size(len(content), file_name, MOST_BYTES)
    text = content.decode(files.encoding_of(content, file_name)).removeprefix("\ufeff")
    with faults_named(file_name):
        file = _file(text)
    networks: dict[str, Network] = {}
    for number, step in enumerate(file.steps, 1):
        for name in {step.network, step.after.network} - networks.keys():
            with faults_named(f"{file_name}, step {number}"):
                networks[name] = layout.placed(_network(name, file, beside))
    name = Path(file_name).stem.lstrip("0123456789-") or Path(file_name).stem
    return Lesson(name, file.title, file.summary, file.steps, networks)


def _in_folder(folder: Path, name: str) -> bytes | None:
    path = folder / name
    # A link may lead out of the folder.
    if not path.is_file() or path.resolve().parent != folder.resolve():
        return None
    return files.read_bytes(path, limits.NETWORK_FILE_BYTES)


def read(path: Path) -> Lesson:
    """With any networks that it names from its own folder."""
    return parse(files.read_bytes(path, MOST_BYTES), path.name, partial(_in_folder, path.parent))


def _inline(value: object) -> object:
    """What a step holds stays on its line, as the manual writes it."""
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({key: _inline(each) for key, each in value.items()})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value


def _written(step: Step) -> dict[str, object]:
    # In `then`, even a default is a change: empty evidence takes the findings back.
    then = step.then.model_dump(exclude_unset=True, exclude_none=True)
    own = step.model_dump(exclude_defaults=True) | {"then": then}
    return {key: _inline(value) for key, value in ({"title": step.title} | own).items()}


def dump(lesson: Lesson) -> bytes:
    """A file that holds its networks whole, so that it needs no other."""
    # TOML's literal strings cannot hold these. In JSON they occur only where an escape will do.
    escapes = {ord("'"): r"\u0027", 0x7F: r"\u007f"}
    networks = {
        name: tomlkit.string(to_json(network).translate(escapes), literal=True, multiline=True)
        for name, network in lesson.networks.items()
        if name
    }
    header = {"version": VERSION, "title": lesson.title, "summary": lesson.summary}
    steps = [_written(step) for step in lesson.steps]
    content = tomlkit.dumps(header | {"steps": steps, "networks": networks}).encode()
    files.check_size(len(content), lesson.title, MOST_BYTES)
    return content


@lru_cache(maxsize=128)
def _read(path: Path, modified: tuple[float, ...]) -> Lesson:
    return read(path)


def _networks_modified(folder: Path) -> Iterator[float]:
    """When each network file that a lesson there could name was last changed."""
    for path in sorted(folder.glob("*")):
        if is_network_file(path.name):
            with suppress(OSError):
                yield path.stat().st_mtime


def catalogue() -> tuple[list[Lesson], list[str]]:
    """The lessons in assets/lessons as they are now, and what is wrong with any other file."""
    lessons = []
    faults = []
    networks = tuple(_networks_modified(paths.LESSONS))
    for path in sorted(paths.LESSONS.glob("*.toml")):
        try:
            lessons.append(_read(path, (path.stat().st_mtime, *networks)))
        except BncoreError as error:
            faults.append(str(error))
    return lessons, faults
