"""Draw a network, edit its tables and click evidence."""

import streamlit as st

from bnapp.drawing import canvas, presenting
from bnapp.features.network import (
    how_sure,
    network_files,
    network_forms,
    network_panels,
    node_editor,
)
from bnapp.features.sharing import menu
from bnapp.registry import OPERATIONS
from bnapp.runtime import bridge, session
from bnapp.widgets import tabs

TABS = {
    "Edit": node_editor.show,
    "Beliefs": network_panels.beliefs_table,
    "How sure": how_sure.show,
    "Formula": network_panels.formula,
    "Forms": network_forms.show,
}

work = session.workspace()
network_files.bar(work, menu.show)


def beside_canvas() -> object:
    """What the rest of the page shows of the findings."""
    document = work.document
    node = work.selected
    if network_files.is_sharing():
        return document
    if presenting.on():
        return None
    tab = st.session_state.get("side-tab") or "Edit"
    if tab in ("Beliefs", "How sure", "Forms") or (node and not work.network.states(node)):
        return document
    return node and (document.evidence.get(node), document.do.get(node))


@st.fragment
def stage(beside: object) -> None:
    """A click on a state reruns this alone, unless the panel would change with it."""
    if beside != beside_canvas():
        st.rerun()
    canvas.live(work, stands_alone=beside is not work.document)
    bridge.mount("canvas", OPERATIONS)


@st.fragment
def bench(in_bar: object) -> None:
    if in_bar != network_files.shown(work):
        st.session_state["close-open-menu"] = True
        st.rerun()
    left, *right = st.columns(1 if presenting.on() else [68, 32], gap="small")
    with left:
        stage(beside_canvas())
    if right:
        with right[0], st.container(key="side"):
            is_fitted = how_sure.is_offered(work.network)
            tabs.show(
                "side", {n: tab for n, tab in TABS.items() if is_fitted or n != "How sure"}, work
            )
    bridge.mount("fragment", OPERATIONS)


bench(network_files.shown(work))
