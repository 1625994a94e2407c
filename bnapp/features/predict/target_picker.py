"""The choice of what to predict, which both tabs share."""

import streamlit as st

_LAST = "last-target"


def _key(names: list[str]) -> str:
    return f"target-{hash(tuple(names))}"


def show(names: list[str]) -> str:
    last = st.session_state.get(_LAST)
    place = names.index(last) if last in names else len(names) - 1
    target = st.selectbox("Predict", names, place, key=_key(names), width=260)
    st.session_state[_LAST] = target
    return target


def choose(target: str, names: list[str]) -> None:
    st.session_state[_LAST] = target
    st.session_state.pop(_key(names), None)
