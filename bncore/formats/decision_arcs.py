"""The arcs into decisions, in files from tools that may not assume no-forgetting."""

import math
from collections.abc import Mapping
from dataclasses import replace

from bncore.errors import quoted
from bncore.formats.notes import Gravity, Note
from bncore.graph.dag import ancestral_set
from bncore.graph.no_forgetting import requisite_memories
from bncore.graph.separation import Parents
from bncore.model.network import Network
from bncore.model.node import Node

# A decision's table, in other tools and in `cpt`, has a row for each combination of its parents.
_MOST_CELLS = 100_000


def _is_too_large(decision: Node, nodes: Mapping[str, Node]) -> bool:
    family = (decision.name, *decision.parents)
    return math.prod(len(nodes[name].states) or 1 for name in family) > _MOST_CELLS


def without_surplus_arcs(nodes: Mapping[str, Node]) -> tuple[list[Node], list[Note]]:
    """A long diagram with every remembered arc written out would not fit in memory."""
    parents = {name: node.parents for name, node in nodes.items()}
    trimmed = {}
    for name, node in nodes.items():
        if node.role == "decision" and _is_too_large(node, nodes):
            above = ancestral_set(parents, node.parents)
            earlier = [each for each in above if nodes[each].role == "decision"]
            implied = {parent for each in earlier for parent in parents[each]}
            if implied.intersection(node.parents):
                kept = tuple(parent for parent in node.parents if parent not in implied)
                trimmed[name] = replace(node, parents=kept)
    text = f"Arcs into {quoted(trimmed)} from what they remember anyway are not drawn."
    notes = [Note(text, Gravity.RESTATED)] if trimmed else []
    return list({**nodes, **trimmed}.values()), notes


def with_remembered_arcs(net: Network, in_file: Parents) -> tuple[Network, list[Note]]:
    """Show where no-forgetting gives a decision more to go on than the file's arcs do."""
    nodes = {name: net.node(name) for name in net.nodes}
    notes = []
    for decision, known in requisite_memories(in_file, net.decisions, net.utility_nodes).items():
        if not known:
            continue
        node = nodes[decision]
        informed = replace(node, parents=(*node.parents, *known))
        if _is_too_large(informed, nodes):
            outcome = "There are too many such arcs to draw"
        else:
            nodes[decision] = informed
            outcome = "That is now drawn"
        text = (
            f'The decision "{decision}" remembers {quoted(known)}, though no arc in the file says '
            f"so. {outcome}. A tool that does not remember, such as Hugin, may find a lower "
            "expected utility."
        )
        notes.append(Note(text, Gravity.REINTERPRETED))
    return net.with_nodes(nodes.values()) if notes else net, notes
