"""Edits to a node's probabilities, coefficients or utilities."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from bncore.errors import BncoreError
from bncore.model import rules
from bncore.model.causes import noisy_max
from bncore.model.distributions import Distribution, NoisyMax, Rule
from bncore.model.distributions.utility import utility_rows
from bncore.model.node import Node, unchecked
lazy from bncore.model.network import Network


def _at_step(net: Network, name: str, later: bool) -> Node:
    return net.later(name) if later else net.node(name)


def set_cpt(
    net: Network, name: str, table: ArrayLike | Distribution, later: bool = False
) -> Network:
    """Replace a node's probabilities or coefficients; with `later`, those for later steps.

    `table` has an axis per parent, or a row per combination of their states with the last parent
    changing fastest. A pandas table is read by its labels.

    >>> net = bncore.Network().add_node("Rain").add_node("Wet", parents=["Rain"])
    >>> net.set_cpt("Wet", [[0.9, 0.1], [0.2, 0.8]]).cpt("Wet")[0]
    array([0.9, 0.1])
    """
    node = replace(_at_step(net, name, later), distribution=unchecked(table))
    if later:
        node = replace(net.node(name), later=node)
    return rules.put_checked(net, node)


def with_numbers_of(net: Network, nodes: Iterable[Node]) -> Network:
    """Put in copies of some nodes that differ from them in their numbers alone."""
    return rules.put_checked(net, *nodes)


def set_noisy(
    net: Network,
    name: str,
    causes: Sequence[ArrayLike] | None = None,
    leak: ArrayLike = 0,
    later: bool = False,
) -> Network:
    """Make a node noisy-OR or noisy-MAX. Its last state is "absent".

    For each parent, `causes` has a row per state but the last: the chance that it alone brings
    about each of the node's states but the last. `leak` is that chance with no cause present.
    Without `causes`, both are read off the table. Only these few numbers are kept.
    """
    node = _at_step(net, name, later)
    if node.role != "chance" or not node.tabular:
        raise BncoreError(
            f'To be noisy, "{name}" must be a discrete chance node with discrete parents.'
        )
    if causes is None:
        distribution = node.noisy or NoisyMax.read_off(node.table)
    else:
        distribution = noisy_max(rules.declaration_of(net, net.node(name), later), causes, leak)
    return set_cpt(net, name, distribution, later)


def set_plain(net: Network, name: str, later: bool = False) -> Network:
    """Turn a noisy node's numbers into an ordinary table."""
    node = _at_step(net, name, later)
    return set_cpt(net, name, node.table, later) if isinstance(node.distribution, Rule) else net


def set_utilities(net: Network, name: str, values: ArrayLike) -> Network:
    """Replace a utility node's values: one per combination of its parents, the last fastest."""
    net.utilities(name)
    return set_cpt(net, name, utility_rows(rules.declaration_of(net, net.node(name)), values))
