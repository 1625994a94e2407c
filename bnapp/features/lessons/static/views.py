"""What a step shows, as plain JSON for assets/web/lessons/static."""

import json
from dataclasses import replace
from typing import Any

import bncore
from bnapp.drawing.charts.base import collect
from bnapp.features.lessons import markup, probabilities, screen, staging
from bnapp.features.lessons.exhibits.base import Shown
from bncore import BncoreError, Network
from bncore.temporal import at_step

type View = dict[str, Any]

_NO_CLICKS = "Changing the findings here needs the app"


def _charts(shown: Shown) -> list[dict[str, Any]]:
    """With no template, since only the browser knows whether the page is light or dark."""
    figures = collect(shown.chart) if shown.chart else []
    return [json.loads(figure.update_layout(template=None).to_json()) for figure in figures]


def still(shown: Shown) -> View:
    """A view that takes no clicks."""
    return {
        "film": shown.film and screen.film(shown.film, acted=False).packed(),
        "above": screen.above(shown),
        "stacked": shown.stacked,
        "charts": _charts(shown),
        "table": shown.table and vars(shown.table),
    }


def _model(network: Network) -> dict[str, Any]:
    """For the interpreter. Of a network over time, a lesson's canvas shows the first step."""
    names = {name: name for name in network.nodes}
    drawn = network
    if network.is_temporal and not network.is_diagram:
        names = {at_step(network.node(name), 0): name for name in network.nodes}
        drawn = bncore.unroll(network, 1)
    copy = bncore.portable(drawn)
    if copy.notes:
        raise BncoreError("An approximation would disagree with the lesson's text.")
    nodes = [network.node(names[name]) for name in copy.network.nodes]
    boxes = [{"name": node.name, "states": node.states, "role": node.role} for node in nodes]
    return {"nodes": boxes, "program": copy.program}


def _moving_number(name: str, shown: Shown) -> dict[str, Any] | None:
    """How the page gets a number anew after a click. None if no click changes it."""
    network = shown.document.network
    if name.startswith("P("):
        event, given = probabilities.parse(name, network)
        if given is not None:
            return None
        asked = network if probabilities.is_solvable(network) else network.without_decisions()
        return {"kind": "event", "event": [*event.items()], **_model(asked)}
    if name not in shown.moving_facts:
        return None
    for decision in network.decisions:
        for option in network.states(decision):
            if name == f"{decision} = {option}":
                return {"kind": "option", "decision": decision, "option": option}
    return {"kind": name}


def _line_with_gaps(template: str, shown: Shown, before: Shown) -> dict[str, Any]:
    """The live line, with a mark in place of each number that follows the findings."""
    gaps: list[dict[str, Any]] = []

    def value(words: str) -> str:
        number = None if words.startswith("was ") else _moving_number(words.strip(), shown)
        if number is None:
            return staging.value_of(words, shown, before)
        gaps.append(number)
        return f"\ue000{len(gaps) - 1}\ue001"

    return {"text": markup.rich(template, value), "gaps": gaps}


def _canvas(template: str, shown: Shown, before: Shown) -> dict[str, Any] | None:
    """What the page needs to answer a click. None if that takes more than the interpreter."""
    if shown.baseline is None or not shown.film or shown.film.approximate:
        return None
    try:
        model = _model(shown.document.network)
        line = _line_with_gaps(template, shown, before)
    except BncoreError:
        return None
    return model | {
        "line": line,
        "baseline": [
            (name, bars.tolist()) for name, bars in shown.baseline.items() if bars is not None
        ],
        "movingFigures": shown.moving_figures,
    }


def played(template: str, shown: Shown, before: Shown) -> View:
    """A view after the action. `template` is that of the step's live line."""
    view = still(shown) | {"live": staging.filled(template, shown, before)}
    if not shown.film or shown.film.click != "state":
        return view
    if canvas := _canvas(template, shown, before):
        return view | {"film": screen.film(shown.film, acted=True).packed(), "canvas": canvas}
    return view | {"film": replace(shown.film, click="", hint=_NO_CLICKS).packed()}
