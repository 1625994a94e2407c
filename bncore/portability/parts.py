"""As much of a large model as bears on a target and fits in a page."""

import bisect
from collections.abc import Collection

from bncore import limits
from bncore.errors import LimitError
from bncore.graph.dag import ancestral_set
from bncore.graph.separation import parents_of
from bncore.model.network import Network
from bncore.portability.program import Planned

_SHARE_OF_LIMIT = 0.1
"""Nodes that the part can do without are added only while it stays quick."""


def part_for(net: Network, target: str, observed: Collection[str]) -> Network:
    """The target, the observed nodes, and the nearest nodes that can tell of the target.

    Each comes with all its ancestors. So, unlike in `relevant_part`, beliefs are those of the whole
    network under any findings within the part, and not only under the present ones.
    """
    parents = parents_of(net)
    needed = [target, *observed, *net.decisions, *net.utility_nodes]
    optional = _nearest_first(net, target)

    def part(count: int) -> Network:
        kept = ancestral_set(parents, [*needed, *optional[:count]])
        return net.with_nodes(net.node(name) for name in net.nodes if name in kept)

    def is_slow(count: int) -> bool:
        try:
            return Planned.of(part(count)).products > _SHARE_OF_LIMIT * limits.PAGE_PRODUCTS
        except LimitError:
            return True

    if is_slow(0):
        return part(0)
    return part(bisect.bisect_left(range(1, len(optional) + 1), True, key=is_slow))


def _nearest_first(net: Network, target: str) -> list[str]:
    """The descendants of the target and of its ancestors, by their distance from it."""
    parents = parents_of(net)
    children: dict[str, list[str]] = {name: [] for name in parents}
    for parent, child in net.arcs:
        children[parent].append(child)
    above = ancestral_set(parents, [target])
    order = [target]
    reached = {target}
    for name in order:
        neighbours = [*children[name], *(parents[name] if name in above else ())]
        fresh = [other for other in neighbours if other not in reached]
        reached.update(fresh)
        order += fresh
    return [name for name in order if name not in above]
