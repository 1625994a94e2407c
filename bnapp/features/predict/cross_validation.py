"""Cross-validating the way that networks are learned from the current table."""

import streamlit as st

from bnapp.features.predict import accuracy
from bnapp.runtime import jobs
from bnapp.state import targets
from bnapp.state.workspace import Workspace
from bnapp.widgets import question, table_source, text, validation
from bnapp.widgets.validation import Validation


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
    about = planned.about
    if origin := validation.origin_of(work, dataset):
        about += " The network on the canvas was learned in that way"
        about += (
            "." if origin.arcs == set(work.network.arcs) else ", but your edits are not tested."
        )
    if dataset.settings.time:
        about += (
            " Each fold holds whole sequences, or an unbroken stretch of time. A row is predicted "
            "from its own cells alone."
        )
    text.small(about)
    if result := jobs.show(validation.JOB, planned.subject):
        accuracy.show(work, target, result, "validated")
