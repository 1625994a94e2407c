"""The node and the state that a question is about until the user chooses."""

from collections.abc import Mapping, Sequence

import networkx as nx

from bncore import Beliefs, Network
from bncore.data import is_yes

_OUTCOME_NAMES = {"class", "label", "outcome", "target", "churn", "attrition", "survived"}
_NOISE = 1e-9


def _named_outcome(names: Sequence[str]) -> str | None:
    return next((name for name in names if name.lower() in _OUTCOME_NAMES), None)


def outcome_column(states: Mapping[str, Sequence[str]]) -> str:
    """Tables put their outcome last. A few put it first, and then it mostly has two states."""
    names = list(states)
    first = names[0]
    last = names[-1]
    comes_first = len(states[first]) == 2 and len(states[last]) != 2
    return _named_outcome(names) or (first if comes_first else last)


def outcome(network: Network) -> str:
    """The network's target, or else a guess: in a drawn network, the effect of the most causes.

    Learned arcs may point either way, so there the order of the columns decides.
    """
    if network.target:
        return network.target
    names = network.nodes
    if any(network.node(name).experience for name in names):
        return outcome_column({name: network.states(name) for name in names})
    graph = nx.DiGraph(network.arcs)
    causes = {name: len(nx.ancestors(graph, name)) for name in graph if not graph.out_degree(name)}
    return _named_outcome(names) or max(reversed(names), key=lambda name: causes.get(name, 0))


def node(network: Network, options: Sequence[str], prior: Beliefs, now: Beliefs) -> str:
    """The outcome, unless it is no option or the findings move only other nodes."""
    shifts = {name: round(abs(now.array(name) - prior.array(name)).max(), 9) for name in options}
    most_moved = max(reversed(options), key=shifts.__getitem__)
    end = outcome(network)
    if end in shifts and (shifts[end] > _NOISE or shifts[most_moved] <= _NOISE):
        return end
    return most_moved


def state(prior: Mapping[str, float], now: Mapping[str, float]) -> str:
    """Of two states, the "yes" or else the rarer. Of more, the one that has risen most."""
    if len(prior) > 2:
        return max(prior, key=lambda each: (round(now[each] - prior[each], 9), -prior[each]))
    return max(prior, key=lambda each: (is_yes(each), -prior[each]))
