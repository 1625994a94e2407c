"""What a library does not document may change with any release, so it is used in one place."""

import ast
import re

import pytest

from bnapp import paths

INSIDES_FILE = paths.WEB / "canvas" / "vis-insides.js"
# The methods in vis-network's manual that we call. Check there before adding one.
DOCUMENTED_METHODS = {
    "DOMtoCanvas",
    "canvasToDOM",
    "destroy",
    "getEdgeAt",
    "getScale",
    "getViewPosition",
    "moveTo",
    "on",
    "once",
    "redraw",
    "setOptions",
    "setSize",
}
NOT_VIS = {"min", "name", "description"}  # The script's own name, and the editor's data.network.
STREAMLIT_INSIDES = re.compile(
    r"(st|streamlit)\.(runtime|web|proto|elements|delta_generator|config|navigation\.page)\b"
    r"|(st|streamlit)\b.*\._"
)


def vis_insides(script):
    members = re.findall(r"\bnetwork\??\.(\w+)", script)
    return set(members) - DOCUMENTED_METHODS - NOT_VIS | set(re.findall(r"\._\w+", script))


def streamlit_insides(source):
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute):
            names.append(re.sub(r"(?s)\(.*\)", "()", ast.unparse(node)))
    return [name for name in names if STREAMLIT_INSIDES.match(name)]


def test_one_script_uses_the_insides_of_vis_network():
    users = [path for path in paths.WEB.rglob("*.js") if vis_insides(path.read_text("utf-8"))]
    assert users == [INSIDES_FILE]


def test_only_the_runtime_uses_the_insides_of_streamlit():
    package = paths.SHELL.parent
    files = [*package.rglob("*.py"), *paths.PAGES.glob("*.py"), paths.SITE / "app.py"]
    folders = {file.parent for file in files if streamlit_insides(file.read_text("utf-8"))}
    assert folders == {package / "runtime"}


@pytest.mark.parametrize(
    "source",
    [
        "import streamlit.web.cli",
        "from streamlit import runtime",
        "from streamlit.proto.BackMsg_pb2 import BackMsg",
        "st.runtime.exists()",
        "st._main",
        "st.container(key='a')._cursor",
    ],
)
def test_each_way_into_streamlit_is_noticed(source):
    assert streamlit_insides(source)
