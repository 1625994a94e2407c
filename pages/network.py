"""Draw a network, edit its tables and click evidence."""

import streamlit as st

from bnapp import bridge, canvas, session
from bnapp.views import network_files, network_forms, network_panels, node_editor

work = session.workspace()
network_files.bar(work)


@st.fragment
def bench(document: tuple[str, str]) -> None:
    if document != (work.document.id, work.document.title):
        st.session_state["close-open-menu"] = True
        st.rerun()  # The bar above names the file to save.
    left, right = st.columns([68, 32], gap="small")
    with left:
        canvas.live(work)
    with right, st.container(key="side"):
        names = ["Edit", "Beliefs", "Formula", "Forms"]
        edit, beliefs, formula, forms = st.tabs(names, key="side-tab", on_change="rerun")
        if edit.open:
            with edit:
                node_editor.show(work)
        if beliefs.open:
            with beliefs:
                network_panels.beliefs_table(work)
        if formula.open:
            with formula:
                network_panels.formula(work.network)
        if forms.open:
            with forms:
                network_forms.show(work)
    bridge.mount("fragment")


bench((work.document.id, work.document.title))
