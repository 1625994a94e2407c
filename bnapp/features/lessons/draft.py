"""A teacher's own lesson, made here or uploaded. Each edit gives a new draft."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel

from bnapp.drawing import layout
from bnapp.features.lessons import files
from bnapp.features.lessons.files import Lesson, Setup, Step
from bnapp.features.lessons.sketch import Sketch, askable, sketch_of
from bnapp.state.document import Document
from bncore import BncoreError, Network
from bncore.errors import quoted
from bncore.formats import from_json, to_json


class _Kept(BaseModel):
    """As the browser keeps it, but for the networks. docs/file-format.md describes it."""

    format: Literal[1] = 1
    title: str
    summary: str
    sketches: list[Sketch]
    is_edited: bool


@dataclass(frozen=True, eq=False)
class Draft:
    title: str
    summary: str
    sketches: list[Sketch]
    networks: dict[str, Network]
    is_edited: bool = True
    """Whether it holds work that no uploaded file has."""

    def network(self, sketch: Sketch) -> Network:
        return self.networks[sketch.after.network]

    def step(self, sketch: Sketch) -> Step:
        return sketch.step(self.network(sketch))

    def lesson(self, name: str) -> Lesson:
        steps = []
        for number, sketch in enumerate(self.sketches, 1):
            with files.faults_named(f"Step {number}"):
                steps.append(self.step(sketch))
        used = {setup.network for step in steps for setup in (step, step.after)}
        networks = {key: network for key, network in self.networks.items() if key in used}
        return Lesson(name, self.title.strip() or "Untitled", self.summary, steps, networks)

    def with_sketch(self, number: int, sketch: Sketch) -> Draft:
        sketches = [*self.sketches]
        sketches[number] = sketch
        return replace(self, sketches=sketches)

    def with_network(self, number: int, document: Document) -> Draft:
        """For this step, and for every step whose network has the same name."""
        name = document.title
        network = _teachable(document)
        sketches = [
            sketch.on(name, network) if place == number or sketch.start.network == name else sketch
            for place, sketch in enumerate(self.sketches)
        ]
        return replace(self, sketches=sketches, networks=self.networks | {name: network})

    def packed_text(self) -> str:
        kept = _Kept(
            title=self.title, summary=self.summary, sketches=self.sketches, is_edited=self.is_edited
        )
        return kept.model_dump_json()

    def packed_networks(self) -> str:
        return json.dumps({name: to_json(network) for name, network in self.networks.items()})


def unpacked(text: str, networks: str) -> Draft:
    kept = _Kept.model_validate_json(text)
    opened = {name: from_json(each).network for name, each in json.loads(networks).items()}
    return Draft(kept.title, kept.summary, kept.sketches, opened, kept.is_edited)


def _teachable(document: Document) -> Network:
    network = document.network
    if network.continuous_nodes:
        raise BncoreError(
            "A lesson's canvas needs nodes with states, and these are continuous: "
            f"{quoted(network.continuous_nodes)}."
        )
    if not askable(network):
        raise BncoreError("A lesson needs a network. Build or open one on the Network page.")
    if document.drafts:
        raise BncoreError(f"Finish these tables first: {quoted(document.drafts)}.")
    return layout.placed(network)


def begun_from(document: Document) -> Draft:
    """One step, which starts with the states that are observed or forced there."""
    network = _teachable(document)
    evidence = {node: str(document.evidence[node]) for node in document.observed}
    do = {node: str(state) for node, state in document.do.items()}
    start = Setup(network=document.title, evidence=evidence, do=do)
    return Draft(document.title, "", [Sketch(start=start)], {document.title: network})


def draft_of(lesson: Lesson) -> Draft:
    sketches = [sketch_of(step, lesson.networks[step.after.network]) for step in lesson.steps]
    return Draft(lesson.title, lesson.summary, sketches, lesson.networks, is_edited=False)
