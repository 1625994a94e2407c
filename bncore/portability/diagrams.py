"""An influence diagram as chance nodes, so that one plan serves every policy and finding."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bncore.decisions.diagram import Diagram
from bncore.model.network import Network
from bncore.model.node import UNSET, Node, unchecked


class ChanceForm(NamedTuple):
    network: Network
    decisions: list[int]
    """Their numbers, from first to last."""
    utilities: list[dict[str, Any]]
    """Each one's `node`, and the `worth` of each of its states."""
    passes: int
    """About how often an update runs the plan."""


def chance_form(net: Network) -> ChanceForm:
    """A decision's table is its policy, which starts as a choice at random."""
    if not net.is_diagram:
        return ChanceForm(net, [], [], 1)
    diagram = Diagram(net, None, None)
    numbers = net.nodes
    nodes = {name: net.node(name) for name in net.nodes}
    for name, needed in diagram.needed(under_any_findings=True).items():
        nodes[name] = Node(
            name, nodes[name].states, tuple(sorted(needed, key=numbers.index)), UNSET
        )
    utilities = []
    lottery_passes = 0
    for name in net.utility_nodes:
        nodes[name], worth = _lottery(nodes[name])
        utilities.append({"node": numbers.index(name), "worth": worth})
        lottery_passes += int(np.count_nonzero(worth))
    solutions = 1 + sum(len(net.states(name)) for name in diagram.known)
    passes = solutions * (1 + len(diagram.known) * (1 + lottery_passes))
    decisions = list(map(numbers.index, diagram.known))
    return ChanceForm(Network(nodes.values()), decisions, utilities, passes)


def _lottery(utility: Node) -> tuple[Node, list[float]]:
    """A chance of the largest gain or of the largest loss, with the same expected value.

    With gains and losses apart, one huge penalty does not round the other utilities away.
    """
    values = utility.table[..., 0]
    gain = float(values.max(initial=0))
    loss = float(values.min(initial=0))
    gains = values.clip(min=0) / (gain or 1)
    losses = values.clip(max=0) / (loss or 1)
    table = np.stack([gains, losses, 1 - gains - losses], axis=-1)
    states = ("gain", "loss", "nothing")
    node = replace(utility, role="chance", states=states, distribution=unchecked(table))
    return node, [gain, loss, 0.0]
