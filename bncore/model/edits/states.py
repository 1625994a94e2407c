"""Edits to a node's states."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from bncore.arguments import as_name, as_names
from bncore.errors import BncoreError
from bncore.model import rules
from bncore.model.edits import families, scenarios
from bncore.model.node import checked_names
lazy from bncore.model.network import Network


def checked_states(node: str, states: Iterable[str]) -> tuple[str, ...]:
    checked = checked_names(states, f'states of "{node}"')
    if not checked:
        raise BncoreError(f'"{node}" needs at least one state.')
    return checked


def rename_state(net: Network, name: str, state: str, new_state: str) -> Network:
    """Rename a state, also where bins and scenarios name it."""
    name = as_name(name, "name")
    state = as_name(state, "state")
    node = net.node(name)
    states = list(node.states)
    states[node.state_index(state)] = new_state
    node = families.at_all_steps(partial(replace, states=checked_states(name, states)), node)
    node = replace(node, coding=node.coding and node.coding.renamed(state, new_state))
    net = rules.put(net, node)
    return scenarios.changed(net, lambda scenario: scenario.renamed_state(name, state, new_state))


def reorder_states(net: Network, name: str, states: Sequence[str]) -> Network:
    """List a node's states in another order. The tables follow, so no belief changes.

    A noisy node becomes a plain table if states that can occur change places.
    """
    name = as_name(name, "name")
    states = as_names(states, "states")
    sources = rules.permutation(net.node(name).states, states, f'states of "{name}"')
    return _restated(net, name, states, sources)


def add_state(net: Network, name: str, state: str) -> Network:
    """Add a state of probability 0. Children's new rows copy those of the last state.

    It comes last, which in a noisy node is the place of "absent": `reorder_states` moves it.
    """
    name = as_name(name, "name")
    states = net.node(name).states
    return _restated(net, name, (*states, state), [*range(len(states)), None])


def remove_state(net: Network, name: str, state: str) -> Network:
    """Remove a state, sharing its probability among the others in proportion."""
    name = as_name(name, "name")
    node = net.node(name)
    gone = node.state_index(state)
    sources = [index for index in range(len(node.states)) if index != gone]
    net = rules.put(net, replace(node, coding=node.coding and node.coding.renamed(state, None)))
    return _restated(net, name, [node.states[index] for index in sources], sources)


def _restated(
    net: Network, name: str, states: Sequence[str], sources: Sequence[int | None]
) -> Network:
    """Give a node new states; `sources` has the old place of each."""
    node = net.node(name)
    if node.continuous:
        raise BncoreError(f'"{name}" is continuous, so it has no states.')
    node = families.at_all_steps(families.with_states, node, checked_states(name, states), sources)
    net = rules.put(net, node)
    rows = [-1 if source is None else source for source in sources]
    changed = {name: node}
    for child in rules.dependents(net, name):
        changed[child.name] = families.wherever_parent(
            families.with_parent_states, child, name, rows
        )
    return scenarios.fitting(rules.put_checked(net, *changed.values()))
