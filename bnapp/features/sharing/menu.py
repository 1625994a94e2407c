"""The Share menu."""

import io
import zipfile
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from bnapp.drawing.tables import beliefs_frame, long_frame
from bnapp.features.sharing import live_page, report
from bnapp.features.sharing.over_time import OverTime, over_time
from bnapp.features.sharing.script import script
from bnapp.runtime import components, jobs
from bnapp.state import link
from bnapp.state.table_edits import check_full_tables
from bnapp.state.workspace import Workspace
from bnapp.widgets import text, validation
from bnapp.widgets.text import file_name
from bncore import BncoreError
from bncore.data import to_csv
from bncore.formats import dump_network, to_json
from bncore.temporal import Timeline
lazy from bnapp.features.sharing import predictions

_FORMATS = {"BIF": ".bif", "XMLBIF": ".bifxml", "GeNIe": ".xdsl", "Hugin": ".net"}
_MOST_NOTES = 6
_LARGE_TABLE = (
    "Save it as .bn.json, from which the command bncore convert writes up to 10 million cells; or "
    "learn again with fewer parents per node, under Prior knowledge."
)


def _download(label: str, content: Callable[[], bytes | str], name: str) -> None:
    st.download_button(label, content, name, icon=":material/download:", on_click="ignore")


def _table(work: Workspace, label: str, frame: Callable[[], pd.DataFrame]) -> None:
    name = file_name(f"{work.document.title} {label}", ".csv")
    _download(f"{label} (CSV)", lambda: to_csv(frame()), name)


def _steps_frame(beliefs: Timeline, steps: OverTime) -> pd.DataFrame:
    frame = beliefs.to_frame().reset_index()
    return frame if beliefs.exact else frame.assign(note=steps.meaning)


def _program(work: Workspace, steps: OverTime) -> bytes:
    saved = file_name(work.document.title, ".bn.json")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("query.py", script(work, steps, saved))
        archive.writestr(saved, to_json(work.network))
    return packed.getvalue()


def _for_other_tools(work: Workspace) -> None:
    if not (chosen := st.segmented_control("For another tool", list(_FORMATS), key="format")):
        return
    name = file_name(work.document.title, _FORMATS[chosen])
    with text.refusals():
        check_full_tables(work.network, _LARGE_TABLE)
        content, notes = dump_network(work.network, name)
        _download(f"{_FORMATS[chosen]} file", lambda: content, name)
        if chosen == "GeNIe":
            text.small("For pyAgrum, choose XMLBIF. It reads GeNIe's tables in another order.")
        if notes:
            with st.container(height=120 if len(notes) > _MOST_NOTES else "content", border=False):
                text.say("\n".join(notes), "warning")


def _report(work: Workspace, steps: OverTime) -> tuple[str | None, jobs.Job[Any] | None]:
    """The report, and the cross-validation for it, whose progress is shown meanwhile."""
    planned, job = validation.of_network(work) or (None, None)
    result = job and job.show(validation.JOB)
    measured = predictions.part(work, planned, result) if planned and result else ()
    # Beliefs that are not those of the findings must not leave the app.
    return None if work.outcome.problem else report.report(work, steps, measured), job


def report_menu(work: Workspace) -> None:
    """For a page with no Share menu."""
    menu = st.popover("Report", icon=":material/description:", key="report", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=420, gap="xsmall"):
        page, job = _report(work, over_time(work.document))
        if page is None:
            text.say(work.outcome.problem, "warning")
        elif not (job and job.running):
            _download("Download", lambda: page, file_name(work.document.title, ".html"))
        text.small("This page, the network and how well it predicts, in a file that opens offline.")


def show(work: Workspace) -> None:
    title = work.document.title
    if not work.network.nodes:
        text.say("Add a node or open an example, and there is something to share.")
        return
    sound = not work.outcome.problem
    steps = over_time(work.document)
    page, job = _report(work, steps)
    data = {
        "name": file_name(title, ""),
        "report": page,
        "unfinished": bool(job and job.running),
    }
    try:
        data["link"] = link.encode(work.document)
    except BncoreError as error:
        data["refusal"] = str(error)
    if sound:
        live_page.show(work)
    components.mount("share", "share", data)
    if not sound:
        text.say(f"{work.outcome.problem} Until then there are no beliefs to share.", "warning")
    if work.dataset and not job and validation.was_learned_from(work, work.dataset):
        text.small("Cross-validate on the Predict page, and the report says how well it predicts.")
    if steps.problem:
        text.say(steps.problem, "warning")
    with st.container(horizontal=True, gap="xsmall"):
        if sound:
            _table(work, "Beliefs", lambda: beliefs_frame(work))
        if timeline := steps.beliefs:
            _table(work, "Over time", lambda: _steps_frame(timeline, steps))
        _table(work, "Tables", lambda: long_frame(work.network))
        if sound:
            _download("Python script", lambda: _program(work, steps), file_name(title, ".zip"))
    if steps.beliefs:
        text.small("Beliefs are the canvas's, for the first step. Over time has the Time page's.")
    _for_other_tools(work)
