"""Learn a network from the current table, and find out how far to believe it."""

import streamlit as st

from bnapp.features.learn import candidates, fitting, search, search_options, validation
from bnapp.runtime import session
from bnapp.widgets import table_source, tabs, text
from bncore.errors import counted

FIND = "Find a network"
FIT = "Fit my network to this table"
TABS = {
    "Graph": search.show,
    "Stability": validation.stability,
    "Test an arc": validation.arc_test,
    "Compare": candidates.show,
}

work = session.workspace()
if dataset := table_source.require(work, "Learning needs a table"):
    asked = st.session_state.pop("learn-at-once", False)
    if asked:
        st.session_state["task-view"] = FIND
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(width="content"):
            text.heading(dataset.name, counted(round(dataset.prepared.cases.total), "row"))
        task = tabs.switch("task", [FIND, FIT])
        if task == FIND:
            st.space("stretch")
            search_options.menus(work, dataset)
            asked |= st.button("Learn", type="primary", icon=":material/play_arrow:")
    with text.refusals():
        dataset.prepared.check_usable()
        if asked:
            search.start(dataset)
            st.session_state["learn-tab"] = "Graph"
        if task == FIT:
            fitting.show(work, dataset)
        elif dataset.when:
            # The other tabs take rows for independent cases.
            search.show(work, dataset)
        else:
            tabs.show("learn", TABS, work, dataset)
