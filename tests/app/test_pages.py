"""Every tab of every page, on every kind of network: it works, or says what it needs."""

import pytest
from oracles import sprinkler
from streamlit.testing.v1 import AppTest

from bnapp import examples, layout, paths
from bnapp.document import Document
from bnapp.workspace import Workspace
from bncore import Network

MARKUP = "<img src=x>"
DOCUMENTS = {
    "empty": lambda: Document(Network()),
    "one node": lambda: Document(Network().add_node("A", ["only"])),
    "markup": lambda: Document(
        sprinkler().rename_node("Wet", MARKUP).rename_state("Rain", "yes", MARKUP).describe(MARKUP),
        {"Rain": MARKUP},
    ),
    "mixed": lambda: examples.document("Rhododendron"),
    "temporal": lambda: examples.document("Machine wear"),
    "decision": lambda: examples.document("Oil wildcatter"),
}
PAGES = {
    "network": "side",
    "explain": "explain",
    "propagation": "propagation",
    "independence": "independence",
    "over_time": "time",
    "decisions": "decisions",
    "predict": "predict",
}


@pytest.mark.parametrize("kind", DOCUMENTS)
@pytest.mark.parametrize("page", PAGES)
def test_no_tab_crashes_or_lets_markup_through(page, kind):
    work = Workspace(document := DOCUMENTS[kind]())
    work.edit(layout.placed(document.network))
    app = AppTest.from_file(paths.PAGES / f"{page}.py", default_timeout=60)
    app.session_state["workspace"] = work
    app.session_state["share-menu"] = True
    for label in [tab.label for tab in app.run().tabs] or [None]:
        if label:
            app.session_state[f"{PAGES[page]}-tab"] = label
            assert app.run().session_state[f"{PAGES[page]}-left-at"] == label
        assert not app.exception
        written = "".join(each.proto.body for each in app.get("html"))
        assert MARKUP not in written and "a fault in the app" not in written
