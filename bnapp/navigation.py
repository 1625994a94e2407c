"""The pages and their addresses."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from bnapp import paths

_NAMES = ("network", "explain", "propagation", "independence", "data", "learn", "predict")


def page(name: str) -> StreamlitPage:
    return st.Page(
        paths.PAGES / f"{name}.py", title=name.title(), url_path=name, default=name == _NAMES[0]
    )


def pages() -> list[StreamlitPage]:
    return [page(name) for name in _NAMES]
