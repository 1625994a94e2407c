"""An additive node's numbers, as one effect for each state of each parent."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from bncore.errors import BncoreError
from bncore.inference.beliefs import Beliefs
from bncore.model.network import Network
from bncore.model.tables import Array


class Term(NamedTuple):
    """What one parent, or one pair of parents, adds."""

    parents: tuple[str, ...]
    states: list[tuple[str, ...]]
    """For each effect, the parents' states. A continuous parent has none, and one slope."""
    effects: Array
    """[row of `states`, score]."""

    def spread(self, beliefs: Beliefs) -> float:
        """The largest sd of its effect on a score, with its parents taken as independent."""
        if self.states == [()]:
            _, sd = beliefs.array(self.parents[0])
            return float(sd * abs(self.effects).max())
        shares = functools.reduce(np.outer, map(beliefs.array, self.parents)).ravel()
        deviations = self.effects - shares @ self.effects
        return float(np.sqrt(shares @ deviations**2).max())


def additive_terms(net: Network, name: str, later: bool = False) -> list[Term]:
    """The terms of an additive node: each parent in order, and then the pairs."""
    node = net.later(name) if later else net.node(name)
    if not (additive := node.additive):
        raise BncoreError(f'"{name}" is not additive.')
    switches = net.parent_states(name, later)

    def term(places: tuple[int, ...], effects: Array) -> Term:
        parents = tuple(node.parents[place] for place in places)
        states = itertools.product(*(switches[each] for each in parents if each in switches))
        return Term(parents, list(states), effects.reshape(-1, effects.shape[-1]))

    return [
        *(term((place,), effects) for place, effects in enumerate(additive.effects)),
        *(term((first, second), effects) for first, second, effects in additive.pairs),
    ]


def against_the_rest(scores: Array, state: int) -> Array:
    """One state's score less the mean of the others'. With two states, this is its log odds."""
    others = np.delete(scores, state, axis=-1)
    return np.asarray(scores[..., state] - others.sum(axis=-1) / max(others.shape[-1], 1))
