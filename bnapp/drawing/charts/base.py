"""What all charts share. Plotly reads some HTML in labels, so users' text is escaped here."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from bnapp.drawing import presenting

LEGEND: dict[str, Any] = {
    "showlegend": True,
    "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
}
_LINE_HEIGHT = 1.3
_ROW_GAP = 8
_LINES_AROUND_ROWS = 4.5
_collected: ContextVar[list[go.Figure] | None] = ContextVar("collected", default=None)


def collect(draw: Callable[[], None]) -> list[go.Figure]:
    """The figures that `draw` would show. This needs no page."""
    figures: list[go.Figure] = []
    with _collected.set(figures):
        draw()
    return figures


def _scale() -> float:
    return presenting.scale() if _collected.get() is None else 1


def plain(text: str) -> str:
    return escape(text, quote=False)


def labels(texts: Iterable[str]) -> list[str]:
    return list(map(plain, texts))


def _make_room_for_rows(figure: go.Figure, size: int) -> None:
    """Rows grow with the type and the lines of their labels, and the title may run under those."""
    texts = figure.layout.yaxis.ticktext
    line = _LINE_HEIGHT * size
    lines = max(text.count("<br>") + 1 for text in texts)
    needed = round(len(texts) * (lines * line + _ROW_GAP) + _LINES_AROUND_ROWS * line)
    figure.update_layout(height=max(figure.layout.height, needed))
    if figure.layout.xaxis.side == "top" or not figure.layout.xaxis.title.text:
        return
    figure.add_annotation(
        text=figure.layout.xaxis.title.text,
        font_size=size,
        showarrow=False,
        xref="paper",
        x=1,
        xanchor="right",
        yref="paper",
        y=0,
        yanchor="top",
        yshift=-1.5 * line,
    )
    figure.update_layout(xaxis_title="", margin_b=3 * line)


def show(figure: go.Figure, key: str, height: int, x: str = "", y: str = "", **layout: Any) -> None:
    figure.update_layout(height=height, margin={"l": 4, "r": 8, "t": 24, "b": 4}, showlegend=False)
    figure.update_layout(dragmode=False, **layout)
    figure.update_layout(xaxis_title=plain(x), yaxis_title=plain(y))
    size = round(13 * _scale())
    if "ticktext" in layout.get("yaxis", ()):
        _make_room_for_rows(figure, size)
    figure.update_layout(font_size=size, legend_font_size=size)
    figure.update_xaxes(automargin=True, tickfont_size=size, title_font_size=size + 1)
    figure.update_yaxes(automargin=True, tickfont_size=size, title_font_size=size + 1)
    collected = _collected.get()
    if collected is None:
        st.plotly_chart(figure, key=key, config={"displayModeBar": False})
    else:
        collected.append(figure)


def rows_axis(names: Sequence[str], width: int = 60) -> dict[str, Any]:
    """One row per name from the top, even if two names read alike. Long names wrap."""
    half = width - 4
    width = round(width / _scale())
    cut = (name if len(name) < 2 * half else f"{name[:half]} … {name[-half:]}" for name in names)
    lines = (textwrap.wrap(name, width) for name in cut)
    return {
        "tickvals": list(range(len(names))),
        "ticktext": ["<br>".join(labels(each)) for each in lines],
        "range": [len(names) - 0.5, -0.5],
        "zeroline": False,
    }
