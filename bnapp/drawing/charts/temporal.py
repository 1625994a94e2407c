"""Charts of beliefs over time."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from bnapp.drawing.charts.base import LEGEND, labels, plain, show
from bnapp.drawing.charts.colours import AMBER, BLUE, GREY, RED, SERIES
from bncore.model import Array, Calendar
from bncore.temporal import Particles, Timeline

_MOST_MARKERS = 60
_MOST_TICKS = 13
_MOST_DATES = 4


def _steps_axis(steps: range, calendar: Calendar | None) -> dict[str, Any]:
    """Step 0 is drawn at 1. With a calendar, ticks and tooltips give its time instead."""
    axis = {"range": [steps.start + 0.5, steps.stop + 0.5], "zeroline": False}
    if not calendar:
        return axis | {"dtick": 1 if len(steps) <= _MOST_TICKS else None}
    # Plotly looks an alias up by the number as it prints it, so that is kept plain.
    return axis | {
        "tick0": steps.start + 1,
        "dtick": math.ceil(len(steps) / _MOST_DATES),
        "tickformat": "d",
        "hoverformat": "d",
        "labelalias": {str(step + 1): calendar.label(step) for step in steps},
    }


def _band(figure: go.Figure, moments: Array, colour: str) -> None:
    steps = np.arange(1, len(moments) + 1)
    mean, sd = moments.T
    outline = {"x": [*steps, *steps[::-1]], "y": [*(mean + 2 * sd), *(mean - 2 * sd)[::-1]]}
    figure.add_scatter(
        **outline,
        fill="toself",
        fillcolor=colour,
        opacity=0.16,
        mode="none",
        showlegend=False,
        hoverinfo="skip",
    )


def beliefs(
    name: str,
    timelines: Mapping[str, Timeline],
    length: int,
    height: int,
    calendar: Calendar | None = None,
) -> None:
    """The last of the timelines is drawn solid. Steps past `length` are the forecast."""
    *_, main = timelines.values()
    figure = go.Figure()
    states = main.network.states(name)
    steps = np.arange(1, len(main) + 1)
    mode = "lines+markers" if len(main) <= _MOST_MARKERS else "lines"
    # One line tells all about two states, and one gives a continuous node's mean.
    several = len(states) > 2
    drawn = states if several else [""]
    for kind, timeline in timelines.items():
        values = timeline.array(name)
        dash = "solid" if timeline is main else "dot"
        if not states:
            _band(figure, values, BLUE if timeline is main else AMBER)
        for number, state in enumerate(drawn):
            colour = SERIES[number % len(SERIES)] if several or timeline is main else AMBER
            label = plain(state) if several else kind
            listed = timeline is main or not several
            figure.add_scatter(
                x=steps,
                y=values[:, number],
                mode=mode if timeline is main else "lines",
                name=label,
                showlegend=listed,
                line={"color": colour, "dash": dash},
            )
    if len(main) > length:
        figure.add_vrect(length + 0.5, len(main) + 0.5, fillcolor=GREY, opacity=0.15, line_width=0)
        figure.add_annotation(
            x=len(main) + 0.5,
            y=1,
            yref="paper",
            text="forecast",
            showarrow=False,
            xanchor="right",
            yanchor="bottom",
        )
    if len(states) == 2:
        title = f"P({name} = {states[0]})"
    elif states:
        title = name
    else:
        title = f"{name}, ± 2 sd"
    axis = {"range": [-0.03, 1.03], "tickformat": ".0%"} if states else {}
    show(
        figure,
        f"over-time-{name}",
        height,
        "" if calendar else "Step",
        title,
        xaxis=_steps_axis(range(len(main)), calendar),
        yaxis=axis,
        **LEGEND,
    )


def particles(
    name: str,
    found: Particles,
    exact: Timeline | None,
    window: range,
    calendar: Calendar | None = None,
) -> None:
    """A dot's area is its weight. Where they were resampled, its colour says what became of it."""
    figure = go.Figure()
    states = found.network.states(name)
    random = np.random.default_rng(0)
    node = found.network.nodes.index(name)
    clouds = [found.clouds[step] for step in window]
    count = len(clouds[0].weights)
    across = np.repeat(window, count) + 1 + random.uniform(-0.3, 0.3, count * len(window))
    up = np.concatenate([cloud.values[node] for cloud in clouds])
    if states:
        up = up + random.uniform(-0.3, 0.3, len(across))
    sizes = np.concatenate(
        [3 + 7 * np.sqrt(cloud.weights / (cloud.weights.max() or 1)) for cloud in clouds]
    )
    copies = np.concatenate(
        [np.ones(count) if cloud.copies is None else cloud.copies for cloud in clouds]
    )
    for fate, colour, own in (
        ("dropped", GREY, copies == 0),
        ("kept", BLUE, copies == 1),
        ("copied", AMBER, copies > 1),
    ):
        marker = {"color": colour, "size": sizes[own], "opacity": 0.6, "line_width": 0}
        figure.add_scatter(
            x=across[own], y=up[own], mode="markers", marker=marker, name=fate, hoverinfo="skip"
        )
    if exact and not states:
        figure.add_scatter(
            x=np.add(window, 1),
            y=exact.array(name)[window, 0],
            mode="lines",
            line={"color": RED},
            name="exact mean",
        )
    axis: dict[str, Any] = {}
    if states:
        axis = {
            "tickvals": list(range(len(states))),
            "ticktext": labels(states),
            "range": [len(states) - 0.5, -0.5],
            "zeroline": False,
        }
    show(
        figure,
        "particles",
        290,
        "",
        name,
        yaxis=axis,
        xaxis=_steps_axis(window, calendar) | ({} if calendar else {"dtick": 1}),
        **LEGEND,
    )


def effective_size(found: Particles, count: int, calendar: Calendar | None) -> None:
    steps = np.arange(1, len(found) + 1)
    figure = go.Figure(
        go.Scatter(
            x=steps,
            y=found.effective,
            mode="lines",
            line={"color": BLUE},
            showlegend=False,
            name="",
        )
    )
    low = found.resampled
    figure.add_scatter(
        x=steps[low],
        y=found.effective[low],
        mode="markers",
        marker={"color": AMBER, "size": 9},
        name="resampled",
    )
    figure.add_hline(count / 2, line={"color": GREY, "dash": "dot"})
    show(
        figure,
        "effective",
        210,
        "" if calendar else "Step",
        "Effective particles",
        xaxis=_steps_axis(range(len(found)), calendar),
        yaxis_range=[0, 1.05 * count],
        **LEGEND,
    )
