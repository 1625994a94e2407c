"""The heaviest forest of arcs (Edmonds 1967), in time quadratic in the nodes (Tarjan 1977)."""

import math

import numpy as np
from numpy.typing import NDArray


def heaviest_branching(
    weights: NDArray[np.float64], as_root: NDArray[np.float64]
) -> dict[int, int]:
    """Each node's one parent, if it has any.

    `weights` are [parent, child], and `as_root` is each node's weight as a root; −inf forbids.
    Some branching must be allowed. Each node takes its best arc, and a cycle of those is
    contracted into a group that then does the same.
    """
    count = len(weights)
    # For each group, by tail: the best arc's gain, and its head. The last tail stands for none.
    gains = {node: np.append(weights[:, node], as_root[node]) for node in range(count)}
    heads = {node: np.broadcast_to(node, count + 1) for node in range(count)}
    group_of = np.append(np.arange(count), -1)
    settled = {-1}
    taken: dict[int, tuple[int, int]] = {}
    inside: dict[int, int] = {}
    groups = count
    for start in range(count):
        path: list[int] = []
        group = int(group_of[start])
        while group not in settled:
            if group in path:
                cycle = path[path.index(group) :]
                path = path[: path.index(group)]
                group = groups
                groups = groups + 1
                inside |= dict.fromkeys(cycle, group)
                group_of[np.isin(group_of, cycle)] = group
                offers = np.array([gains.pop(member) for member in cycle])
                gains[group] = offers.max(axis=0)
                ends = np.array([heads.pop(member) for member in cycle])
                heads[group] = ends[offers.argmax(axis=0), np.arange(count + 1)]
            gains[group][group_of == group] = -math.inf
            tail = int(gains[group].argmax())
            gains[group] -= gains[group][tail]
            taken[group] = tail, int(heads[group][tail])
            path.append(group)
            group = int(group_of[tail])
        settled.update(path)

    # An arc into a group replaces the arcs of all the smaller groups around its head.
    parents = {}
    for group in reversed(range(groups)):
        if group in taken:
            tail, head = taken.pop(group)
            if tail < count:
                parents[head] = tail
            while head != group:
                del taken[head]
                head = inside[head]
    return parents
