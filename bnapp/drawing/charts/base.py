"""What all charts share. Plotly reads some HTML in labels, so users' text is escaped here."""

import textwrap
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from bnapp.drawing import presenting

BLUE = "#3b82f6"
AMBER = "#f59e0b"
GREY = "#94a3b8"
RED = "#ef4444"
SERIES = (BLUE, AMBER, "#10b981", "#ec4899", "#8b5cf6", "#64748b", RED, "#06b6d4")
LEGEND: dict[str, Any] = {
    "showlegend": True,
    "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
}


def plain(text: str) -> str:
    return escape(text, quote=False)


def labels(texts: Iterable[str]) -> list[str]:
    return list(map(plain, texts))


def show(figure: go.Figure, key: str, height: int, x: str = "", y: str = "", **layout: Any) -> None:
    figure.update_layout(height=height, margin={"l": 4, "r": 8, "t": 24, "b": 4}, showlegend=False)
    figure.update_layout(dragmode=False, **layout)
    figure.update_layout(xaxis_title=plain(x), yaxis_title=plain(y))
    size = round(13 * presenting.scale())
    figure.update_layout(font_size=size, legend_font_size=size)
    figure.update_xaxes(automargin=True, tickfont_size=size, title_font_size=size + 1)
    figure.update_yaxes(automargin=True, tickfont_size=size, title_font_size=size + 1)
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def rows_axis(names: Sequence[str], width: int = 60) -> dict[str, Any]:
    """One row per name from the top, even if two names read alike. Long names wrap."""
    half = width - 4
    cut = (name if len(name) < 2 * half else f"{name[:half]} … {name[-half:]}" for name in names)
    lines = (textwrap.wrap(name, width) for name in cut)
    return {
        "tickvals": list(range(len(names))),
        "ticktext": ["<br>".join(labels(each)) for each in lines],
        "range": [len(names) - 0.5, -0.5],
        "zeroline": False,
    }
