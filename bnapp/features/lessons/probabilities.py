"""Probabilities as a lesson writes them: `P(A = a, B = b | C = c)`."""

import re
from contextlib import suppress

from bnapp.state.document import Document
from bncore import BncoreError, Engine, Network, decide
from bncore.errors import UndecidedError


def _first_state(words: str, network: Network) -> tuple[str, str, str]:
    """The node and state that the words begin with, and the rest from its comma or bar on.

    The network's own names are tried first, since one such as "[0, 2)" or "<=5" holds those signs.
    """
    for node in sorted(filter(words.startswith, network.nodes), key=len, reverse=True):
        sign, after = re.split(r"(?<==)\s*|$", words.removeprefix(node), maxsplit=1)
        states = filter(after.startswith, network.node(node).states if sign.strip() == "=" else ())
        for state in sorted(states, key=len, reverse=True):
            rest = after.removeprefix(state).lstrip()
            if rest[:1] in ("", ",", "|"):
                return node, state, rest
    part = re.split(r"[,|]", words, maxsplit=1)[0]
    node, _, state = part.partition("=")
    return node.strip(), state.strip(), words.removeprefix(part)


def _states(words: str, network: Network) -> tuple[dict[str, str], str]:
    """Those before a bar, and the rest from that bar on."""
    states: dict[str, str] = {}
    rest = words
    while (rest := re.sub(r"^[\s,]+", "", rest)) and not rest.startswith("|"):
        node, state, rest = _first_state(rest, network)
        if node in states:
            raise BncoreError(f"“{words}” names a node twice.")
        states[node] = state
    return states, rest


def parse(words: str, network: Network) -> tuple[dict[str, str], dict[str, str] | None]:
    """The event, and what it is given. That is None where there is no bar."""
    if words.startswith("P(") and words.endswith(")") and "=" in words:
        event, condition = _states(words[2:-1], network)
        given, rest = _states(condition[1:], network)
        if event and not rest:
            return event, given if condition else None
    raise BncoreError(f"“{words}” is not of the form P(A = a) or P(A = a | B = b).")


def is_solvable(network: Network) -> bool:
    """Whether its decisions follow their best policy, as on the canvas. If not, they are random."""
    return bool(network.decisions and network.utility_nodes) and not network.is_temporal


def probability(words: str, document: Document) -> float:
    """With no bar, it is given the findings on the canvas; with nothing after the bar, nothing."""
    event, given = parse(words, document.network)
    findings = (document.evidence, document.do) if given is None else (given, {})
    if is_solvable(document.network):
        # A finding on what follows from an open decision leaves no policy to follow.
        with suppress(UndecidedError):
            solution = decide(document.network, *findings)
            diagram = solution.diagram
            return Engine(solution.network).probability(event, diagram.evidence, diagram.do)
    return Engine(document.network.without_decisions()).probability(event, *findings)
