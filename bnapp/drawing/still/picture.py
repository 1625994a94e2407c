"""A network with its beliefs and findings, put together from boxes and arcs."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bnapp.drawing import densities, graphs, layout, utilities
from bnapp.drawing.still import arcs, boxes
from bnapp.drawing.still.shapes import TYPE_SIZE, colour, dark_rules, element, number
from bncore import Beliefs, Density, Network
from bncore.decisions import Solution
from bncore.errors import counted
from bncore.inference import describe, encode_findings
from bncore.watch import Arc

type Findings = Mapping[str, Any]
type Styled = list[tuple[graphs.ArcStyle, list[arcs.Route]]]

_MARGIN = 18
_PAGE_WIDTH = 1000
"""About what a notebook or a report has room for. A wider picture is shrunk."""
_DRAWN_STYLES = ("tone", "dashed", "dotted", "weight", "background", "undirected", "lagged")


def _findings(net: Network, evidence: Findings, do: Findings) -> dict[str, boxes.Finding]:
    index = {name: place for place, name in enumerate(net.nodes)}
    encoded = encode_findings(net, index, evidence, do)
    found = {}
    for name in (*evidence, *do):
        node = net.node(name)
        place = index[node.name]
        text = describe(node, place, encoded)
        if place in encoded.likelihoods:
            found[node.name] = boxes.Finding("weighted", encoded.likelihoods[place].tolist(), text)
        else:
            weights = [float(state == encoded.states[place]) for state in range(len(node.states))]
            kind = "do" if place in encoded.forced else "observed"
            found[node.name] = boxes.Finding(kind, weights, text)
    return found


def _boxes(
    net: Network,
    beliefs: Beliefs | None,
    findings: Mapping[str, boxes.Finding],
    solution: Solution | None,
    compact: bool,
) -> Iterator[boxes.Box]:
    solved = utilities.drawn(solution) if solution else {}
    for node in map(net.node, net.nodes):
        width, height = layout.box_size(node)
        finding = findings.get(node.name)
        belief = beliefs[node.name] if beliefs and node.role != "utility" else None
        is_certain = finding is not None and finding.kind != "weighted"
        density = None
        if isinstance(belief, Density) and not compact:
            density = densities.drawn(belief, densities.span(belief))
        yield boxes.Box(
            node,
            width,
            layout.COMPACT_HEIGHT if compact else height,
            compact,
            target=node.name == net.target,
            finding=finding,
            about="≈" if beliefs and not beliefs.exact and not is_certain else "",
            shares=list(belief.values()) if belief and node.states else (),
            density=density,
            utility=solved.get(node.name),
        )


def _routes(net: Network, router: arcs.Router, styles: Mapping[Arc, graphs.ArcStyle]) -> Styled:
    """Grouped by style, since arcs that look alike share an element."""
    index = {name: place for place, name in enumerate(net.nodes)}
    groups: dict[tuple[tuple[str, Any], ...], list[arcs.Route]] = {}
    lagged = ((arc, {"lagged": True}) for arc in net.lagged_arcs)
    for (parent, child), style in (*styles.items(), *lagged):
        if parent == child:
            parents = [index[name] for name in net.parents(child)]
            route = router.loop(index[child], parents, style)
        else:
            route = router.between(index[parent], index[child], style)
        look = tuple((key, style[key]) for key in _DRAWN_STYLES if style.get(key))
        groups.setdefault(look, []).append(route)
    return [(dict(look), routes) for look, routes in groups.items()]


def _bounds(points: arcs.Points, margin: float) -> tuple[float, float, float, float]:
    """Left, top, width and height."""
    if not points.size:
        return 0, 0, 1, 1
    left = points.real.min() - margin
    top = points.imag.min() - margin
    return left, top, np.ptp(points.real) + 2 * margin, np.ptp(points.imag) + 2 * margin


def _moved(parts: Iterator[str], corner: complex) -> str:
    inside = "".join(parts)
    place = f"translate({corner.real:.0f} {corner.imag:.0f})"
    return element("g", inside, transform=place) if inside else ""


def still_svg(
    net: Network,
    beliefs: Beliefs | None = None,
    evidence: Findings | None = None,
    do: Findings | None = None,
    *,
    solution: Solution | None = None,
    compact: bool | None = None,
    styles: Mapping[Arc, graphs.ArcStyle] | None = None,
) -> str:
    """An <svg> that serves inside a page and as a file, with no script and no outside reference.

    A diagram's `solution` gives the numbers in its decision and utility nodes. The `compact` form
    has one line per node; it is the default for a large network, and where there are no beliefs.
    """
    net = layout.placed(net)
    if compact is None:
        compact = beliefs is None or len(net.nodes) > layout.COMPACT_FROM
    findings = _findings(net, evidence or {}, do or {})
    shown = list(_boxes(net, beliefs, findings, solution, compact))
    centres = np.array([complex(*box.node.position or (0, 0)) for box in shown], complex)
    if compact:
        centres.imag *= layout.COMPACT_SQUEEZE
    sizes = np.array([complex(box.width, box.height) for box in shown], complex)
    corners = centres - sizes / 2

    styles = graphs.strength_styles(net) if styles is None else styles
    # An intervention cuts the arcs into its node.
    forced = {name for name, finding in findings.items() if finding.kind == "do"}
    cut = {arc: {"tone": "faint"} for arc in styles if arc[1] in forced}
    router = arcs.Router(centres, sizes, avoiding=len(styles) <= arcs.MOST_TO_BEND)
    styled = _routes(net, router, {**styles, **cut})

    middles = [route.middle for _, routes in styled for route in routes]
    extremes = np.concatenate([corners, corners + sizes, middles])
    enlargement = max(1, 0.85 * _bounds(extremes, 0)[2] / _PAGE_WIDTH)
    for box, centre in zip(shown, centres, strict=True):
        if compact and box.finding:
            reach = boxes.pill_width(box.finding.text, TYPE_SIZE * enlargement) / 2
            below = centre + 1j * (box.height / 2 + TYPE_SIZE * enlargement * 1.5)
            extremes = np.append(extremes, [below - reach, below + reach])
    left, top, width, height = _bounds(extremes, _MARGIN)

    parts = [arcs.drawn(routes, style) for style, routes in styled]
    parts += (_moved(boxes.drawn(box), at) for box, at in zip(shown, corners, strict=True))
    for style, routes in styled:
        if style.get("lagged"):
            parts += map(arcs.lag_label, routes)
    for box, corner in zip(shown, corners, strict=True):
        parts.append(_moved(boxes.tags(box, enlargement), corner))
    drawing = element("g", "".join(parts), fill=colour("text"))
    size = f"{counted(len(net.nodes), 'node')} and {counted(len(styles), 'arc')}"
    attributes: dict[str, float | str] = {
        "xmlns": "http://www.w3.org/2000/svg",
        "class": "bn-still",
        "role": "img",
        "aria-label": f"{net.name or 'A network'}, with {size}",
        "width": round(width),
        "height": round(height),
        "viewBox": " ".join(map(number, (left, top, width, height))),
        "style": "max-width:100%;height:auto",
        "font-family": "Helvetica,Arial,sans-serif",
        "font-size": TYPE_SIZE,
    }
    return element("svg", dark_rules(drawing) + drawing, **attributes)
