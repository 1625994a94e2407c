"""Tabs of which only the open one is computed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import streamlit as st

from bnapp.state.workspace import Workspace
from bnapp.widgets import question, text

Container = AbstractContextManager[None]
"""A place on the page to draw into, by `with`."""


def show(key: str, views: Mapping[str, Callable[..., None]], *arguments: Any) -> None:
    # Streamlit forgets a widget when its page is left.
    left_at = st.session_state.get(f"{key}-left-at")
    if left_at in views and f"{key}-tab" not in st.session_state:
        st.session_state[f"{key}-tab"] = left_at
    tabs = st.tabs(list(views), key=f"{key}-tab", on_change="rerun")
    st.session_state[f"{key}-left-at"] = st.session_state.get(f"{key}-tab")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab, text.refusals():
                view(*arguments)


def switch(key: str, labels: Sequence[str]) -> str:
    """A choice between a few views, which lasts when its page is left."""
    st.session_state.setdefault(f"{key}-view", labels[0])
    chosen = st.segmented_control(
        "View",
        labels,
        required=True,
        key=f"{key}-view",
        persist_state="session",
        label_visibility="collapsed",
    )
    return chosen or labels[0]


def either(
    key: str, views: Mapping[str, Callable[[Workspace, Container], None]]
) -> Callable[[Workspace], None]:
    """One tab for related views. Each is given the row of controls that the switch begins."""

    def show_chosen(work: Workspace) -> None:
        controls = question.row()
        with controls:
            chosen = switch(key, list(views))
        views[chosen](work, controls)

    return show_chosen
