"""The lesson player's one operation."""

from collections.abc import Callable
from typing import Any

from bnapp.features.lessons.course import Course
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


def course() -> Course:
    return session.kept("course", Course)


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


OPERATIONS = (lesson,)
