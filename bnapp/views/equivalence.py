"""Other graphs for the same joint distribution."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

import streamlit as st

from bnapp import figures, graphs, jobs, layout, operations, player
from bnapp.films.film import Film, Frame, Panel
from bnapp.views import question
from bnapp.workspace import Workspace
from bncore import BncoreError, Network
from bncore.errors import counted
from bncore.graph.equivalence import equivalent_dags, reversible_arcs
from bncore.watch import Arc

_MOST_MEMBERS = 100
_MOST_ARCS_IN_ALL = 20_000


def _arrows(arcs: Iterable[Arc]) -> str:
    return figures.listed(" → ".join(arc) for arc in arcs)


def _need_arcs(network: Network) -> None:
    if not network.arcs:
        raise BncoreError("The network has no arcs yet. Draw one on the Network page.")


def _can_turn(network: Network, arc: Arc) -> bool:
    try:
        network.reverse_arc(*arc)
    except BncoreError:
        return False
    return True


def _reversal(network: Network, arc: Arc) -> Film:
    turned, (parent, child) = network.reverse_arc(*arc), arc
    known = {*network.arcs, arc[::-1]}
    added = [each for each in turned.arcs if each not in known]
    caption = f"By Bayes' rule, {parent} → {child} becomes {child} → {parent}. " + (
        f"Each of the two takes on the other's parents, which adds {_arrows(added)}."
        if added
        else "The two have the same other parents, so no arc is added."
    )

    def factors(each: Network) -> str:
        given = {node: ", ".join(each.parents(node)) for node in arc}
        return "\n".join(f"P({node}{' | ' * bool(names)}{names})" for node, names in given.items())

    rows = [
        [when, factors(each), f"{each.free_parameters:,}"]
        for when, each in (("Before", network), ("After", turned))
    ]
    styles = graphs.arc_styles(turned) | {each: {"tone": "added"} for each in added}
    styles[child, parent] = {"tone": "changed"}
    frame = Frame(
        f"{caption} The joint distribution stays as it was.",
        nodes={node: {"tone": "focus"} for node in arc},
        panels=[Panel("", ["", "Their tables", "Parameters in all"], rows)],
    )
    graph = graphs.labelled(layout.label_places(network), styles)
    return Film([graph], [frame], legend=[("changed", "reversed"), ("added", "added")])


def reverse_an_arc(work: Workspace) -> None:
    network = work.network
    _need_arcs(network)
    first = next(
        (n for n in reversed(range(len(network.arcs))) if _can_turn(network, network.arcs[n])), 0
    )
    # Straight after a reversal, the result is shown and no further one is proposed.
    done = st.session_state.get("reversed") is network
    with question.row():
        arc = st.selectbox(
            "Arc",
            network.arcs,
            None if done else first,
            " → ".join,
            placeholder="Choose another arc",
            width=480,
        )
        if arc is None:
            film: Film | None = Film([graphs.names_of(network)], [Frame()])
        elif film := jobs.answer("reversal", (network, arc), lambda _: _reversal(network, arc)):
            st.button("Reverse it in the network", on_click=_reverse, args=(work, arc))
    if film:
        player.show("reversal", film)


def _reverse(work: Workspace, arc: Arc) -> None:
    with work.acting():
        operations.reverse_arc(work, *arc)
    st.session_state["reversed"] = work.network


def _members(network: Network) -> Film:
    most = max(2, min(_MOST_MEMBERS, _MOST_ARCS_IN_ALL // len(network.arcs)))
    members = list(itertools.islice(equivalent_dags(network.arcs), most + 1))
    size = (
        f"over {most} graphs; the first {most} are here"
        if len(members) > most
        else counted(len(members), "graph")
    )
    members, own, free = members[:most], set(network.arcs), set(reversible_arcs(network.arcs))
    opening = Frame(
        "Graphs with the same links and the same head-to-head meetings imply the same "
        f"independences, so no test of independence can tell them apart. This class has {size}.\n\n"
        + (
            "The arrows are the same in all of them. Step through the members to see how the "
            "plain links can point."
            if free
            else "Every arc's direction is forced."
        ),
        "Class",
        arcs={
            arc: {"undirected": arc in free, "tone": "changed" if arc in free else None}
            for arc in own
        },
    )
    frames = [opening]
    for number, member in enumerate(members if free else (), 1):
        turned = [arc for arc in member if arc not in own]
        caption = f"It has {_arrows(turned)}." if turned else "It is your own graph."
        styles = {arc[::-1]: {"tone": "changed", "backwards": True} for arc in turned}
        action = ("Make it the network", "make_equivalent", {"turned": turned}) if turned else None
        frames.append(Frame(f"Member {number}. {caption}", "Members", arcs=styles, action=action))
    graph = graphs.labelled(layout.label_places(network), {arc: {} for arc in network.arcs})
    return Film([graph], frames, legend=[("changed", "can point either way")])


def equivalent_graphs(work: Workspace) -> None:
    network = work.network
    _need_arcs(network)
    if network.is_diagram:
        raise BncoreError(
            "Arcs at decisions and utilities say what is known and what matters, so they cannot "
            "turn. Equivalent graphs are listed for networks of chance nodes alone."
        )
    player.make_and_show("members", network, lambda: _members(network), player.ABOVE - player.ROW)
