"""No-forgetting in an influence diagram, as arcs.

A decision knows every earlier decision and all that those knew, whether or not an arc says so.
Tools that solve limited-memory diagrams (Lauritzen and Nilsson 2001) know only what is drawn.
"""

from collections.abc import Collection

from bncore.graph.dag import ancestral_set, topological_order
from bncore.graph.separation import Flow, Parents


def remembered(parents: Parents, decisions: Collection[str]) -> dict[str, list[str]]:
    """For each decision, earliest first: what it knows although no arc says so."""
    order = [name for name in topological_order(parents) if name in decisions]
    found = {}
    for decision in order:
        above = ancestral_set(parents, parents[decision])
        earlier = [name for name in order if name in above]
        known = dict.fromkeys(name for each in earlier for name in (*parents[each], each))
        found[decision] = [name for name in known if name not in parents[decision]]
    return found


def requisite_memories(
    parents: Parents, decisions: Collection[str], utilities: Collection[str]
) -> dict[str, list[str]]:
    """The part of `remembered` that can change a choice.

    It is found from the last decision back (Shachter 1998).
    """
    memories = remembered(parents, decisions)
    reduced = dict(parents)
    for decision in reversed(memories):
        known = [*parents[decision], *memories[decision]]
        flow = Flow(reduced, [*known, decision])
        affected = ancestral_set(flow.children, [decision]).intersection(utilities)
        reached = flow.bayes_ball(affected).reached
        reduced[decision] = [name for name in known if name in reached]
        memories[decision] = [name for name in memories[decision] if name in reached]
    return memories
