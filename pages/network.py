"""Draw a network, edit its tables and click evidence."""

import streamlit as st

from bnapp import bridge, canvas, presenting, session, tabs
from bnapp.views import network_files, network_forms, network_panels, node_editor

TABS = {
    "Edit": node_editor.show,
    "Beliefs": network_panels.beliefs_table,
    "Formula": network_panels.formula,
    "Forms": network_forms.show,
}

work = session.workspace()
network_files.bar(work)


@st.fragment
def bench(document: tuple[str, str]) -> None:
    if document != (work.document.id, work.document.title):
        st.session_state["close-open-menu"] = True
        st.rerun()  # The bar above names the file to save.
    left, *right = st.columns(1 if presenting.on() else [68, 32], gap="small")
    with left:
        canvas.live(work)
    if right:
        with right[0], st.container(key="side"):
            tabs.show("side", TABS, work)
    bridge.mount("fragment")


bench((work.document.id, work.document.title))
