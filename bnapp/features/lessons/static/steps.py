"""A step with all the views of it that its sliders lead to."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

from bnapp.features.lessons import screen, staging
from bnapp.features.lessons.course import Attempt, Course
from bnapp.features.lessons.exhibits.base import Shown
from bnapp.features.lessons.files import Lesson
from bnapp.features.lessons.staging import Play
from bnapp.features.lessons.static import positions, views
from bncore import BncoreError, Watch

_QUIZ_ROUNDS = 60
_MOST_VIEWS = 500
_MOST_VIEWS_WITH_CHARTS = 125
_FEWEST_VIEWS = 12
_MOST_CHARACTERS = 10_000_000
"""Of one step's views, before their equal parts are pooled."""


def _retractions(shown: Shown) -> Iterator[tuple[tuple[str, None], ...]]:
    """Where a figure follows the findings, it is also made with some of them clicked off."""
    found = [*shown.document.evidence, *shown.document.do] if shown.moving_figures else []
    for count in range(len(found) + 1):
        yield from itertools.combinations([(node, None) for node in found], count)


def _view(lesson: Lesson, number: int, round: int, play: Play) -> views.View:
    before = staging.script(lesson, number, round).before
    try:
        shown = staging.played(lesson, number, round, play)
        return views.played(lesson.steps[number].live, shown, before)
    except BncoreError as error:
        return {"problem": str(error)}


def _panel(lesson: Lesson, number: int, round: int) -> dict[str, Any]:
    """As the app has it just after the action."""
    course = Course()
    course.uploaded[lesson.name] = lesson
    course.attempts[lesson, number] = Attempt(round, acted=True)
    course.go(lesson.name, number)
    return screen.panel(course)


def _round(lesson: Lesson, number: int, round: int, share: int, watch: Watch) -> dict[str, Any]:
    """`share` is the number of rounds among which the step's allowance of views is divided."""
    step = lesson.steps[number]
    script = staging.script(lesson, number, round)
    panel = _panel(lesson, number, round)
    size = len(json.dumps(_view(lesson, number, round, Play())))
    most = _MOST_VIEWS_WITH_CHARTS if script.after.chart else _MOST_VIEWS
    most = max(_FEWEST_VIEWS, min(most, _MOST_CHARACTERS // size) // share)
    stride = positions.finest_stride(step.sliders, most)
    starts = [slider["value"] for slider in panel["outcome"]["sliders"]]
    every_play = (
        Play(moves, clicks)
        for clicks in _retractions(script.after)
        for moves in positions.combinations(step.sliders, starts, stride)
    )
    plays = list(itertools.islice(every_play, most))
    after = []
    for done, play in enumerate(plays):
        watch.check()
        watch.report(done / len(plays), "")
        retracted = [node for node, _ in play.clicks]
        after.append((play.sliders, retracted, _view(lesson, number, round, play)))
    return {"panel": panel, "stride": stride, "before": views.still(script.before), "after": after}


def computed(lesson: Lesson, number: int, watch: Watch) -> dict[str, Any]:
    step = lesson.steps[number]
    count = _QUIZ_ROUNDS if step.endless and "quiz" in (step.exhibit, step.after.exhibit) else 1
    rounds = [
        _round(lesson, number, round, count, watch.part(round / count, (round + 1) / count))
        for round in range(count)
    ]
    return {"endless": step.endless, "forced": [*step.after.do], "rounds": rounds}
