"""What the canvas is given to draw. pyvis builds the graph; assets/web paints and animates it."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from pyvis.network import Network as VisNetwork

from bnapp import components, layout, session
from bnapp.workspace import Notice, Workspace
from bncore import Network, intervention_caveat
from bncore.errors import counted, quoted
from bncore.model.network import Position
from bncore.watch import Arc

ArcStyle = dict[str, Any]
"""Any of `tone` (added, removed, changed or faint), `dashed`, `weight` and `note`."""
Sketch = dict[str, Position]
"""Where each name goes in a picture."""

_OPTIONS = {
    "physics": False,
    "layout": {"improvedLayout": False},
    # Pointer gestures are ours, so that no quick click is taken for part of another gesture.
    "interaction": {"dragNodes": False, "dragView": False, "selectable": False},
    "edges": {"smooth": False, "arrowStrikethrough": False, "chosen": False},
}
_METRICS = {
    "header": layout.HEADER_HEIGHT,
    "row": layout.ROW_HEIGHT,
    "compactHeight": layout.COMPACT_HEIGHT,
}


def _graph(
    boxes: Iterable[dict[str, Any]], arcs: Mapping[Arc, ArcStyle], squeeze: float
) -> dict[str, Any]:
    graph = VisNetwork(directed=True)
    graph.options = _OPTIONS
    for box in boxes:
        # The prefix keeps names such as "constructor" clear of vis-network's plain objects.
        graph.add_node(f"n:{box['name']}", shape="custom", box=box)
    for (parent, child), style in arcs.items():
        arc = {"parent": parent, "child": child, **style}
        graph.add_edge(f"n:{parent}", f"n:{child}", id=json.dumps([parent, child]), arc=arc)
    nodes, edges, *_, options = graph.get_network_data()
    metrics = _METRICS | {"squeeze": squeeze}
    return {"nodes": nodes, "edges": edges, "options": json.loads(options), "metrics": metrics}


def _box(
    name: str, position: Position | None, size: tuple[float, float], **more: Any
) -> dict[str, Any]:
    return dict(zip("xywh", (*(position or (0, 0)), *size), strict=True), name=name, **more)


def arc_styles(network: Network) -> dict[Arc, ArcStyle]:
    unconfirmed = set(network.unconfirmed_arcs)
    return {arc: {"dashed": arc in unconfirmed} for arc in network.arcs}


def _network_graph(network: Network) -> dict[str, Any]:
    boxes = (
        _box(n.name, n.position, layout.box_size(n), states=n.states, description=n.description)
        for n in map(network.node, network.nodes)
    )
    return _graph(boxes, arc_styles(network), layout.COMPACT_SQUEEZE)


def sketch(names: Sequence[str], arcs: Sequence[Arc]) -> Sketch:
    return layout.layered({name: layout.label_size(name) for name in names}, arcs)


def picture(key: str, places: Sketch, arcs: Mapping[Arc, ArcStyle], height: int) -> None:
    """A graph to look at: names and arcs, with pan and zoom."""

    def build() -> dict[str, Any]:
        return _graph((_box(n, at, layout.label_size(n)) for n, at in places.items()), arcs, 1)

    graph = components.parcel(f"picture-{key}", (places, arcs), build)
    view = str(hash(tuple(places.items())))
    components.mount("picture", f"picture-{key}", {"graph": graph, "view": view, "height": height})


def live(work: Workspace) -> None:
    """The editable canvas, with beliefs."""
    document, outcome, network = work.document, work.outcome, work.network
    beliefs = outcome.beliefs
    errors = beliefs.approximation and beliefs.approximation.standard_errors
    findings = [
        {"node": node, "kind": _kind(work, node), "weights": list(document.weights(node).values())}
        for node in (*document.evidence, *document.do)
    ]
    data = {
        "ready": session.link().restored,
        "view": document.id,
        "compact": len(network.nodes) > layout.COMPACT_FROM,
        "graph": components.parcel("graph", network, lambda: _network_graph(network)),
        "beliefs": [beliefs.array(node).tolist() for node in network.nodes],
        "errors": errors and [list(error.values()) for error in errors.values()],
        "findings": findings,
        "stale": bool(outcome.problem),
        "clash": outcome.clash,
        "unfinished": list(document.drafts),
        "selected": work.selected,
        "canUndo": bool(work.past),
        "canRedo": bool(work.future),
        "hint": document.hint,
        "evidence": _evidence_line(work),
        "notices": [asdict(notice) | {"closes": notice is work.notice} for notice in notices(work)],
    }
    components.mount("canvas", "canvas", data)


def _kind(work: Workspace, node: str) -> str:
    if node in work.document.do:
        return "do"
    return "observed" if isinstance(work.document.evidence[node], str) else "weighted"


def notices(work: Workspace) -> list[Notice]:
    """All that must be said about the beliefs on screen."""
    outcome, drafts = work.outcome, work.document.drafts
    found = [work.notice] if work.notice else []
    if outcome.problem:
        found.append(Notice(f"{outcome.problem} The last good beliefs are shown.", "error"))
    if not outcome.beliefs.exact:
        text = f"This is too dense for exact inference. {outcome.beliefs.approximation}"
        found.append(Notice(text, "warning"))
    if work.document.do and (caveat := intervention_caveat(work.network, work.document.do)):
        found.append(Notice(f"{caveat} Click a dashed arc to confirm or reverse it.", "warning"))
    if drafts:
        rows = counted(sum(map(len, drafts.values())), "unfinished row")
        text = (
            f"Not in use: {rows} of {quoted(drafts)}. Beliefs use the last numbers that summed to "
            "1."
        )
        found.append(Notice(text, "warning"))
    return found


def _evidence_line(work: Workspace) -> str:
    if work.outcome.problem:
        return "P(evidence) = 0" if work.outcome.clash else ""
    if not work.document.evidence:
        return ""
    beliefs = work.outcome.beliefs
    given = " | do" if work.document.do else ""
    return f"P(evidence{given}) {'=' if beliefs.exact else '≈'} {from_log(beliefs.log_evidence)}"


def from_log(logarithm: float) -> str:
    """A number to four digits, from its logarithm: it may be far too small for a float."""
    if abs(logarithm) < 700:
        return f"{math.exp(logarithm):.4g}".replace("e-0", "e-")
    exponent = math.floor(logarithm / math.log(10))
    return f"{10 ** (logarithm / math.log(10) - exponent):.4g}e{exponent}"
