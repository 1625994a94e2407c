"""The Bayes ball, and the trails that it can and cannot take."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from bnapp.drawing import figures, graphs
from bnapp.drawing.films.film import Film, Frame, Look, Panel, token
from bncore import Network, d_separated
from bncore.graph import Ball, Flow, Move, Trail, ancestral_set, parents_of

MOST_NODES = 120
_MOST_TRAILS = 12
_MOST_EVENTS = 12


class Separation(NamedTuple):
    verdict: str
    separated: bool
    film: Film | None
    note: str


def _event(flow: Flow, move: Move) -> list[str]:
    seen = move.receiver in flow.observed
    if move.downwards and seen:
        rule = "Observed: it bounces up to the parents"
    elif move.downwards:
        rule = "It goes on down, to any children"
    elif seen:
        rule = "Observed: it stops"
    else:
        rule = "It goes on, up and down"
    return [f"{move.receiver}, from {'above' if move.downwards else 'below'}", rule]


def _rolling(
    flow: Flow, ball: Ball, roles: dict[str, Look], drawn: Collection[str]
) -> Iterator[Frame]:
    looks: dict[str, Look] = {}
    crossed: dict[tuple[str, str], graphs.ArcStyle] = {}
    for wave in ball.waves:
        moves = [move for move in wave if move.sender in drawn and move.receiver in drawn]
        if not moves:
            continue
        arcs = [(m.sender, m.receiver) if m.downwards else (m.receiver, m.sender) for m in moves]
        looks = looks | {move.receiver: {"tone": "reached"} for move in moves}
        crossed = crossed | {arc: {"tone": "added"} for arc in arcs}
        events = [list(e) for e in dict.fromkeys(tuple(_event(flow, move)) for move in moves)]
        yield Frame(
            f"The ball reaches {figures.listed(dict.fromkeys(move.receiver for move in moves))}.",
            "Ball",
            nodes=looks | roles,
            arcs=crossed,
            tokens=[token(a, m.downwards, "across") for a, m in zip(arcs, moves, strict=True)],
            panels=[Panel("What it does next", [], events[:_MOST_EVENTS])],
        )


def _reason(flow: Flow, trail: Trail) -> str:
    def blocks(node: str) -> str:
        if node in trail.colliders:
            return (
                f"The arcs meet head to head at {node}, and neither it nor anything below it is "
                "observed."
            )
        return f"{node} is observed, and the arcs do not meet head to head there."

    def opens(node: str) -> str:
        below = (n for n in sorted(flow.observed) if node in ancestral_set(flow.parents, [n]))
        by = "it" if node in flow.observed else f"{next(below)}, below it,"
        return f"The arcs meet head to head at {node}, and {by} is observed."

    if trail.blockers:
        return " ".join(["Blocked.", *map(blocks, trail.blockers[:3])])
    return " ".join(["Active.", *map(opens, trail.colliders[:3])]) + " Nothing on it blocks it."


def _trail_frames(
    flow: Flow, trails: list[Trail], listing: Panel, roles: dict[str, Look]
) -> Iterator[Frame]:
    for number, trail in enumerate(trails):
        yield Frame(
            f"{trail}\n\n{_reason(flow, trail)}",
            "Trails",
            nodes=roles
            | {n: roles.get(n, {}) | {"alarmed": True, "tag": "blocks"} for n in trail.blockers},
            arcs={arc: {"tone": "error" if trail.blockers else "added"} for arc in trail.arcs},
            panels=[Panel(listing.title, [], listing.rows, listing.note, number)],
        )


def separation(network: Network, one: list[str], other: list[str], given: list[str]) -> Separation:
    separated = d_separated(network, one, other, given)
    flow = Flow(parents_of(network), given)
    condition = f", given {figures.listed(given)}" if given else ""
    pair = f"{figures.listed(one)} {'is' if len(one) == 1 else 'are'}"
    verdict = (
        f"{pair} independent of {figures.listed(other)}{condition}: no trail is active."
        if separated
        else f"{pair} d-connected to {figures.listed(other)}{condition}: a trail is active."
    )
    shortest, is_all = flow.trails(one, other, _MOST_TRAILS)
    active = [] if separated else flow.trails(one, other, _MOST_TRAILS // 3, active=True)[0]
    trails = list(dict.fromkeys(active + shortest))[:_MOST_TRAILS]
    rows = [
        [str(t), f"blocked at {figures.listed(t.blockers, 3)}" if t.blockers else "active"]
        for t in trails
    ]
    listing = Panel("Trails", [], rows, "" if is_all else "These are the shortest. There are more.")

    drawn = set(network.nodes)
    note = ""
    if len(drawn) > MOST_NODES:
        drawn = {*one, *other, *given, *(node for trail in trails for node in trail.nodes)}
        note = (
            f"With over {MOST_NODES} nodes the graph is too large to animate, so only the nodes on "
            "the shortest trails are drawn."
        )
    if len(drawn) > MOST_NODES:
        return Separation(
            verdict, separated, None, "Even the shortest trails are too long to animate."
        )
    roles = {"focus": one, "partner": other, "observed": given}
    looks = {node: {"tone": tone} for tone, nodes in roles.items() for node in nodes}
    ball = flow.bayes_ball(one)
    opening = Frame(
        f"A ball starts from {figures.listed(one)}. If it can reach {figures.listed(other)}, the "
        "graph lets one tell about the other. Press Play.",
        "Ball",
        nodes=looks,
        arcs={arc: {"tone": "added"} for trail in active[:1] for arc in trail.arcs},
        panels=[listing] if trails else [],
    )
    reached = {node: {"tone": "reached"} for node in ball.reached}
    ending = f"The ball {'never reached' if separated else 'got through to'} "
    ending += figures.listed(n for n in other if separated or n in ball.reached)
    frames = [
        opening,
        *_rolling(flow, ball, looks, drawn),
        Frame(f"{ending}. {verdict}", "Ball", nodes=reached | looks, panels=opening.panels),
        *_trail_frames(flow, trails, listing, looks),
    ]
    film = Film(
        [graphs.names_of(network, drawn)],
        frames,
        legend=[
            ("focus", "from"),
            ("partner", "to"),
            ("observed", "observed"),
            ("reached", "reached"),
        ],
        hint="Click a node to observe it",
        click="given",
        restarts=True,
    )
    return Separation(verdict, separated, film, note)
