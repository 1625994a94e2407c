"""Lessons as an HTML page."""

from collections.abc import Sequence
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

from bnapp.export.page import POLICY, head
from bnapp.export.scripts import inline_script
from bnapp.features.lessons import files, screen
from bnapp.features.lessons.files import Lesson
from bnapp.features.lessons.static import steps
from bnapp.features.lessons.static.pool import pooled
from bncore import BncoreError, Watch
from bncore.files import write_bytes

INDEX = "index.html"
PLOTLY = "plotly.min.js"
SIGNATURE = "<!-- A course exported by bnapp. Exporting to this folder again replaces it. -->"

_COMPUTING = 0.9
"""The share of the time that comes before packing."""
_WAITING = (
    "These lessons need a recent browser, with scripts allowed. If they do not appear, download "
    "them and open them from your own computer."
)


def _computed(lessons: Sequence[Lesson], watch: Watch) -> list[dict[str, Any]]:
    share = _COMPUTING / sum(len(lesson.steps) for lesson in lessons)
    start = 0.0
    found = []
    for place, lesson in enumerate(lessons, 1):
        own = []
        for number in range(len(lesson.steps)):
            part = watch.part(start, start + share, f"Lesson {place} of {len(lessons)}")
            own.append(steps.computed(lesson, number, part))
            start += share
        found.append({"card": screen.card(lesson), "steps": own})
    watch.report(_COMPUTING, "Packing")
    return found


def _has_charts(lessons: list[dict[str, Any]]) -> bool:
    rounds = [each for lesson in lessons for step in lesson["steps"] for each in step["rounds"]]
    before = [each["before"] for each in rounds]
    after = [view for each in rounds for *_, view in each["after"]]
    return any(view.get("charts") for view in before + after)


def _plotly() -> str:
    return (package_files("plotly") / "package_data" / PLOTLY).read_text("utf-8")


def _html(start: str, lessons: list[dict[str, Any]], plotly: dict[str, str] | None) -> str:
    """`plotly` is what its <script> element is given, once a chart is to be drawn."""
    lines = [
        start,
        f'<body><p class="waiting">{_WAITING}</p>',
        inline_script("lessons/static/page.js", pooled({"lessons": lessons, "plotly": plotly})),
        "</body></html>\n",
    ]
    return "\n".join(lines)


def _head(title: str, policy: str = POLICY) -> str:
    return head(title, "page.css", "lessons/static/page.css", policy=policy)


def lesson_page(lesson: Lesson, watch: Watch | None = None) -> str:
    """One lesson as one HTML file, which asks for nothing else."""
    lessons = _computed([lesson], watch or Watch())
    plotly = {"text": _plotly()} if _has_charts(lessons) else None
    return _html(_head(lesson.title), lessons, plotly)


def export_lesson(file: Path, path: Path, watch: Watch | None = None) -> None:
    """Write the page of a lesson's file."""
    lesson = files.read(file)
    if path.exists() and path.samefile(file):
        raise BncoreError(f'The page would replace "{file.name}". Give it a name of its own.')
    write_bytes(path, lesson_page(lesson, watch).encode(errors="replace"))


def course_files(lessons: Sequence[Lesson], watch: Watch) -> dict[str, str]:
    """By name, with the index last.

    All the lessons are in the index, since some browsers keep each file's progress apart.
    """
    found = _computed(lessons, watch)
    beside = {PLOTLY: _plotly()} if _has_charts(found) else {}
    policy = POLICY.replace("script-src", "script-src 'self' file:")
    index = _html(_head("Lessons", policy) + SIGNATURE, found, {"src": PLOTLY})
    watch.check()
    return beside | {INDEX: index}
