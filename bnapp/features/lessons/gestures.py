"""The operations of the lesson player and the lesson maker."""

from collections.abc import Callable
from functools import partial
from typing import Any

from bnapp.features.lessons.course import Course
from bnapp.features.lessons.maker import Maker
from bnapp.features.lessons.shelf import Shelf
from bnapp.runtime import session
from bnapp.state.workspace import Workspace
from bncore import BncoreError

_GESTURES: dict[str, Callable[..., None]] = {
    each.__name__: each
    for each in (
        Course.go,
        Course.guess,
        Course.act,
        Course.again,
        Course.slide,
        Course.click,
        Course.start_over,
    )
}
_EDITS: dict[str, Callable[..., None]] = {
    each.__name__: each
    for each in (
        Maker.go,
        Maker.look,
        Maker.click,
        Maker.name_lesson,
        Maker.write,
        Maker.ask_about,
        Maker.write_choice,
        Maker.tick_choice,
        Maker.add_choice,
        Maker.remove_choice,
        Maker.add_step,
        Maker.move_step,
        Maker.delete_step,
        Maker.undo,
    )
}


def course() -> Course:
    return session.kept("course", Course)


def shelf() -> Shelf:
    return session.kept("shelf", lambda: Shelf(course()))


def lesson(
    work: Workspace, gesture: str = "", at: dict[str, Any] | None = None, **arguments: Any
) -> None:
    """`at` is the step on the student's screen, with what the browser has kept of it."""
    own = course()
    try:
        if at:
            own.touch(**at)
        if gesture:
            _GESTURES[gesture](own, **arguments)
        own.problem = ""
    except BncoreError as error:
        own.problem = str(error)


def make_lesson(
    work: Workspace, name: str, gesture: str, at: int | None = None, **arguments: Any
) -> None:
    """`at` is the step on the teacher's screen."""
    own = shelf()
    if not (maker := own.makers.get(name)):
        if not own.is_restored:
            own.postponed.append(partial(make_lesson, work, name, gesture, at, **arguments))
        return
    before = maker.draft
    try:
        if at is not None:
            maker.go(at)
        if gesture == "use_network":
            maker.use_network(work.document)
        else:
            _EDITS[gesture](maker, **arguments)
        maker.problem = ""
    except BncoreError as error:
        maker.problem = str(error)
    if maker.draft is not before:
        own.publish(name)


def restore_lessons(work: Workspace, kept: list[dict[str, str]]) -> None:
    shelf().restore(kept)


OPERATIONS = (lesson, make_lesson, restore_lessons)
