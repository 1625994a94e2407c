"""Cross-validating the way that networks are learned from the current table."""

import streamlit as st

from bnapp.features.predict import accuracy
from bnapp.runtime import jobs
from bnapp.state import targets
from bnapp.state.workspace import Workspace
from bnapp.widgets import question, table_source, text, validation
from bnapp.widgets.validation import Validation
from bncore.learning import ADDITIVE


def _about_the_canvas(work: Workspace, planned: Validation) -> str:
    origin = validation.origin_of(work, planned.dataset)
    if origin is None:
        return ""
    if origin.options.method == ADDITIVE and origin.options.target != planned.target:
        return f" The network on the canvas was learned for {origin.options.target} instead."
    if origin.arcs != set(work.network.arcs):
        return " The network on the canvas began that way, but your edits are not tested."
    return " The network on the canvas was learned in that way."


def show(work: Workspace) -> None:
    dataset = table_source.require(work, "Cross-validation needs a table")
    if dataset is None:
        return
    dataset.prepared.check_usable()
    cases = dataset.prepared.cases
    states = dict(zip(cases.names, cases.states, strict=True))
    now = validation.saved_target(work, cases.names) or targets.outcome_column(states)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = question.target_box(work, "Predict", cases.names, now)
        st.number_input(
            "Folds", 2, 20, validation.FOLDS, width=130, key="folds", persist_state="session"
        )
        planned = Validation.of(work, dataset, target)
        if st.button("Cross-validate", type="primary"):
            planned.start()
    about = planned.about + _about_the_canvas(work, planned)
    if dataset.settings.time:
        about += (
            " Each fold holds whole sequences, or an unbroken stretch of time. A row is predicted "
            "from its own cells alone."
        )
    text.small(about)
    if result := jobs.show(validation.JOB, planned.subject):
        accuracy.show(work, target, result, "validated")
