"""Lesson files. docs/lessons.md describes them."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bnapp import paths
from bnapp.drawing import layout
from bnapp.features.lessons import exhibits
from bncore import BncoreError, Network, files, read_network
from bncore.formats import from_json

MOST_BYTES = 1_000_000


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


class Step(Setup):
    title: str
    text: str
    question: str
    options: list[str] = []
    answer: str = ""
    watch: str = ""
    """A probability. The options and the answer then follow from how it moves."""
    action: str
    then: Setup = Setup()
    why: str
    sliders: list[Slider] = []
    live: str = ""
    endless: bool = False

    @model_validator(mode="after")
    def _answerable(self) -> Step:
        listed = len(self.options) > 1 and (self.answer in self.options or "{" in self.answer)
        if listed == bool(self.watch):
            raise ValueError("give either `watch`, or `options` with an `answer` among them")
        return self

    @property
    def after(self) -> Setup:
        """The step's own setup, with what its action changes."""
        changes = self.then.model_dump(exclude_unset=True)
        if changes.get("exhibit", self.exhibit) == self.exhibit:
            changes["settings"] = self.settings | self.then.settings
        return self.model_copy(update={"settings": {}} | changes)


class _File(_Strict):
    title: str
    summary: str
    networks: dict[str, list[dict[str, Any]]] = {}
    steps: list[Step] = Field(min_length=1, max_length=40)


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


def _network(name: str, file: _File) -> Network:
    examples = {path.name.split(".")[0]: path for path in paths.EXAMPLES.glob("*.bn.json")}
    if name in file.networks:
        content = {"format": "bncore-network", "version": 1, "nodes": file.networks[name]}
        return from_json(json.dumps(content | {"name": name}, default=str)).network
    if name and name not in examples:
        raise BncoreError(
            f'There is no network "{name}". Define it under [networks], or name an example: '
            f"{', '.join(sorted(examples))}."
        )
    return read_network(examples[name]) if name else Network()


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:  # A number of thousands of digits is no TOMLDecodeError.
        raise BncoreError(str(error)) from None


def parse(content: bytes, file_name: str) -> Lesson:
    files.check_size(len(content), file_name, MOST_BYTES)
    text = content.decode(files.encoding_of(content, file_name)).removeprefix("\ufeff")
    with faults_named(file_name):
        file = _File.model_validate(_toml(text))
    networks: dict[str, Network] = {}
    for number, step in enumerate(file.steps, 1):
        for name in {step.network, step.after.network} - networks.keys():
            with faults_named(f"{file_name}, step {number}"):
                networks[name] = layout.placed(_network(name, file))
    name = Path(file_name).stem.lstrip("0123456789-") or Path(file_name).stem
    return Lesson(name, file.title, file.summary, file.steps, networks)


@lru_cache(maxsize=128)
def _read(path: Path, modified: float) -> Lesson:
    return parse(files.read_bytes(path, MOST_BYTES), path.name)


def catalogue() -> tuple[list[Lesson], list[str]]:
    """The lessons in assets/lessons as they are now, and what is wrong with any other file."""
    lessons = []
    faults = []
    for path in sorted(paths.LESSONS.glob("*.toml")):
        try:
            lessons.append(_read(path, path.stat().st_mtime))
        except BncoreError as error:
            faults.append(str(error))
    return lessons, faults
