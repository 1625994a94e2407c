"""What the scripts are given to show, in the app and in the static course alike."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from bnapp.drawing.films.film import OBSERVE_HINT, Film
from bnapp.features.lessons import staging
from bnapp.features.lessons.course import ATTEMPT, Course
from bnapp.features.lessons.exhibits.base import Shown
from bnapp.features.lessons.files import Lesson

_ABOVE = 122
_BELOW = 205


def card(lesson: Lesson) -> dict[str, Any]:
    """For lesson-list.js."""
    return {
        "name": lesson.name,
        "title": lesson.title,
        "summary": lesson.summary,
        "titles": lesson.titles,
    }


@lru_cache(maxsize=64)
def film(film: Film, acted: bool) -> Film:
    """Clicks go to the lesson, and only once they cannot give the answer away."""
    clickable = acted and film.click == "state"
    hint = "" if film.hint == OBSERVE_HINT and not clickable else film.hint
    return replace(film, click="lesson" if clickable else "", hint=hint)


def above(shown: Shown) -> int:
    """How many pixels of the window's height are not the player's."""
    return _ABOVE + _BELOW * shown.stacked


def panel(course: Course, brief: bool = False) -> dict[str, Any]:
    """For lesson.js."""
    script = course.script
    attempt = course.attempt
    lesson = course.lesson
    step = lesson.steps[course.number]
    names = list(course.lessons)
    moved = dict(attempt.play.sliders)
    network = script.after.document.network
    sliders = [
        {
            "label": slider.label,
            "values": slider.values,
            "value": moved.get(place, staging.position(slider, step.after, network)),
        }
        for place, slider in enumerate(step.sliders)
    ]
    return {
        "name": lesson.name,
        "number": course.number,
        "title": lesson.title,
        "titles": lesson.titles,
        "following": [*names, ""][names.index(lesson.name) + 1],
        "text": script.text,
        "brief": brief,
        "question": script.question,
        "options": script.options,
        "labels": script.labels,
        "numeric": script.numeric,
        "attempt": None if course.is_fresh else ATTEMPT.dump_python(attempt, mode="json"),
        "guess": attempt.guess,
        "action": step.action,
        "problem": course.problem,
        "score": f"{attempt.right} of {attempt.guessed} right" if step.endless else "",
        "outcome": attempt.acted
        and {
            "answer": script.answer,
            "why": script.why,
            "sliders": sliders,
            "live": staging.filled(step.live, course.shown, script.before),
        },
    }
