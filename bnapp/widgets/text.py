"""Showing users' text. Streamlit's own labels and alerts would read it as Markdown."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from bncore import BncoreError


def file_name(title: str, suffix: str) -> str:
    return (re.sub(r"[^\w-]+", "-", title).strip("-").lower()[:80] or "network") + suffix


def probability(event: str, conditions: Iterable[str] = ()) -> str:
    """Such as "P(Wet | Rain, Sprinkler)"."""
    given = ", ".join(conditions)
    return f"P({event} | {given})" if given else f"P({event})"


def say(text: str, level: Literal["info", "success", "warning", "error"] = "info") -> None:
    role = "alert" if level == "error" else "status"
    st.html(f'<div class="bn-notice {level}" role="{role}">{escape(text)}</div>')


def heading(text: str, detail: str = "") -> None:
    st.html(f'<h3 class="bn-heading">{escape(text)} <span>{escape(detail)}</span></h3>')


def small(text: str) -> None:
    st.html(f'<p class="bn-small">{escape(text)}</p>')


def lead(text: str) -> None:
    st.html(f'<p class="bn-lead">{escape(text)}</p>')


def points(sentences: Iterable[str]) -> None:
    items = "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)
    st.html(f'<ul class="bn-points">{items}</ul>')


def entry(title: str, detail: str) -> None:
    st.html(f'<p class="bn-entry"><b>{escape(title)}</b><span>{escape(detail)}</span></p>')


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal in place of the rest of the block."""
    try:
        yield
    except BncoreError as error:
        say(str(error), "error")
