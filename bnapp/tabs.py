"""Tabs of which only the open one is computed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from bnapp import text


def show(key: str, views: Mapping[str, Callable[..., None]], *arguments: Any) -> None:
    tabs = st.tabs(list(views), key=f"{key}-tab", on_change="rerun")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab, text.refusals():
                view(*arguments)
