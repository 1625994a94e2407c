"""What assets/web/player plays. A still picture is a film of one frame."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bnapp.drawing import graphs, layout
from bnapp.drawing.figures import from_log
from bnapp.state.document import Document
from bncore import Beliefs
from bncore.data import percent
from bncore.inference import JointTable
from bncore.model import Array
from bncore.watch import Arc

Cell = str | tuple[str, float]
"""Text, or a number in words with the length of the bar behind it."""
Look = dict[str, Any]
"""Any of `tone` (a colour of theme.js), `selected`, `faded`, `tag` and `picked` (a state)."""

OBSERVE_HINT = "Click a state to observe it"
_MOST_ROWS = 32


@dataclass(frozen=True)
class Panel:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    current: int | None = None


def token(
    arc: Arc, forwards: bool, tone: str, label: str = "", values: Iterable[float] = ()
) -> dict[str, Any]:
    """Something that travels along an arc, or against it. With no label, it is a ball."""
    edge = graphs.edge_id(arc)
    return {
        "edge": edge,
        "forwards": forwards,
        "tone": tone,
        "label": label,
        "values": list(values),
    }


@dataclass(frozen=True)
class Frame:
    caption: str = ""
    chapter: str = ""
    graph: int = 0
    bars: Mapping[str, Array | None] = field(default_factory=dict)
    """Only those that differ from the frame before."""
    nodes: Mapping[str, Look] = field(default_factory=dict)
    arcs: Mapping[Arc, graphs.ArcStyle] = field(default_factory=dict)
    tokens: Sequence[dict[str, Any]] = ()
    panels: Sequence[Panel] = ()
    legend: Sequence[tuple[str, str]] | None = None
    """In place of the film's."""
    action: tuple[str, str, dict[str, Any]] | None = None
    """A button under the caption: its label, and the operation with its arguments."""

    def packed(self, arcs: list[tuple[str, int]]) -> dict[str, Any]:
        """`arcs` gives each highlighted edge's place among the film's highlights."""
        return vars(self) | {
            "bars": _pairs(self.bars),
            "nodes": list(self.nodes.items()),
            "arcs": arcs,
            "panels": list(map(vars, self.panels)),
        }


@dataclass(frozen=True, eq=False)
class Film:
    graphs: Sequence[graphs.Graph]
    frames: Sequence[Frame]
    findings: Sequence[dict[str, object]] = ()
    marks: Mapping[str, Array] = field(default_factory=dict)
    """Where to put a pointer under each bar."""
    approximate: bool = False
    legend: Sequence[tuple[str, str]] = ()
    hint: str = ""
    click: str = ""
    """"state", "lesson" or "maker" to observe what is clicked; else the role to pick it for."""
    restarts: bool = False
    """Whether the film that follows a click plays by itself."""

    def packed(self) -> dict[str, Any]:
        # Many arcs in many frames look alike, so each highlight is worked out and sent once.
        highlights: list[graphs.EdgeOptions] = []
        places: dict[tuple[object, ...], int] = {}
        frames = []
        for frame in self.frames:
            graph = self.graphs[frame.graph]
            arcs = []
            for arc, style in frame.arcs.items():
                key = (*graph.styles.get(arc, {}).items(), None, *style.items())
                if key not in places:
                    places[key] = len(highlights)
                    highlights.append(graph.highlight(arc, style))
                arcs.append((graphs.edge_id(arc), places[key]))
            frames.append(frame.packed(arcs))
        return vars(self) | {
            "graphs": [graph.packed() for graph in self.graphs],
            "frames": frames,
            "highlights": highlights,
            "marks": _pairs(self.marks),
            "compact": len(self.graphs[0].nodes) > layout.COMPACT_FROM,
        }


def _pairs(bars: Mapping[str, Array | None]) -> list[tuple[str, list[float] | None]]:
    return [(name, None if row is None else row.tolist()) for name, row in bars.items()]


def on_network(
    document: Document, frames: Sequence[Frame], stretch: float = 1, **more: Any
) -> Film:
    """A film on the network's own boxes, in which a click observes."""
    graph = graphs.with_bars(layout.stretched(document.network, stretch))
    more = {"click": "state", "hint": OBSERVE_HINT} | more
    return Film([graph], frames, document.shown_findings(), **more)


def bars_of(beliefs: Beliefs) -> dict[str, Array]:
    return {name: beliefs.array(name) for name in beliefs}


def chance(probability: float) -> Cell:
    return percent(probability), probability


def cut_short(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]], total: int
) -> Panel:
    note = f"and {total - _MOST_ROWS:,} more rows" if total > _MOST_ROWS else ""
    return Panel(title, columns, list(itertools.islice(rows, _MOST_ROWS)), note)


def table_panel(title: str, table: JointTable) -> Panel:
    top = float(table.logs.max())
    rows: Iterable[list[Cell]] = (
        [*states, (from_log(log), math.exp(log - top) if top > -math.inf else 0)]
        for states, log in zip(itertools.product(*table.states), table.logs.flat, strict=True)
    )
    return cut_short(title, [*table.nodes, ""], rows, table.logs.size)


def error_panel(beliefs: Beliefs, exact: Beliefs, title: str) -> Panel:
    """For each node, the state that is furthest off; the worst first."""
    certain = {n for n in beliefs if exact.array(n).max() == beliefs.array(n).max() == 1}
    gaps = {n: abs(beliefs.array(n) - exact.array(n)) for n in beliefs if n not in certain}

    def row(name: str) -> list[Cell]:
        state = beliefs.network.states(name)[int(gaps[name].round(12).argmax())]
        return [f"{name} = {state}", chance(beliefs[name][state]), chance(exact[name][state])]

    rows = map(row, sorted(gaps, key=lambda name: -round(gaps[name].max(), 12)))
    return cut_short("Largest errors first", ["", title, "Exact"], rows, len(gaps))
