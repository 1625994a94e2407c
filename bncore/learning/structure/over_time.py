"""Learning arcs within and between time steps, from each step beside the one before it."""

from dataclasses import replace

import numpy as np

from bncore.data.encode.cases import BLANK, Cases
from bncore.data.encode.sequences import Timetable
from bncore.errors import BncoreError
from bncore.model.network import Network
from bncore.model.node import UNSET, Node, later_name, previous


def static_columns(cases: Cases, timetable: Timetable) -> set[str]:
    """Those that differ between sequences, and never within one."""
    firsts = np.flatnonzero(timetable.starts)
    low, high = (each.reduceat(cases.as_floats(), firsts, axis=1) for each in (np.fmin, np.fmax))
    fixed = np.asarray(~(low < high).any(axis=1)) & (len(firsts) > 1)
    return {name for name, is_fixed in zip(cases.names, fixed, strict=True) if is_fixed}


def paired(cases: Cases, timetable: Timetable, static: set[str]) -> tuple[Cases, set[str]]:
    """One row for each two observed steps in a row of one sequence; and the parentless columns."""
    seen = (cases.codes != BLANK).any(axis=0)
    later = np.flatnonzero(~timetable.starts & seen & np.roll(seen, 1))
    if not len(later):
        raise BncoreError(
            "No sequence has two observed steps in a row, so nothing can be learned about change."
        )
    changing = [name for name in cases.names if name not in static]
    now = cases.take_rows(later)
    before = cases.take_columns(changing).take_rows(later - 1)
    names = (*now.names, *map(previous, changing))
    if len(set(names)) < len(names):
        raise BncoreError(
            f'A column name like "{previous(changing[0])}" is needed for the previous step.'
        )
    numbers = now.numbers | {previous(name): values for name, values in before.numbers.items()}
    pairs = Cases(
        names,
        now.states + before.states,
        now.codings + before.codings,
        np.vstack([now.codes, before.codes]),
        None,
        numbers,
    )
    return pairs, set(names) - set(changing)


def folded(pairs: Network, names: tuple[str, ...], static: set[str]) -> Network:
    """The network over time that a graph over pairs of steps stands for, with blank tables."""
    lag_of = {previous(name): name for name in names if name not in static}
    return Network(
        replace(
            node,
            parents=tuple(parent for parent in node.parents if parent not in lag_of),
            lagged=tuple(lag_of[parent] for parent in node.parents if parent in lag_of),
            distribution=UNSET,
            static=node.name in static,
        )
        for node in map(pairs.node, names)
    )


def unfolded(net: Network) -> Network:
    """The first step, and a node for each table of the later steps, named as in `Fitted.counts`."""
    nodes = list(map(net.node, net.nodes))
    slots = {previous(parent): net.node(parent).states for parent, _ in net.lagged_arcs}
    return Network(
        [
            *map(net.first_step().node, net.nodes),
            *(Node(name, states, (), UNSET) for name, states in slots.items()),
            *(replace(node.later, name=later_name(node.name)) for node in nodes if node.later),
        ]
    )
