"""Building a junction tree, and passing messages through it."""

from collections.abc import Iterator
from dataclasses import replace

from bnapp.drawing import figures, graphs, layout
from bnapp.drawing.films.film import Film, Frame, Look, Panel, cut_short, table_panel, token
from bnapp.state.document import Document
from bncore.errors import counted
from bncore.inference import Clique, JunctionTree, junction_tree
from bncore.watch import Arc

_MARRIAGE = {"undirected": True, "tone": "added"}
_TREE_LEGEND = [
    ("focus", "clique"),
    ("reached", "clique with its posterior"),
    ("header", "separator"),
]
_FILL_IN = {"undirected": True, "tone": "error", "dashed": True}


def _name(clique: int) -> str:
    return f"C{clique + 1}"


def _edges(edges: list[Arc]) -> str:
    return figures.listed((" – ".join(edge) for edge in edges), 5)


def _clique_panel(tree: JunctionTree, count: int) -> Panel:
    rows = ([_name(n), ", ".join(tree.cliques[n])] for n in reversed(range(count)))
    return cut_short("Cliques", [], rows, count)


def _building(document: Document, tree: JunctionTree) -> Iterator[Frame]:
    yield Frame(
        "A junction tree groups nodes into cliques that form a tree, so that messages are exact "
        "even where the graph has loops.\n\nFirst the graph is moralised. Press Play.",
        "Moralise",
    )
    shown: dict[Arc, graphs.ArcStyle] = {}
    for child, edges in tree.marriages.items():
        shown = shown | {edge: _MARRIAGE | {"hidden": False} for edge in edges}
        parents = {name: {"tone": "reached"} for edge in edges for name in edge}
        caption = f"The parents of {child} share its table, so they are married: {_edges(edges)}."
        yield Frame(caption, "Moralise", nodes=parents | {child: {"tone": "focus"}}, arcs=shown)
    shown = shown | {
        a: {"undirected": True} for a in document.network.arcs if a[1] not in document.do
    }
    caption = "" if tree.marriages else "No two parents need marrying. "
    yield Frame(f"{caption}Dropping the directions gives the moral graph.", "Moralise", arcs=shown)

    gone: dict[str, Look] = {}
    found = 0
    for node, neighbours, fill_ins, clique in tree.removals:
        shown = shown | {edge: _FILL_IN | {"hidden": False} for edge in fill_ins}
        joining = "It needs no fill-in."
        if fill_ins:
            needed = f"{counted(len(fill_ins), 'fill-in')}: {_edges(fill_ins)}"
            joining = f"Its neighbours must all be joined, which takes {needed}."
        result = "It makes no new clique."
        if clique is not None:
            found += 1
            result = f"With its neighbours it makes clique {_name(clique)}."
        yield Frame(
            f"Take away {node}. {joining} {result}",
            "Triangulate",
            nodes=gone | {node: {"tone": "focus"}} | {n: {"tone": "reached"} for n in neighbours},
            arcs={
                arc: style | {"tone": "faint"} if gone.keys() & arc else style
                for arc, style in shown.items()
            },
            panels=[_clique_panel(tree, found)],
        )
        gone = gone | {node: {"faded": True}}
    added = counted(sum(len(removal.fill_ins) for removal in tree.removals), "fill-in")
    caption = f"With {added}, the graph is triangulated: every loop of four or more has a chord."
    yield Frame(caption, "Triangulate", arcs=shown, panels=[_clique_panel(tree, found)])


def _separator(one: int, other: int) -> str:
    return f"S{min(one, other)} {max(one, other)}"


def _tree_graph(tree: JunctionTree) -> graphs.Graph:
    lines: dict[str, Clique] = {_name(n): clique for n, clique in enumerate(tree.cliques)}
    arcs: dict[Arc, graphs.ArcStyle] = {}
    for inner, outer, shared in tree.links:
        middle = _separator(inner, outer)
        lines[middle] = shared or ("nothing shared",)
        arcs |= {
            arc: {"undirected": True} for arc in [(_name(inner), middle), (middle, _name(outer))]
        }
    sizes = {name: layout.lines_size(each) for name, each in lines.items()}
    places = layout.layered(sizes, arcs)
    boxes = (
        graphs.box(name, places[name], sizes[name], lines=each, light=name.startswith("S"))
        for name, each in lines.items()
    )
    return graphs.graph(boxes, arcs)


def _passing(tree: JunctionTree) -> Iterator[Frame]:
    informed: set[int] = set()

    def looks(*active: int) -> dict[str, Look]:
        return {
            _name(n): {
                "tag": _name(n),
                "tone": "reached" if n in informed else "focus",
                "selected": n in active,
            }
            for n in range(len(tree.cliques))
        }

    homes = (
        [
            _name(n),
            ", ".join(node for node, home in tree.homes.items() if home == n),
            f"{table.logs.size:,}",
        ]
        for n, table in enumerate(tree.beliefs)
    )
    yield Frame(
        "The cliques are linked so that they share as much as they can. What two of them share "
        "is their separator. Each node's table and finding go into one clique.",
        "Cliques",
        graph=1,
        nodes=looks(),
        panels=[
            cut_short("", ["Clique", "Takes the tables of", "Cells"], homes, len(tree.cliques))
        ],
    )
    for phase, sender, receiver, message, belief in tree.passages:
        middle = _separator(sender, receiver)
        outwards = phase == "distribute"
        ends = (sender, receiver) if outwards else (receiver, sender)
        arcs = [(_name(ends[0]), middle), (middle, _name(ends[1]))]
        tone = "down" if outwards else "up"
        caption = (
            f"{_name(sender)} multiplies its tables by what its other neighbours sent, sums down "
            f"to the separator, and sends that to {_name(receiver)}."
        )
        panels = [table_panel("The message, scaled to sum to 1", message)]
        if belief:
            informed.add(receiver)
            caption += f" {_name(receiver)} has now heard from every side."
            panels.append(table_panel(f"The posterior of {_name(receiver)}", belief))
        yield Frame(
            caption,
            phase.title(),
            graph=1,
            nodes=looks(sender, receiver) | {middle: {"selected": True}},
            arcs={arc: {"tone": tone} for arc in arcs},
            tokens=[token(arc, outwards, tone) for arc in arcs],
            panels=panels,
        )
    informed.update(range(len(tree.cliques)))
    yield Frame(
        f"After {counted(len(tree.passages), 'message')}, each clique holds the exact posterior "
        "of its nodes.",
        "Result",
        graph=1,
        nodes=looks(),
        panels=[table_panel(f"The posterior of {_name(n)}", t) for n, t in enumerate(tree.beliefs)],
    )


def _ending(document: Document, tree: JunctionTree) -> Frame:
    nodes = document.network.nodes
    findings = {str(each["node"]): {"finding": each} for each in document.shown_findings()}
    sources = ([node, _name(tree.homes[node])] for node in nodes)
    return Frame(
        "Each node's belief is the posterior of one clique, summed over the other nodes in it.",
        "Result",
        graph=2,
        bars={node: tree.belief(node) for node in nodes},
        nodes=findings,
        arcs={arc: {"tone": "faint"} for arc in document.network.arcs if arc[1] in document.do},
        panels=[cut_short("", ["Node", "Read from"], sources, len(nodes))],
        legend=[],
    )


def film(document: Document) -> Film:
    network = document.network
    tree = junction_tree(network, document.evidence, document.do)
    added = [edge for edges in tree.marriages.values() for edge in edges]
    added += [edge for removal in tree.removals for edge in removal.fill_ins]
    # do() cuts the arcs into a node. One of them can come back as an added edge.
    arcs = {arc: {"hidden": arc[1] in document.do} for arc in network.arcs}
    graph = graphs.labelled(
        layout.label_places(network), arcs | {e: {"hidden": True} for e in added}
    )
    return Film(
        [graph, _tree_graph(tree), graphs.with_bars(network)],
        [
            *_building(document, tree),
            *(replace(frame, legend=_TREE_LEGEND) for frame in _passing(tree)),
            _ending(document, tree),
        ],
        legend=[("added", "married parents"), ("error", "fill-in")],
    )
