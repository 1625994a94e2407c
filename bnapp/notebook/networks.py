"""A network in a notebook: live where it can be, and otherwise still, with the reason."""

from html import escape

import bncore
from bnapp.drawing import layout
from bnapp.drawing.markup import html_tag
from bnapp.drawing.still import still_svg
from bnapp.export.model import prepared
from bnapp.export.page import page_of
from bnapp.notebook.output import View, frame, image
from bncore import BncoreError, LimitError, Network
from bncore.errors import counted

MOST_LIVE_NODES = 500
"""Larger ones would add megabytes to the notebook's file for each cell."""
_MOST_BINNED = 40
"""Of continuous nodes. Each takes up to a tenth of a second to bin."""
_STEPS = 5
MOST_DRAWN_NODES = 1200
MOST_DRAWN_ARCS = 2500
_LEAST_HEIGHT = 300
_MOST_HEIGHT = 620
_AROUND_GRAPH = 150
_TOO_LARGE = "This is a still picture, since the network is too large to be live."


def size(net: Network) -> str:
    counts = f"{counted(len(net.nodes), 'node')}, {counted(len(net.arcs), 'arc')}"
    return f"{net.name}: {counts}" if net.name else counts


def can_draw(nodes: int, arcs: int) -> bool:
    """Beyond this, the layout takes seconds and no name could be read."""
    return 0 < nodes <= MOST_DRAWN_NODES and arcs <= MOST_DRAWN_ARCS


def pictured(svg: str, label: str, *parts: str) -> View:
    return View([image(svg, escape(label)), *parts], svg)


def framed_page(net: Network) -> str:
    steps = _STEPS if net.is_temporal else None
    return page_of(net, prepared(net, steps=steps), framed=True)


def _with_beliefs(net: Network) -> str:
    if not net.is_diagram:
        return still_svg(net, bncore.infer(net))
    solution = bncore.decide(net)
    return still_svg(net, solution.beliefs, solution=solution)


def _height(net: Network) -> int:
    """Enough for the graph at its own size. One over time is unrolled, to a shape of its own."""
    if net.is_temporal:
        return _MOST_HEIGHT
    return round(min(max(layout.extent(net)[1] + _AROUND_GRAPH, _LEAST_HEIGHT), _MOST_HEIGHT))


def _still(net: Network, why: str) -> View:
    """Beliefs are sampled, which is quick however dense the network is."""
    beliefs = None
    if len(net.nodes) <= layout.COMPACT_FROM and not net.is_diagram:
        beliefs = bncore.approximate(net, method="forward")
        why += " Its beliefs are sampled (≈)."
    return pictured(still_svg(net, beliefs), size(net), html_tag("p", f"{size(net)}. {why}"))


def network(net: Network) -> View:
    if not can_draw(len(net.nodes), len(net.arcs)):
        why = " That is too large to draw." if net.nodes else ""
        return View([html_tag("p", f"{size(net)}.{why}")])
    net = layout.placed(net)
    copies = _STEPS if net.is_temporal else 1
    if (
        copies * len(net.nodes) > MOST_LIVE_NODES
        or copies * len(net.continuous_nodes) > _MOST_BINNED
    ):
        return _still(net, _TOO_LARGE)
    try:
        page = framed_page(net)
    except LimitError:
        return _still(net, _TOO_LARGE)
    except BncoreError as error:
        return _still(net, f"This is a still picture. {error}")
    still = pictured(_with_beliefs(net), size(net))
    return still._replace(parts=[frame(page, size(net), _height(net)), *still.parts])
