"""The Lessons page: the list, and the player."""

import secrets
from dataclasses import replace

import streamlit as st

from bnapp.drawing import markup, player, presenting
from bnapp.features.lessons import files, screen, teaching
from bnapp.features.lessons.course import Course
from bnapp.features.lessons.exhibits.base import Shown
from bnapp.features.lessons.static.offer import course_download
from bnapp.runtime import components, navigation
from bnapp.state.workspace import Workspace
from bnapp.widgets import text


def follow_address(course: Course) -> None:
    """A new address leads to its step; otherwise the address follows the student."""
    asked = st.query_params.to_dict()
    if asked != st.session_state.get("lesson-address"):
        step = asked.get("step", "")[:4]
        course.go(asked.get("lesson", ""), int(step) - 1 if step.isdecimal() else 0)
    if course.name and course.name not in course.lessons:
        course.problem = f'There is no lesson "{course.name}" here.'
        course.problem += " One that was made or uploaded is only in its own browser."
        course.name = ""
    address = {"lesson": course.name, "step": str(course.number + 1)} if course.name else {}
    if address != asked:
        st.query_params.from_dict(address)
    st.session_state["lesson-address"] = address


def index(course: Course) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="file-bar"):
        text.heading("Lessons", "Guess, try it, and see why. Your own network is left as it is.")
        if not presenting.on():
            teaching.entrances()
    for fault in filter(None, [course.problem, *files.catalogue()[1]]):
        text.say(fault, "error")
    cards = [screen.card(lesson) for lesson in course.lessons.values()]
    components.mount("lesson-list", "lesson-list", {"cards": cards})
    if not presenting.on():
        teaching.own_lessons()
        with st.expander("Hand out the course, without a server"):
            course_download()


def _exhibit(shown: Shown, acted: bool) -> None:
    both = shown.film and (shown.table or shown.chart) and not shown.stacked
    left, right = st.columns([48, 52]) if both else (st.container(),) * 2
    if shown.film:
        with left:
            player.show("lesson", screen.film(shown.film, acted), screen.above(shown))
    with right:
        if shown.chart:
            shown.chart()
        if shown.table:
            table = markup.html_table(shown.table.columns, (map(str, r) for r in shown.table.rows))
            st.html(f'<div class="bn-table">{table}</div>')


def step(work: Workspace, course: Course) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="file-bar"):
        st.button("All lessons", icon=":material/arrow_back:", on_click=course.go, args=("",))
        text.heading(course.lesson.title)
        if not presenting.on():
            teaching.edit_button(course.name, course.number)
        opening = not presenting.on() and st.button("Open this in the workbench")
    with text.refusals():
        shown = course.shown
        if opening:
            with work.acting():
                work.open(replace(shown.document, id=secrets.token_hex(8)))
            st.switch_page(navigation.page("network"))
        with st.container(key="lesson-step"):
            left, right = st.columns([35, 65] if presenting.on() else [32, 68])
        with left:
            components.mount("lesson", "lesson", screen.panel(course, presenting.on()))
        with right:
            _exhibit(shown, course.attempt.acted)
