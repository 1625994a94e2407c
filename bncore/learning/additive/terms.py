"""How columns enter an additive regression: as blocks of terms, each with one prior variance.

A category is one block, in which no state is special. A number is a slope and a block of steps
between its bins, so that it comes out straight unless the data bend it. Every term has mean zero,
which is what a blank gets until more is known about it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from bncore.data import literals
from bncore.data.encode.cases import BLANK, Cases
from bncore.learning.logit import contrasts
from bncore.model.tables import Array, normalised, tally

Kind = Literal["main", "steps", "pair"]

_PAIR_STEPS = 3


@dataclass(frozen=True, eq=False)
class Basis:
    column: str
    terms: Array
    """[state, term]. For a continuous column, one row by which its values are multiplied."""
    centre: float = 0
    """A continuous column's mean."""

    def design(self, cases: Cases, expected: Mapping[str, Array]) -> Array:
        """[term, row]. `expected` has, for the rows in which a column is blank, its belief."""
        codes = cases.codes[cases.places[self.column]]
        beliefs = expected.get(self.column)
        if self.column in cases.numbers:
            values = cases.numbers[self.column].copy()
            values[codes == BLANK] = self.centre if beliefs is None else beliefs
            return np.asarray(self.terms.T * (values - self.centre))
        # A blank's −1 picks the last column.
        design: Array = np.pad(self.terms.T, [(0, 0), (0, 1)]).take(codes, axis=1)
        if beliefs is not None:
            design[:, codes == BLANK] = (beliefs @ self.terms).T
        return design


@dataclass(eq=False)
class Block:
    kind: Kind
    bases: tuple[Basis, ...]
    """One; or two for a pair, whose terms are the products of theirs."""
    variance: float = 0.3
    weights: Array = field(default_factory=lambda: np.zeros((0, 0)))
    """[score, term], once it is fitted."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(basis.column for basis in self.bases)

    @property
    def size(self) -> int:
        return math.prod(basis.terms.shape[1] for basis in self.bases)

    def design(self, cases: Cases, expected: Mapping[str, Array]) -> Array:
        first, *others = (basis.design(cases, expected) for basis in self.bases)
        return (first[:, None] * others[0]).reshape(self.size, -1) if others else first

    @property
    def effects(self) -> Array:
        """[state, score]; for a pair, [the first's state, the second's, score]."""
        terms = [basis.terms for basis in self.bases]
        weights = self.weights.reshape(-1, *(own.shape[1] for own in terms))
        if len(terms) == 1:
            return np.asarray(terms[0] @ weights.T)
        return np.asarray(terms[0] @ weights @ terms[1].T).transpose(1, 2, 0)


def shares_of(cases: Cases, column: str) -> Array:
    """Each state's share of the filled cells."""
    place = cases.places[column]
    counts = tally(cases.codes[place] + 1, cases.row_weights(), cases.sizes[place] + 1)
    return normalised(counts[1:])


def _positions(cases: Cases, column: str) -> Array | None:
    """Where the states lie on a scale, if they are three or more rising bins or numbers.

    A last state that stands for a blank has no place there, and is left out.
    """
    states = cases.states[cases.places[column]]
    coding = cases.codings[cases.places[column]]
    if coding and coding.blank == states[-1]:
        states = states[:-1]
    if len(states) < 3:
        return None
    if (means := cases.bin_means.get(column)) is not None:
        return np.asarray(means / np.abs(means).max())
    if coding and coding.bins == states:
        cuts = np.array(coding.cuts) / max(map(abs, coding.cuts))
        ends = 1.5 * cuts[0] - cuts[1] / 2, 1.5 * cuts[-1] - cuts[-2] / 2
        return np.array([ends[0], *(cuts[1:] + cuts[:-1]) / 2, ends[1]])
    numbers = [literals.read_number(state, ".") for state in states]
    values = np.array([number.value if number else math.nan for number in numbers])
    return values / np.abs(values).max() if (np.diff(values) > 0).all() else None


def _standardised(terms: Array, shares: Array) -> Array:
    """Centred, and with variances that add up to 1."""
    centred = terms - shares @ terms
    return np.asarray(centred / (math.sqrt((shares @ centred**2).sum()) or 1))


def _steps(shares: Array) -> Array:
    """A random walk over the states, as its principal components, the smoothest first."""
    steps = _standardised(np.tri(len(shares), len(shares) - 1, -1), shares)
    directions = np.linalg.svd(np.sqrt(shares)[:, None] * steps, full_matrices=False).Vh
    return np.asarray(steps @ directions.T)


def blocks_of(cases: Cases, column: str, most_steps: int | None = None) -> list[Block]:
    if column in cases.numbers:
        values = cases.numbers[column]
        is_filled = ~np.isnan(values)
        shares = normalised(cases.row_weights() * is_filled)
        centre = float(shares[is_filled] @ values[is_filled])
        sd = math.sqrt(shares[is_filled] @ (values[is_filled] - centre) ** 2)
        return [Block("main", (Basis(column, np.array([[1 / sd if sd else 0]]), centre),))]
    shares = shares_of(cases, column)
    positions = _positions(cases, column)
    if positions is None:
        terms = contrasts(len(shares)).T
        return [Block("main", (Basis(column, terms - shares @ terms),))]
    on_scale = shares[: len(positions)]

    def block(kind: Kind, terms: Array) -> Block:
        return Block(kind, (Basis(column, np.pad(terms, [(0, len(shares) - len(terms)), (0, 0)])),))

    blocks = [
        block("main", _standardised(positions[:, None], normalised(on_scale))),
        block("steps", _steps(normalised(on_scale))[:, :most_steps]),
    ]
    if len(on_scale) < len(shares):
        blocks.append(
            block("main", (np.arange(len(shares)) == len(on_scale))[:, None] - shares[-1])
        )
    return [each for each in blocks if each.size]


def pair_basis(cases: Cases, column: str) -> Basis:
    """A discrete column's terms for products with another's. A number keeps its smoothest few."""
    blocks = blocks_of(cases, column, _PAIR_STEPS)
    return next((block for block in blocks if block.kind == "steps"), blocks[0]).bases[0]


def pair_block(cases: Cases, first: str, second: str) -> Block:
    return Block("pair", (pair_basis(cases, first), pair_basis(cases, second)))
