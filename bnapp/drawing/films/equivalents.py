"""The graphs that imply the same independences as a given one."""

import itertools

from bnapp.drawing import figures, graphs, layout
from bnapp.drawing.films.film import Film, Frame
from bncore import Network
from bncore.errors import counted
from bncore.graph import equivalent_dags, reversible_arcs

_MOST_MEMBERS = 100
_MOST_ARCS_IN_ALL = 20_000


def members(network: Network) -> Film:
    most = max(2, min(_MOST_MEMBERS, _MOST_ARCS_IN_ALL // (len(network.arcs) or 1)))
    graphs_alike = list(itertools.islice(equivalent_dags(network.arcs), most + 1))
    size = counted(len(graphs_alike), "graph")
    if len(graphs_alike) > most:
        size = f"over {most} graphs; the first {most} are here"
        del graphs_alike[most:]
    own = set(network.arcs)
    free = set(reversible_arcs(network.arcs))
    directions = "Every arc's direction is forced."
    if free:
        directions = (
            "The arrows are the same in all of them. Step through the members to see how the "
            "plain links can point."
        )
    opening = Frame(
        "Graphs with the same links and the same head-to-head meetings imply the same "
        f"independences, so no test of independence can tell them apart. This class has {size}.\n\n"
        f"{directions}",
        "Class",
        arcs={
            arc: {"undirected": arc in free, "tone": "changed" if arc in free else None}
            for arc in own
        },
    )
    frames = [opening]
    for number, member in enumerate(graphs_alike if free else (), 1):
        turned = [arc for arc in member if arc not in own]
        caption = f"It has {figures.arrows(turned)}." if turned else "It is your own graph."
        styles = {arc[::-1]: {"tone": "changed", "backwards": True} for arc in turned}
        action = ("Make it the network", "make_equivalent", {"turned": turned}) if turned else None
        frames.append(Frame(f"Member {number}. {caption}", "Members", arcs=styles, action=action))
    graph = graphs.labelled(layout.label_places(network), {arc: {} for arc in network.arcs})
    return Film([graph], frames, legend=[("changed", "can point either way")])
