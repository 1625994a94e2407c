"""A still picture of a network as SVG, in colours that suit a light page and a dark one."""

import base64
from html import escape

import numpy as np

from bnapp.drawing import layout
from bncore import Network, Node
from bncore.model import Array

_FILLS = {"chance": "#bcd5fd", "decision": "#9fe0b5", "utility": "#f9b4d0"}
_ARC = "#8493a8"
_LAGGED_ARC = "#a855f7"
_FEW_NODES = 12


def _arrowhead(colour: str) -> str:
    return (
        f'<marker id="head{colour[1:]}" markerWidth="5" markerHeight="4" refX="4" refY="2" '
        f'orient="auto"><path d="M0 0L5 2L0 4z" fill="{colour}"/></marker>'
    )


def _arrow(path: str, colour: str) -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}" marker-end="url(#head{colour[1:]})"/>'


def _between(tail: Array, head: Array, tail_size: Array, head_size: Array) -> str:
    """A straight path from the edge of one box to the edge of another."""
    way = head - tail
    x1, y1 = tail + way / np.abs(2 * way / tail_size).max()
    x2, y2 = head - way / np.abs(2 * way / (head_size + 3)).max()
    return f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"


def _loop(centre: Array, size: Array) -> str:
    height = size[1]
    x, y = centre + size * [0.5, -0.3]
    reach = 1.4 * height
    return f"M{x:.1f} {y:.1f}c{reach} {-height} {reach} {1.6 * height} 1 {0.6 * height}"


def _box(node: Node, centre: Array, size: Array) -> str:
    left, top = centre - size / 2
    width, height = size
    fill = _FILLS[node.role]
    if node.role == "utility":
        tip = height / 2
        side = width - 2 * tip
        outline = f"l{tip} {-tip}h{side}l{tip} {tip} {-tip} {tip}h{-side}z"
        return f'<path d="M{left:.1f} {top + tip:.1f}{outline}" fill="{fill}"/>'
    corner = 0 if node.role == "decision" else height / 2.5
    return (
        f'<rect x="{left:.1f}" y="{top:.1f}" width="{width}" height="{height}" rx="{corner}" '
        f'fill="{fill}"/>'
    )


def _name(node: Node, centre: Array) -> str:
    x, y = centre
    return f'<text x="{x:.1f}" y="{y + 5:.1f}" fill="#16202e">{escape(node.name)}</text>'


def _centres(nodes: list[Node], room: Array) -> Array:
    """The nodes' own places, fitted to the room and measured from its middle."""
    places = np.array([node.position for node in nodes], float)
    middle = (places.max(axis=0) + places.min(axis=0)) / 2
    centres: Array = (places - middle) * room / np.maximum(np.ptp(places, axis=0), 1)
    return centres


def address(network: Network, width: int, height: int, named: bool = False) -> str:
    """The picture as a `data:` address. Only a large one has room for its nodes to be `named`."""
    network = layout.placed(network)
    nodes = [network.node(name) for name in network.nodes]
    is_crowded = len(nodes) > _FEW_NODES
    plain_size = (8, 4) if is_crowded else (20, 8)
    sizes = np.array([layout.label_size(node.name) if named else plain_size for node in nodes])
    # A loop stands out to the right of its box.
    margins = (72, 14) if named else (28, 4)
    centres = _centres(nodes, np.array([width, height]) - sizes.max(axis=0) - margins)
    index = {name: number for number, name in enumerate(network.nodes)}
    parts = []
    for arcs, colour in (network.arcs, _ARC), (network.lagged_arcs, _LAGGED_ARC):
        parts.append(_arrowhead(colour))
        for parent, child in arcs:
            tail = index[parent]
            head = index[child]
            if tail == head:
                path = _loop(centres[tail], sizes[tail])
            else:
                path = _between(centres[tail], centres[head], sizes[tail], sizes[head])
            parts.append(_arrow(path, colour))
    parts += map(_box, nodes, centres, sizes, strict=True)
    if named:
        parts += map(_name, nodes, centres, strict=True)
    stroke = 2 if named else 0.6 if is_crowded else 1.2
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{-width / 2} {-height / 2} {width} {height}" stroke-width="{stroke}" '
        f'font-family="sans-serif" font-size="15" text-anchor="middle">{"".join(parts)}</svg>'
    )
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
