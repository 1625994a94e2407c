"""An additive node as a chain of small tables, where its full table would be too large.

Each link adds some terms to a running score, which is held on a grid. A sum that falls between two
grid points is shared between them, so that its mean stays exact. That adds a little variance, for
which the last link allows.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore.errors import BncoreError
from bncore.model import tables
from bncore.model.distributions import Additive, Declaration, Link, Rule
from bncore.model.tables import Array

Response = Callable[[Array], Array]
"""From scores to the node's probabilities, on a new last axis."""


class Term(NamedTuple):
    """What one parent, or a pair of them, adds to the score."""

    places: tuple[int, ...]
    effects: Array


class Score(NamedTuple):
    """An additive node that depends on its parents through one number, the sum of the terms."""

    parent_sizes: tuple[int, ...]
    terms: list[Term]
    response: Response

    def probabilities(self, states: Sequence[NDArray[Any]]) -> Array:
        """The formula itself: […, state]."""
        parts = (term.effects[tuple(states[place] for place in term.places)] for term in self.terms)
        return self.response(np.asarray(sum(parts)))


class Chain(Rule):
    """A distribution that is given by its links. It is saved as a plain table, if that fits."""

    key = "table"
    title = "a chain over a running score"

    def __init__(self, parent_sizes: tuple[int, ...], links: list[Link]) -> None:
        super().__init__(parent_sizes, links[-1].table.shape[-1])
        self._links = links

    @property
    def numbers(self) -> Sequence[Array]:
        return [link.table for link in self._links]

    def checked(self, declaration: Declaration) -> Self:
        if (declaration.parent_sizes, len(declaration.states)) != (self.parent_sizes, self.size):
            raise BncoreError(f'This chain does not fit "{declaration.name}" and its parents.')
        return self

    def factors(self) -> list[Link]:
        return self._links

    def probabilities(self, states: Sequence[NDArray[Any]]) -> Array:
        (places, table), *later = self._links
        belief: Array = table[tuple(states[place] for place in places)]
        for places, table in later:
            rows = np.moveaxis(table, 0, -2)[tuple(states[place] for place in places)]
            belief = np.vecmat(belief, rows)
        return belief

    def to_json(self) -> Any:
        return self.tabulated().to_json()


def terms_of(additive: Additive, contrast: Array) -> list[Term]:
    """`contrast` weighs the node's scores into one. A pair takes in its parents' own effects."""
    own = {place: effects @ contrast for place, effects in enumerate(additive.effects)}
    terms = []
    for first, second, effects in additive.pairs:
        rows = own.pop(first, np.zeros(1))
        columns = own.pop(second, np.zeros(1))
        terms.append(Term((first, second), effects @ contrast + rows[:, None] + columns))
    return terms + [Term((place,), effects) for place, effects in own.items()]


def chained(score: Score, points: int) -> Chain:
    """The terms in their order, with at most so many `points` on each link's grid."""
    *early, last = score.terms
    grid: Array = np.zeros(())
    variance = 0.0
    links = []
    for places, effects in early:
        sums = np.add.outer(grid, effects)
        grid = np.unique(sums)
        if len(grid) > points:
            grid = np.linspace(grid[0], grid[-1], points)
        shares = np.stack([np.interp(sums, grid, point) for point in np.eye(len(grid))], axis=-1)
        variance += float(np.mean(shares * (grid - sums[..., None]) ** 2)) * len(grid)
        links.append(Link(places, shares))
    sums = np.add.outer(grid, last.effects)
    links.append(Link(last.places, _sharpened(score.response, sums, math.sqrt(variance))))
    return Chain(score.parent_sizes, links)


def _sharpened(response: Response, scores: Array, sd: float) -> Array:
    """Noise in the score blurs the response. This takes as much blur off beforehand."""
    blurred = (response(scores - sd) + response(scores + sd)) / 2
    exact = response(scores)
    # In the tails a state must stay possible.
    return tables.normalised(np.maximum(2 * exact - blurred, exact / 2))
