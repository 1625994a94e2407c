"""The row above the canvas: examples, New, Open and Save."""

from __future__ import annotations

import streamlit as st

from bnapp import components, examples, opening, session
from bnapp.document import Document
from bnapp.text import file_name
from bnapp.views import sharing
from bnapp.workspace import Workspace
from bncore import Network
from bncore.formats import native


def _start_afresh(work: Workspace) -> None:
    hint = "Double-click to add a node. Drag one node onto another to draw an arc."
    with work.acting():
        work.open(Document(Network(), hint=hint, disposable=True))


def _open_upload(work: Workspace, key: str) -> None:
    if upload := st.session_state[key]:
        with work.acting():
            opening.open_network(work, upload.getvalue(), upload.name)
        # A fresh uploader lets the same file be opened again.
        st.session_state["uploads"] += 1
        st.session_state["open-menu"] = False


def bar(work: Workspace) -> None:
    if st.session_state.pop("close-open-menu", False):
        st.session_state["open-menu"] = False
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="file-bar"):
        st.button("New", icon=":material/add:", on_click=_start_afresh, args=(work,))
        menu = st.popover("Open", icon=":material/folder_open:", key="open-menu", on_change="rerun")
        if menu.open:
            with menu:
                key = f"network-file-{session.kept('uploads', int)}"
                st.file_uploader(
                    "Ours (.bn.json), BIF, XMLBIF, GeNIe (.xdsl), Hugin (.net) or Netica (.dne)",
                    key=key,
                    max_upload_size=200,
                    on_change=_open_upload,
                    args=(work, key),
                    width=420,
                )
                components.mount("recent", "recent", {"current": work.document.id})
        st.download_button(
            "Save",
            lambda: native.dump(work.network),
            file_name(work.document.title, ".bn.json"),
            "application/json",
            icon=":material/download:",
            on_click="ignore",
        )
        share = st.popover("Share", icon=":material/share:", key="share-menu", on_change="rerun")
        if share.open:
            with share, st.container(width=480, gap="xsmall"):
                sharing.menu(work)
        st.space("stretch")
        st.caption("Examples", width="content")
        for name in examples.HINTS:
            st.button(name, on_click=opening.open_example, args=(work, name))
        if more := st.menu_button("More", [*examples.STORIES, *examples.DIAGRAMS]):
            opening.open_example(work, more)
            st.rerun()
