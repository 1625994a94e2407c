"""Editing one draft: the teacher's gestures, and what each step then shows."""

from dataclasses import replace
from typing import Any

from bnapp.features.lessons import files, staging
from bnapp.features.lessons.draft import Draft
from bnapp.features.lessons.files import Lesson, Step
from bnapp.features.lessons.sketch import Finding, Sketch, finding
from bnapp.features.lessons.staging import Script
from bnapp.state.document import Document
from bncore import BncoreError

_MOST_UNDOS = 100
_MOST_CHOICES = 12
_NO_QUESTION = dict.fromkeys(("title", "text", "question", "action", "why"), "") | {"number": 0}


class Maker:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.number = 0
        self.is_after = True
        """Whether the canvas shows the findings after the action, or those at the start."""
        self.is_forcing = False
        self.problem = ""
        self.history: list[tuple[Draft, int]] = []
        self._last_typed: object = None
        self._scripts: dict[str, Script | str] = {}
        self._scripted_networks = draft.networks

    @property
    def sketch(self) -> Sketch:
        return self.draft.sketches[self.number]

    def _script(self, step: Step) -> Script | str:
        """Or what is wrong with the step. Typing in one step computes no other."""
        if self._scripted_networks is not self.draft.networks:
            self._scripted_networks = self.draft.networks
            self._scripts.clear()
        key = step.model_dump_json() + step.after.model_dump_json()
        script = self._scripts.pop(key, None)
        if script is None:
            try:
                script = staging.script(Lesson("", "", "", [step], self.draft.networks), 0)
            except BncoreError as error:
                script = str(error).removeprefix(", step 1").lstrip(",: ")
        self._scripts[key] = script
        if len(self._scripts) > 2 * files.MOST_STEPS:
            del self._scripts[next(iter(self._scripts))]
        return script

    def script(self, sketch: Sketch) -> Script | str:
        """Or what is wrong with the step."""
        try:
            with files.faults_named(""):
                step = self.draft.step(sketch)
        except BncoreError as error:
            return str(error).removeprefix(": ")
        if not step.question:
            return "Write the question."
        if len(set(step.options)) < len(step.options):
            return "Two choices are the same."
        return self._script(step)

    def pictures(self, sketch: Sketch) -> Script:
        """The step without its words, so that the canvas stays while they are unfinished."""
        step = Step.model_validate(sketch.start.model_dump() | {"then": sketch.then} | _NO_QUESTION)
        if isinstance(script := self._script(step), str):
            raise BncoreError(script)
        return script

    @property
    def faults(self) -> dict[int, str]:
        scripts = enumerate(map(self.script, self.draft.sketches))
        return {number: script for number, script in scripts if isinstance(script, str)}

    def commit(self, draft: Draft, typed: object = None) -> None:
        """A run of typing in one field is undone as one."""
        if typed is None or typed != self._last_typed:
            self.history = [*self.history[-_MOST_UNDOS:], (self.draft, self.number)]
        self._last_typed = typed
        self.draft = replace(draft, is_edited=True)

    def _change(self, typed: object = None, /, **changes: Any) -> None:
        sketch = Sketch.model_validate(dict(self.sketch) | changes)
        self.commit(self.draft.with_sketch(self.number, sketch), typed and (typed, self.number))

    def _arrange(self, sketches: list[Sketch], number: int) -> None:
        self.commit(replace(self.draft, sketches=sketches))
        self.go(number)

    def undo(self) -> None:
        if self.history:
            self.draft, self.number = self.history.pop()
            self._last_typed = None

    def go(self, number: int) -> None:
        self.number = max(0, min(number, len(self.draft.sketches) - 1))

    def look(self, is_after: bool, is_forcing: bool) -> None:
        self.is_after = is_after
        self.is_forcing = is_forcing

    def name_lesson(self, key: str, value: str) -> None:
        changes: dict[str, Any] = {key: value}
        self.commit(replace(self.draft, **changes), key)

    def write(self, key: str, value: str) -> None:
        self._change(key, **{key: value})

    def ask_about(self, node: str, state: str | None = None) -> None:
        states = self.draft.network(self.sketch).states(node)
        self._change(about=f"P({node} = {state or states[0]})")

    def write_choice(self, place: int, value: str) -> None:
        options = [value if n == place else old for n, old in enumerate(self.sketch.options)]
        self._change(f"choice {place}", options=options)

    def tick_choice(self, place: int) -> None:
        if place < len(self.sketch.options):
            self._change(right=place)

    def add_choice(self) -> None:
        if len(self.sketch.options) >= _MOST_CHOICES:
            raise BncoreError(f"A question takes at most {_MOST_CHOICES} choices here.")
        self._change(options=[*self.sketch.options, ""])

    def remove_choice(self, place: int) -> None:
        options = [option for n, option in enumerate(self.sketch.options) if n != place]
        right = self.sketch.right
        if right is not None and right >= place:
            right = None if right == place else right - 1
        self._change(options=options, right=right)

    def click(self, node: str, state: str) -> None:
        """A finding that cannot be shown, such as an impossible one, is refused."""
        sketch = self.sketch
        old = finding(sketch.after if self.is_after else sketch.start, node)
        new: Finding = ("do" if self.is_forcing else "evidence", state)
        sketch = sketch.clicked(node, None if new == old else new, self.is_after)
        self.pictures(sketch)
        self.commit(self.draft.with_sketch(self.number, sketch))

    def use_network(self, document: Document) -> None:
        self.commit(self.draft.with_network(self.number, document))

    def add_step(self) -> None:
        sketches = [*self.draft.sketches]
        if len(sketches) >= files.MOST_STEPS:
            raise BncoreError(f"A lesson has at most {files.MOST_STEPS} steps.")
        sketches.insert(self.number + 1, self.sketch.following())
        self._arrange(sketches, self.number + 1)
        self.is_after = True

    def move_step(self, by: int) -> None:
        sketches = [*self.draft.sketches]
        place = max(self.number + by, 0)
        sketches.insert(place, sketches.pop(self.number))
        self._arrange(sketches, place)

    def delete_step(self) -> None:
        sketches = [*self.draft.sketches]
        deleted = sketches.pop(self.number)
        self._arrange(sketches or [Sketch(start=deleted.start)], self.number)
