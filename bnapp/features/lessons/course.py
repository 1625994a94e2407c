"""One student's place in the lessons. Nothing here touches their own network."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from bnapp.features.lessons import files, staging
from bnapp.features.lessons.exhibits.base import Shown
from bnapp.features.lessons.files import Lesson
from bnapp.features.lessons.staging import Play, Script
from bncore import BncoreError


@dataclass
class Attempt:
    round: int = 0
    guess: str | None = None
    acted: bool = False
    play: Play = field(default_factory=Play)
    right: int = 0
    guessed: int = 0


ATTEMPT = TypeAdapter(Attempt)
"""To and from what the browser keeps."""


class Course:
    def __init__(self) -> None:
        self.name = ""
        self.number = 0
        self.problem = ""
        self.uploaded: dict[str, Lesson] = {}
        self.attempts: dict[tuple[Lesson, int], Attempt] = {}
        self._touched: set[tuple[Lesson, int]] = set()

    @property
    def lessons(self) -> dict[str, Lesson]:
        return {lesson.name: lesson for lesson in files.catalogue()[0]} | self.uploaded

    @property
    def lesson(self) -> Lesson:
        if not (found := self.lessons.get(self.name)):
            raise BncoreError(f'There is no lesson "{self.name}" here.')
        return found

    @property
    def attempt(self) -> Attempt:
        lesson = self.lesson
        # A file may have lost steps since it was opened.
        self.number = min(self.number, len(lesson.steps) - 1)
        round = secrets.randbelow(10**9) if lesson.steps[self.number].endless else 0
        return self.attempts.setdefault((lesson, self.number), Attempt(round))

    @property
    def script(self) -> Script:
        attempt = self.attempt
        return staging.script(self.lesson, self.number, attempt.round)

    @property
    def shown(self) -> Shown:
        attempt = self.attempt
        if not attempt.acted:
            return self.script.before
        return staging.played(self.lesson, self.number, attempt.round, attempt.play)

    @property
    def is_fresh(self) -> bool:
        """Whether this step is as it was first shown, so that the browser may know more of it."""
        return (self.lesson, self.number) not in self._touched

    def touch(self, name: str, number: int, kept: Any = None) -> None:
        """Before a gesture on a step. After a reload or a restart, the browser's attempt holds."""
        self.go(name, number)
        attempt = self.attempt
        key = self.lesson, self.number
        if kept and self.is_fresh:
            try:
                self.attempts[key] = ATTEMPT.validate_python(kept)
                self._try(self.attempt.play)
            except ValueError, IndexError:
                # The lesson's file has changed since.
                self.attempts[key] = attempt
        self._touched.add(key)

    def withdraw(self, name: str) -> None:
        """Forget an own lesson, and the attempts at it."""
        gone = self.uploaded.pop(name, None)
        self.attempts = {key: each for key, each in self.attempts.items() if key[0] is not gone}
        self._touched = {key for key in self._touched if key[0] is not gone}

    def start_over(self) -> None:
        self.attempts.clear()
        self._touched.clear()

    def go(self, name: str, number: int = 0) -> None:
        self.name = name
        self.number = max(number, 0)

    def guess(self, option: str) -> None:
        if not self.attempt.acted:
            self.attempt.guess = option

    def act(self) -> None:
        attempt = self.attempt
        if not attempt.acted:
            attempt.acted = True
            attempt.guessed += attempt.guess is not None
            attempt.right += attempt.guess == self.script.answer

    def again(self) -> None:
        attempt = self.attempt
        attempt.guess = None
        attempt.acted = False
        attempt.play = Play()
        attempt.round += self.lesson.steps[self.number].endless

    def slide(self, place: int, value: float) -> None:
        if place < len(self.lesson.steps[self.number].sliders):
            sliders = dict(self.attempt.play.sliders) | {place: value}
            self._try(self.attempt.play._replace(sliders=tuple(sorted(sliders.items()))))

    def click(self, node: str, state: str) -> None:
        document = self.shown.document
        document.network.node(node).state_index(state)
        again = state == document.do.get(node, document.evidence.get(node))
        clicks = dict(self.attempt.play.clicks) | {node: None if again else state}
        self._try(self.attempt.play._replace(clicks=tuple(clicks.items())))

    def _try(self, play: Play) -> None:
        """What cannot be shown is refused, and the picture stays as it was."""
        step = self.lesson.steps[self.number]
        attempt = self.attempt
        shown = staging.played(self.lesson, self.number, attempt.round, play)
        staging.filled(step.live, shown, self.script.before)
        attempt.play = play
