"""Asking which column of a new table is the one to explain."""

import streamlit as st

from bnapp.runtime import navigation
from bnapp.state import targets
from bnapp.state.dataset import Dataset
from bnapp.state.workspace import Workspace
from bnapp.widgets import text

QUESTION = "Which column do you want to explain?"


def _guess(work: Workspace, dataset: Dataset) -> str:
    cases = dataset.prepared.cases
    if work.network.target in cases.names:
        return str(work.network.target)
    return targets.outcome_column(dict(zip(cases.names, cases.states, strict=True)))


def _skip(dataset: Dataset) -> None:
    dataset.settings.target_skipped = True


def ask(work: Workspace, dataset: Dataset, skippable: bool) -> None:
    names = dataset.explainable
    with st.container(horizontal=True, vertical_alignment="center", key="target-offer"):
        with st.container(width="content"):
            text.heading(QUESTION)
        chosen = st.selectbox(
            QUESTION,
            names,
            names.index(_guess(work, dataset)),
            key=f"offered-{dataset.key}",
            label_visibility="collapsed",
            width=280,
        )
        if st.button("Show its drivers", type="primary", icon=":material/insights:"):
            dataset.explain(chosen)
            st.switch_page(navigation.page("drivers"))
        if skippable:
            st.button("Skip", type="tertiary", on_click=_skip, args=(dataset,))


def after_upload(work: Workspace, dataset: Dataset) -> None:
    is_settled = dataset.target or dataset.settings.target_skipped
    if (
        not (is_settled or dataset.truth or dataset.settings.time)
        and dataset.prepared.cases.names
        and dataset.explainable[1:]
    ):
        ask(work, dataset, skippable=True)
