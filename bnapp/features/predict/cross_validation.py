"""Cross-validating the way that networks are learned from the current table."""

from dataclasses import asdict

import streamlit as st

import bncore
from bnapp.features.predict import accuracy
from bnapp.runtime import jobs
from bnapp.state import targets
from bnapp.state.workspace import Workspace
from bnapp.widgets import question, runs, table_source, text


def show(work: Workspace) -> None:
    dataset = table_source.require(work, "Cross-validation needs a table")
    if dataset is None:
        return
    dataset.prepared.check_usable()
    settings = dataset.settings
    options = runs.options_for(dataset)
    cases = dataset.prepared.cases
    states = dict(zip(cases.names, cases.states, strict=True))
    now = question.chosen_target(work, cases.names) or targets.outcome_column(states)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = question.target_box(work, "Predict", cases.names, now)
        folds = st.number_input("Folds", 2, 20, 5, width=130, key="folds", persist_state="session")
        subject = dataset.prepared, target, folds, options
        if st.button("Cross-validate", type="primary"):
            arguments = asdict(options)
            arguments.update(columns=settings.choices(dataset.table), weights=settings.weights)
            if settings.time:
                arguments.update(time=settings.time, sequence=settings.sequence)
                for name in settings.time, settings.sequence:
                    arguments["columns"].pop(name, None)
            frame = dataset.table.frame
            del arguments["target"]
            jobs.start(
                "validate",
                subject,
                lambda watch: bncore.cross_validate(frame, target, folds, watch=watch, **arguments),
            )
    text.small(
        f"Each fold of {dataset.name} is predicted by a network prepared and learned from the "
        f"other folds alone, with the Learn page's settings: {runs.title(options)}."
    )
    if settings.time:
        text.small(
            "Each fold holds whole sequences, or an unbroken stretch of time. A row is predicted "
            "from its own cells alone."
        )
    if result := jobs.show("validate", subject):
        accuracy.show(work, target, result, "validated")
