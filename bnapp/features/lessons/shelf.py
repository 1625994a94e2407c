"""A tab's own lessons. The browser keeps them, through assets/web/lessons/shelf.js."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from bnapp.features.lessons import files, staging
from bnapp.features.lessons.course import Course
from bnapp.features.lessons.draft import Draft, draft_of, unpacked
from bnapp.features.lessons.maker import Maker
from bncore import BncoreError

OWN = "own-"
"""How the name of an own lesson begins."""


class Shelf:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.makers: dict[str, Maker] = {}
        self.removed: set[str] = set()
        self.unchanged: dict[str, Draft] = {}
        """Drafts as the browser handed them over, which it need not be sent again."""
        self.is_restored = False
        self.postponed: list[Callable[[], None]] = []
        """Edits that reached a restarted server before their lessons did."""

    def publish(self, name: str) -> None:
        """After each change. A lesson can be taken unless one of its steps is unfinished."""
        self.course.withdraw(name)
        with suppress(BncoreError):
            self.course.uploaded[name] = self.makers[name].draft.lesson(name)

    def _put(self, name: str, draft: Draft) -> None:
        self.makers[name] = Maker(draft)
        self.removed.discard(name)
        self.publish(name)

    def add(self, stem: str, draft: Draft) -> str:
        """Returns its name. A file uploaded again replaces its lesson, unless that was edited."""
        name = f"{OWN}{stem}"
        count = 1
        while name in self.makers and (draft.is_edited or self.makers[name].draft.is_edited):
            count += 1
            name = f"{OWN}{stem}-{count}"
        self._put(name, draft)
        return name

    def upload(self, contents: Mapping[str, bytes]) -> str:
        """Lesson files, with any networks that they name. Returns the name of the last lesson."""
        names = [name for name in contents if name.lower().endswith(".toml")]
        if not names:
            raise BncoreError("Add the lesson's .toml file too.")
        lessons = [files.parse(contents[name], name, contents.get) for name in names]
        for lesson in lessons:
            for number in range(len(lesson.steps)):
                staging.script(lesson, number, 0)
        added = [self.add(lesson.name, draft_of(lesson)) for lesson in lessons]
        return added[-1]

    def remove(self, name: str) -> None:
        self.makers.pop(name, None)
        self.course.withdraw(name)
        self.removed.add(name)

    def restore(self, kept: list[dict[str, str]]) -> None:
        self.is_restored = True
        self.course.problem = ""
        for entry in kept:
            name = entry["name"]
            if name in self.makers or name in self.removed:
                continue
            try:
                self.unchanged[name] = unpacked(entry["text"], entry["networks"])
                self._put(name, self.unchanged[name])
            except ValueError, KeyError:
                self.makers.pop(name, None)
                self.course.problem = (
                    f'The lesson "{name}" in this browser could not be opened; a newer release '
                    "may have saved it. It has been left as it is."
                )
        while self.postponed:
            self.postponed.pop(0)()
