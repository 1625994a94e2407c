"""The widgets whose values are saved with the work, so that a reload asks the same question."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

import streamlit as st
from pydantic import Field, TypeAdapter, ValidationError

LEAST_COST = 1e-6
MOST_COST = 1e12
_COST = Annotated[float, Field(ge=LEAST_COST, le=MOST_COST)]
_KINDS: dict[str, TypeAdapter[Any]] = {
    "presenting": TypeAdapter(bool),
    "folds": TypeAdapter(Annotated[int, Field(ge=2, le=20)]),
    "miss-cost": TypeAdapter(_COST),
    "false-alarm-cost": TypeAdapter(_COST),
    "threshold": TypeAdapter(Annotated[float, Field(ge=0, le=100)] | None),
    "tested": TypeAdapter(str),
    "tested-given": TypeAdapter(list[str]),
}
"""By the widget's key, up to any colon. Give it `persist_state`, or it ends with its page."""


def _kind(key: str) -> TypeAdapter[Any] | None:
    return _KINDS.get(key.partition(":")[0])


def current() -> dict[str, Any]:
    keys = sorted(key for key in map(str, st.session_state) if _kind(key))
    return {key: st.session_state[key] for key in keys}


def restore(saved: Mapping[str, Any]) -> None:
    """Call this before the page is drawn."""
    for key, value in saved.items():
        if kind := _kind(key):
            with suppress(ValidationError):
                st.session_state[key] = kind.validate_python(value)
