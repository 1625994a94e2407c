"""Charts of beliefs, and of what moves them."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from bnapp.drawing import figures
from bnapp.drawing.charts.base import LEGEND, labels, plain, rows_axis, show
from bnapp.drawing.charts.colours import AMBER, BLUE, GREY, SERIES
from bncore import Beliefs
from bncore.data import percent
from bncore.inference import METHODS, JointTable, Race, Sensitivity

# A logarithmic axis has no place for an error of zero.
_LEAST_ERROR = 1e-5
_PERCENT = {"tickformat": "~%", "showgrid": True}


def race(result: Race, exact: Beliefs) -> None:
    figure = make_subplots(1, 2, shared_yaxes=True, horizontal_spacing=0.03)
    for method, laps in result.laps.items():
        colour = SERIES[list(METHODS).index(method) - 1]
        errors = [100 * max(lap.beliefs.distance(exact), _LEAST_ERROR) for lap in laps]
        counts = [lap.beliefs.approximation.samples for lap in laps if lap.beliefs.approximation]
        line = {"color": colour, "dash": "solid" if counts[0] else "dot"}
        shared = {
            "y": errors,
            "name": METHODS[method],
            "legendgroup": method,
            "line": line,
            "mode": "lines+markers",
        }
        if counts[0]:
            figure.add_scatter(x=counts, showlegend=False, row=1, col=1, **shared)
        milliseconds = [1000 * lap.seconds for lap in laps]
        by_time = sorted(zip(milliseconds, errors, strict=True))
        times, errors_by_time = zip(*by_time, strict=True)
        figure.add_scatter(x=times, row=1, col=2, **shared | {"y": errors_by_time})
    figure.update_xaxes(type="log", dtick="D2", tickformat=",~r", tickangle=0)
    figure.update_yaxes(type="log", dtick=1, tickformat="~r")
    titles = {"xaxis2_title": "Milliseconds"}
    show(figure, "race", 310, "Samples", "Largest error, in points", **titles, **LEGEND)


def shifts(names: Sequence[str], before: Sequence[float], after: float, title: str) -> None:
    """A bar from where the belief would be without each finding to where it is."""
    figure = go.Figure(
        go.Bar(
            y=list(range(len(names))),
            x=[after - start for start in before],
            base=list(before),
            orientation="h",
            marker_color=[AMBER if after > start else BLUE for start in before],
            hoverinfo="skip",
        )
    )
    figure.add_vline(after, line={"color": GREY, "width": 2})
    rows = rows_axis(names, 28)
    end, *starts = figures.percents([after, *before])
    pairs = zip(rows["ticktext"], starts, strict=True)
    rows["ticktext"] = [f"{name}<br><b>{start} → {end}</b>" for name, start in pairs]
    axis = _PERCENT | {"range": [0, min(1, 1.1 * max(after, *before) or 1)]}
    row_height = 42 if max(map(len, names)) <= 28 else 72
    show(figure, "shifts", 85 + row_height * len(names), title, xaxis=axis, yaxis=rows)


def ranking(values: Mapping[str, float], texts: Sequence[str], title: str, key: str) -> None:
    places = list(range(len(values)))
    bar = go.Bar(
        y=places, x=list(values.values()), text=labels(texts), orientation="h", hoverinfo="text"
    )
    bar.update(marker_color=BLUE, textangle=0, cliponaxis=False)
    bar.update(textposition=["auto" if value else "outside" for value in values.values()])
    show(
        go.Figure(bar),
        key,
        90 + 32 * len(values),
        title,
        yaxis=rows_axis(list(values)),
        xaxis_rangemode="tozero",
    )


def tornado(result: Sensitivity, title: str, factor: float) -> None:
    entries = result.entries
    values = [figures.probabilities([entry.value, *entry.values]) for entry in entries]
    answers = [figures.percents([result.answer, *entry.answers]) for entry in entries]
    figure = go.Figure()
    for side, (colour, way) in enumerate([(BLUE, "divided"), (AMBER, "multiplied")]):
        figure.add_bar(
            y=list(range(len(entries))),
            x=[entry.answers[side] - result.answer for entry in entries],
            base=result.answer,
            orientation="h",
            name=f"the entry's odds {way} by {factor:g}",
            marker_color=colour,
            text=[f"{now} → {moved[side]}" for now, *moved in values],
            hovertext=[
                f"At {value[side + 1]}, the answer is {answer[side + 1]}"
                for value, answer in zip(values, answers, strict=True)
            ],
            hoverinfo="text",
            textangle=0,
            cliponaxis=False,
        )
    figure.add_vline(result.answer, line={"color": GREY, "width": 2})
    ends = [answer for entry in entries for answer in entry.answers]
    margin = (max(ends) - min(ends)) / 8
    axis = _PERCENT | {"range": [min(ends) - margin, max(ends) + margin]}
    rows = rows_axis(list(map(str, entries)))
    show(
        figure,
        "tornado",
        100 + 34 * len(entries),
        title,
        barmode="overlay",
        xaxis=axis,
        yaxis=rows,
        **LEGEND,
    )


def stacked(rows: Mapping[str, Mapping[str, float]], title: str, key: str) -> None:
    """One distribution per row."""
    figure = go.Figure()
    for number, state in enumerate(next(iter(rows.values()))):
        shares = [row[state] for row in rows.values()]
        figure.add_bar(
            y=list(range(len(rows))),
            x=shares,
            orientation="h",
            name=plain(state),
            marker_color=SERIES[number % len(SERIES)],
            text=figures.percents(shares),
            textposition="inside",
            textangle=0,
            hoverinfo="text+name",
        )
    layout: dict[str, Any] = {
        "barmode": "stack",
        "xaxis": _PERCENT | {"range": [0, 1]},
        "yaxis": rows_axis(list(rows)),
    }
    show(figure, key, 105 + 36 * len(rows), title, **layout, **LEGEND)


def heat_map(table: JointTable) -> None:
    """The last node runs across; the others' states make the rows."""
    values = table.values.reshape(-1, len(table.states[-1]))
    rows = [", ".join(states) for states in itertools.product(*table.states[:-1])]
    heat = go.Heatmap(
        z=values,
        text=[list(map(percent, row)) for row in values.tolist()],
        texttemplate="%{text}",
        textfont={"size": 15},
        hoverinfo="text",
        colorscale=[[0, "#e8effc"], [1, "#1d4ed8"]],
        zmin=0,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    across = {
        "tickvals": list(range(values.shape[1])),
        "ticktext": rows_axis(table.states[-1], max(12, 70 // values.shape[1]))["ticktext"],
        "side": "top",
    }
    height = 90 + max(26, min(60, 300 // len(rows))) * len(rows)
    down = rows_axis(rows) | {"showgrid": False}
    show(
        go.Figure(heat),
        "joint",
        height,
        table.nodes[-1],
        ", ".join(table.nodes[:-1]),
        xaxis=across,
        yaxis=down,
    )
