"""Charts of utilities."""

import numpy as np
import plotly.graph_objects as go

from bnapp.drawing import figures
from bnapp.drawing.charts.base import LEGEND, plain, show
from bnapp.drawing.charts.colours import AMBER, BLUE, GREY, SERIES
from bncore.data import percent
from bncore.decisions import Outcomes, Sweep

_MOST_BARS = 60
_MOST_LABELS = 14


def outcomes(found: Outcomes, mean: float) -> None:
    totals = found.totals
    chances = found.probabilities
    width = (np.ptp(totals) or 1) / _MOST_BARS
    if len(totals) > _MOST_BARS:
        chances, edges = np.histogram(totals, _MOST_BARS, weights=chances)
        totals = (edges[:-1] + edges[1:]) / 2
    texts = [
        f"{total}<br>{percent(p)}"
        for total, p in zip(figures.utilities(totals), chances, strict=True)
    ]
    bar = go.Bar(
        x=totals, y=chances, width=width, marker_color=BLUE, hovertext=texts, hoverinfo="text"
    )
    if len(totals) <= _MOST_LABELS:
        bar.update(text=texts, textposition="outside", constraintext="none", cliponaxis=False)
    figure = go.Figure(bar).add_vline(mean, line={"color": AMBER, "width": 2, "dash": "dot"})
    figure.add_annotation(
        x=mean, y=1, yref="paper", yanchor="bottom", text="expected", showarrow=False
    )
    across = {"range": [totals[0] - 5 * width, totals[-1] + 5 * width], "zeroline": False}
    show(
        figure,
        "outcomes",
        440,
        "Total utility",
        "Probability",
        xaxis=across,
        yaxis={"tickformat": ".0%", "range": [0, 1.2 * chances.max()]},
    )


def sweep(found: Sweep, title: str) -> None:
    figure = go.Figure()
    if (found.best > np.max([*found.options.values()], axis=0) + 1e-9 * np.abs(found.best)).any():
        figure.add_scatter(
            x=found.points,
            y=found.best,
            mode="lines",
            name="the best policy, which waits to see",
            line={"color": GREY, "width": 5},
        )
    for number, (option, line) in enumerate(found.options.items()):
        colour = SERIES[number % len(SERIES)]
        figure.add_scatter(
            x=found.points,
            y=line,
            mode="lines",
            name=plain(option),
            line={"color": colour, "width": 2.5},
        )
    places = [each.at for each in found.switches]
    texts = figures.probabilities([found.value, *places])[1:]
    marks = [
        (found.value, "now", "solid", 0),
        *((at, text, "dot", 0.94) for at, text in zip(places, texts, strict=True)),
    ]
    for at, label, dash, height in marks:
        figure.add_vline(at, line={"color": GREY, "dash": dash, "width": 1.5})
        figure.add_annotation(
            x=at,
            y=height,
            yref="paper",
            yanchor="bottom",
            xanchor="right" if 0.08 < at < found.value else "left",
            text=label,
            showarrow=False,
        )
    show(figure, "sweep", 400, title, "Expected utility", xaxis_range=[0, 1], **LEGEND)
