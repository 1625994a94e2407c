"""A node whose parents' effects add up, so that it can have dozens of them.

A score is the intercept, plus an effect for each parent, plus one for each of a few pairs of
parents. A discrete node has a score per state, and their softmax is its probabilities. A continuous
node has one score, which is its mean.
"""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore import limits
from bncore.errors import BncoreError
from bncore.model import tables
from bncore.model.categorical import sample_each
from bncore.model.distributions.base import Declaration, Given
from bncore.model.distributions.compact import Compact
from bncore.model.distributions.gaussian import log_density
from bncore.model.distributions.softmax import log_softmax
from bncore.model.tables import Array


class Pair(NamedTuple):
    """What two discrete parents, given by their places, do together beyond their own effects."""

    first: int
    second: int
    effects: Array
    """[the first's state, the second's, score]."""


@dataclass(frozen=True, eq=False, repr=False)
class Additive(Compact):
    """The effects of a node's parents on its scores."""

    key = "additive"
    title = "additive"
    without_table = (
        f"{Compact.without_table} For a network of plain tables, learn with another method, such "
        'as "tan" (tree-augmented naive Bayes).'
    )

    parent_sizes: tuple[int, ...]
    intercept: Array
    """[score]. In a discrete node, −∞ makes a state impossible."""
    effects: tuple[Array, ...]
    """For each parent, [its state, score]. A continuous parent has one row, which is a slope."""
    pairs: tuple[Pair, ...] = ()

    def __post_init__(self) -> None:
        for part in self.numbers:
            tables.frozen(part)
        object.__setattr__(self, "size", self._size())
        object.__setattr__(self, "switch_sizes", tuple(filter(None, self.parent_sizes)))

    @abstractmethod
    def _size(self) -> int: ...

    @property
    def numbers(self) -> Sequence[Array]:
        return (self.intercept, *self.effects, *(pair.effects for pair in self.pairs))

    @property
    def free_parameters(self) -> int:
        # The intercept takes one state's share of each effect, and scores count only by their gaps.
        terms = 1 + sum(size - 1 if size else 1 for size in self.parent_sizes)
        for first, second, _ in self.pairs:
            terms += (self.parent_sizes[first] - 1) * (self.parent_sizes[second] - 1)
        return terms * (self.size - 1) if self.size else terms + 1

    def checked(self, declaration: Declaration) -> Self:
        name = declaration.name
        sizes = declaration.parent_sizes
        scores = len(declaration.states) or 1
        switches = [place for place, size in enumerate(sizes) if size]
        for first, second, _ in self.pairs:
            if first == second or first not in switches or second not in switches:
                raise BncoreError(f'Each pair of "{name}" needs two of its discrete parents.')
        shapes = [
            (scores,),
            *((size or 1, scores) for size in sizes),
            *((sizes[first], sizes[second], scores) for first, second, _ in self.pairs),
        ]
        is_same_kind = self.size == len(declaration.states) and len(self.effects) == len(sizes)
        if not is_same_kind or [part.shape for part in self.numbers] != shapes:
            raise BncoreError(
                f'"{name}" is additive, so it needs {scores} number(s) for its intercept, for each '
                'state of each parent and for each cell of a pair, and an "sd" if it is continuous.'
            )
        self.check_size(name, sizes)
        possible = self.intercept[self.intercept != -math.inf]
        parts = possible, *self.numbers[1:]
        if not (possible.size and all((np.abs(part) <= limits.NUMBER).all() for part in parts)):
            raise BncoreError(f'An effect on "{name}" is out of range. {limits.NUMBER_RULE}')
        return self if sizes == self.parent_sizes else replace(self, parent_sizes=sizes)

    def check_size(self, name: str, parent_sizes: Sequence[int]) -> None:
        tables.check_shape(name, (sum(parent_sizes) + 1, self.size or 1))

    def _intercepts(self, states: Sequence[NDArray[Any]]) -> Array:
        """[score, …], given arrays of the discrete parents' states that broadcast together."""
        places = [place for place, size in enumerate(self.parent_sizes) if size]
        by_place = dict(zip(places, states, strict=True))
        total = self.intercept.reshape(-1, *[1] * (np.ndim(states[0]) if states else 1))
        for place, own in by_place.items():
            total = total + self.effects[place].T.take(own, axis=1)
        for first, second, effects in self.pairs:
            cells = by_place[first].astype(np.intp) * effects.shape[1] + by_place[second]
            total = total + effects.reshape(-1, len(self.intercept)).T.take(cells, axis=1)
        return total

    @property
    def _slopes(self) -> Array:
        """[score, continuous parent]."""
        own = zip(self.effects, self.parent_sizes, strict=True)
        slopes = [effects[0] for effects, size in own if not size]
        return np.reshape(slopes, (len(slopes), len(self.intercept))).T

    def scores(self, given: Given) -> Array:
        """[score, case]."""
        total = self._intercepts(given.states)
        if given.values:
            total = total + self._slopes @ np.array(given.values)
        return np.broadcast_to(total, (len(self.intercept), given.cases))

    def _coefficient_table(self) -> Array:
        """With an axis per discrete parent, and then [score, the intercept and the slopes]."""
        intercepts = self._intercepts(np.indices(self.switch_sizes, sparse=True))
        table = np.empty((*self.switch_sizes, len(self.intercept), self._slopes.shape[1] + 1))
        table[..., 0] = np.moveaxis(intercepts, 0, -1)
        table[..., 1:] = self._slopes
        return table

    def depends_on(self, place: int) -> bool:
        parts = [self.effects[place], *(pair.effects for pair in self._pairs_of(place))]
        if self.size:
            parts = [part - part[..., :1] for part in parts]
        if not self.parent_sizes[place]:
            return bool(parts[0].any())
        return any((part != part[0]).any() for part in parts)

    def _pairs_of(self, place: int) -> list[Pair]:
        """Those that have this parent, turned so that it is the first."""
        turned = (
            Pair(second, first, effects.swapaxes(0, 1)) for first, second, effects in self.pairs
        )
        return [pair for pair in (*self.pairs, *turned) if pair.first == place]

    def cleared(self, size: int) -> Additive:
        """For a node with `size` states, or none: the same terms, with no effect yet."""
        scores = size or 1
        effects = tuple(np.zeros((len(each), scores)) for each in self.effects)
        pairs = tuple(
            pair._replace(effects=np.zeros((*pair.effects.shape[:2], scores)))
            for pair in self.pairs
        )
        kind = AdditiveLogit if size else AdditiveGaussian
        return kind(self.parent_sizes, np.zeros(scores), effects, pairs)

    def with_parent(self, size: int) -> Self:
        effects = (*self.effects, np.zeros((size or 1, len(self.intercept))))
        return replace(self, parent_sizes=(*self.parent_sizes, size), effects=effects)

    def without_parent(self, place: int, belief: Array | None) -> Self:
        """Its average effect becomes part of the intercept."""
        weights = self._row_weights(place, belief)
        effects = list(self.effects)
        for _, other, together in self._pairs_of(place):
            effects[other] = effects[other] + np.tensordot(weights, together, 1)
        pairs = tuple(pair for pair in self.pairs if place not in pair[:2])
        intercept = self.intercept + weights @ effects[place]
        averaged = replace(self, intercept=intercept, effects=tuple(effects), pairs=pairs)
        return averaged.with_parent_order([n for n in range(len(effects)) if n != place])

    def _row_weights(self, place: int, belief: Array | None) -> Array:
        """What each row of a parent's effects counts for, on average."""
        if size := self.parent_sizes[place]:
            return tables.normalised(np.ones(size) if belief is None else belief)
        return np.zeros(1) if belief is None else belief[:1]

    def with_parent_order(self, places: Sequence[int]) -> Self:
        return replace(
            self,
            parent_sizes=tuple(self.parent_sizes[place] for place in places),
            effects=tuple(self.effects[place] for place in places),
            pairs=tuple(
                Pair(places.index(first), places.index(second), effects)
                for first, second, effects in self.pairs
            ),
        )

    def with_parent_states(self, place: int, sources: Sequence[int]) -> Self:
        sizes = list(self.parent_sizes)
        sizes[place] = len(sources)
        effects = list(self.effects)
        effects[place] = effects[place].take(sources, axis=0)
        pairs = tuple(
            pair._replace(effects=pair.effects.take(sources, axis=pair[:2].index(place)))
            if place in pair[:2]
            else pair
            for pair in self.pairs
        )
        return replace(self, parent_sizes=tuple(sizes), effects=tuple(effects), pairs=pairs)

    def to_json(self) -> Any:
        return {
            # JSON has no infinity.
            "intercept": [None if n == -math.inf else n for n in self.intercept.tolist()],
            "effects": [effects.tolist() for effects in self.effects],
            "pairs": [
                {"parents": [first, second], "effects": effects.tolist()}
                for first, second, effects in self.pairs
            ],
        }

    @classmethod
    def from_json(cls, value: Any) -> Additive:
        given = dict(value)
        intercept = np.array([-math.inf if n is None else n for n in given["intercept"]])
        effects = tuple(_arrays(given["effects"]))
        listed = [dict(pair) for pair in given.get("pairs", ())]
        together = _arrays(pair["effects"] for pair in listed)
        pairs = tuple(
            Pair(pair["parents"][0], pair["parents"][1], own)
            for pair, own in zip(listed, together, strict=True)
        )
        # Checking it against its node tells which parents are continuous.
        parts = tuple(map(len, effects)), intercept, effects, pairs
        sd = given.get("sd")
        return AdditiveLogit(*parts) if sd is None else AdditiveGaussian(*parts, sd)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Additive):
            return False
        has_same_pairs = [pair[:2] for pair in self.pairs] == [pair[:2] for pair in other.pairs]
        return has_same_pairs and super().__eq__(other)

    __hash__ = Compact.__hash__


def _arrays(nested: Iterable[Any]) -> list[Array]:
    try:
        return [np.array(each, np.float64) for each in nested]
    except ValueError:
        raise BncoreError('The rows of "effects" must be equally long.') from None


class AdditiveLogit(Additive):
    """For a discrete node: multinomial logistic regression on its parents' states."""

    def _size(self) -> int:
        return len(self.intercept)

    def log_probabilities(self, given: Given) -> Array:
        """[state, case]. Where a continuous parent is NaN, every possible state is as likely."""
        scores = self.scores(given)
        if given.values:
            flat = np.where(self.intercept > -math.inf, 0, -math.inf)
            scores = np.where(np.isnan(scores), flat[:, None], scores)
        return log_softmax(scores, axis=0)

    def sample(self, given: Given, random: np.random.Generator) -> NDArray[Any]:
        return sample_each(np.exp(self.log_probabilities(given)), random)

    def log_probability(self, found: NDArray[Any], given: Given) -> Array:
        states = found.astype(np.intp)[None]
        return np.take_along_axis(self.log_probabilities(given), states, 0).ravel()

    def _full_table(self) -> Array:
        table = self._coefficient_table()
        return np.exp(log_softmax(table[..., 0])) if self.is_tabular else table

    def with_states(self, sources: Sequence[int | None]) -> Self:
        def restated(scores: Array, new: float) -> Array:
            padded = np.insert(scores, self.size, new, axis=-1)
            return padded.take([-1 if source is None else source for source in sources], axis=-1)

        intercept = restated(self.intercept, -math.inf)
        return replace(
            self,
            intercept=intercept if intercept.max() > -math.inf else np.zeros(len(sources)),
            effects=tuple(restated(effects, 0) for effects in self.effects),
            pairs=tuple(pair._replace(effects=restated(pair.effects, 0)) for pair in self.pairs),
        )


@dataclass(frozen=True, eq=False, repr=False)
class AdditiveGaussian(Additive):
    """For a continuous node: the score is its mean, and the noise is the same for all cases."""

    sd: float = 1.0

    def _size(self) -> int:
        return 0

    def checked(self, declaration: Declaration) -> Self:
        if not 0 < self.sd <= limits.NUMBER:
            raise BncoreError(f'"{declaration.name}" needs a standard deviation above 0.')
        return super().checked(declaration)

    def coefficients(self, given: Given) -> Array:
        """[term, case]: what a Gaussian node would have in each case's row."""
        rows = np.empty((self._slopes.size + 2, given.cases))
        rows[0] = self._intercepts(given.states)[0]
        rows[1:-1] = self._slopes.T
        rows[-1] = self.sd
        return rows

    def sample(self, given: Given, random: np.random.Generator) -> NDArray[Any]:
        return np.asarray(self.scores(given)[0] + self.sd * random.standard_normal(given.cases))

    def log_probability(self, found: NDArray[Any], given: Given) -> Array:
        return log_density(found - self.scores(given)[0], np.array(self.sd), 0)

    def is_density(self, given: Given) -> bool:
        return True

    def _full_table(self) -> Array:
        table = self._coefficient_table()[..., 0, :]
        return np.insert(table, table.shape[-1], self.sd, axis=-1)

    def without_parent(self, place: int, belief: Array | None) -> Self:
        """The spread of its effect becomes part of the noise."""
        effects = self.effects[place][:, 0]
        if self.parent_sizes[place]:
            weights = self._row_weights(place, belief)
            spread = math.sqrt(weights @ (effects - weights @ effects) ** 2)
        else:
            spread = 0 if belief is None else effects[0] * belief[1]
        return replace(super().without_parent(place, belief), sd=math.hypot(self.sd, spread))

    def with_states(self, sources: Sequence[int | None]) -> Self:
        raise BncoreError("A continuous node has no states.")

    def to_json(self) -> Any:
        return super().to_json() | {"sd": self.sd}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AdditiveGaussian) and self.sd == other.sd and super().__eq__(other)

    __hash__ = Compact.__hash__
