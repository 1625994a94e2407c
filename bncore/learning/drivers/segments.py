"""The segments in which a target is highest and lowest.

The best of thousands of candidates owes part of its rate to luck. So the search sees half of the
cases, and the other half then confirms and measures what it found.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.learning.drivers.association import LEVEL
from bncore.learning.drivers.rates import Grouping, Outcome
from bncore.learning.drivers.results import Segment
from bncore.model.tables import Array

Mask = NDArray[np.bool_]
Choice = tuple[int, ...]
"""Conditions, by their places in the list of all."""

_SEGMENTS = 3
_LEAST_SHARE = 0.02
_LEAST_CASES = 10
"""In each half."""
_MOST_CONDITIONS = 300
_MOST_SEARCHED_ROWS = 20_000
_MOST_CUTS = 10
_BEAM = 80
_MOST_TRIED = 300
_CAUTION = 3
"""The standard errors by which a candidate is marked down, so that a small one has to do better."""
_MOST_OVERLAP = 0.5


class _Condition(NamedTuple):
    grouping: Grouping
    states: range

    def holds(self, rows: NDArray[np.intp] | slice) -> Mask:
        groups = self.grouping.groups[rows]
        return (groups >= self.states.start) & (groups < self.states.stop)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.grouping.labels[self.states.start : self.states.stop]

    def __str__(self) -> str:
        grouping = self.grouping
        first = self.states.start
        end = self.states.stop
        if grouping.cuts and first == 0:
            return f"{grouping.column} {grouping.cuts[end - 1][0]}"
        if grouping.cuts and end == grouping.steps:
            return f"{grouping.column} {grouping.cuts[first - 1][1]}"
        if len(self.states) == 1:
            return f"{grouping.column} = {self.labels[0]}"
        return f"{grouping.column} = {self.labels[0]} to {self.labels[-1]}"


def _conditions(groupings: Sequence[Grouping], weights: Array) -> Iterator[_Condition]:
    """Each state alone, and each end of a scale, if enough cases meet it."""
    total = weights.sum()
    for grouping in groupings:
        counts = np.bincount(grouping.groups, weights, len(grouping.labels))
        steps = grouping.steps
        cuts = range(1, steps, 1 + steps // _MOST_CUTS)
        spans = [range(state, state + 1) for state in range(len(counts))]
        spans += [span for cut in cuts for span in (range(cut), range(cut, steps))]
        for span in dict.fromkeys(spans):
            if _LEAST_SHARE <= counts[span.start : span.stop].sum() / total < 1 - 1e-9:
                yield _Condition(grouping, span)


class _Search:
    """Over all single conditions and pairs, and the best pairs with each third condition.

    A candidate is a parent, of none to two conditions, and one more. Its numbers are a cell of the
    product of two matrices, which say which cases meet each parent and each condition.
    """

    def __init__(self, conditions: list[_Condition], rows: NDArray[np.intp], seen: Outcome) -> None:
        self._members = np.array([each.holds(rows) for each in conditions])
        self._floats = self._members.astype(np.float32)
        self._weights = seen.weights[rows].astype(np.float32)
        self._weighted_ranks = self._weights * seen.ranks[rows].astype(np.float32)
        self._least = max(_LEAST_CASES, _LEAST_SHARE * float(self._weights.sum()))
        # A little over the best that luck gives among so many conditions, in standard errors.
        self._bar = np.sqrt(2 * np.log(len(conditions))) + 0.5
        self._columns = np.array([each.grouping.column for each in conditions])
        self._short: list[Choice] = [(), *((each,) for each in range(len(conditions)))]
        self._short_tallies = self._tallies(self._short)

    def _cases_in(self, choice: Choice) -> Mask:
        return np.asarray(self._members[list(choice)].all(axis=0))

    def _tallies(self, parents: list[Choice]) -> Array:
        """[the count or the sum of ranks, parent, further condition]"""
        inside = np.array(list(map(self._cases_in, parents)))
        terms = self._weights, self._weighted_ranks
        return np.array([(inside * each) @ self._floats.T for each in terms], dtype=np.float64)

    def _merits(self, parents: list[Choice], tallies: Array, sign: int) -> Array:
        counts, sums = tallies
        sizes = np.maximum(counts, self._least)
        merits: Array = sign * sums / sizes - _CAUTION / np.sqrt(sizes)
        merits[counts < self._least] = -np.inf
        for own, parent in zip(merits, parents, strict=True):
            for place in parent:
                own[self._columns == self._columns[place]] = -np.inf
        return merits

    def _beam(self, sign: int) -> list[Choice]:
        """Each condition with its best partner, so that the pairs are not all of one kind."""
        pairs = self._merits(self._short, self._short_tallies, sign)[1:]
        firsts = np.argsort(-pairs.max(axis=1), kind="stable")[:_BEAM]
        return [(int(first), int(pairs[first].argmax())) for first in firsts]

    def _pruned(self, choice: Choice, sign: int) -> Choice:
        """Less the conditions that add nothing clear to the others, the least clear first."""
        while choice:
            gains = [sign * self._gain(choice, place) for place in choice]
            if min(gains) >= self._bar:
                break
            choice = tuple(place for place in choice if place != choice[np.argmin(gains)])
        return choice

    def _gain(self, choice: Choice, place: int) -> float:
        """In standard errors, over the cases that fail this condition alone."""
        others = self._cases_in(tuple(each for each in choice if each != place))
        sides = np.array([others & self._members[place], others & ~self._members[place]])
        counts = sides @ self._weights
        if not counts.all():
            return 0.0
        means = sides @ self._weighted_ranks / counts
        return float((means[0] - means[1]) / np.sqrt((1 / counts).sum()))

    def _repeats(self, inside: Mask, earlier: Mask) -> bool:
        smaller = min(self._weights @ inside, self._weights @ earlier)
        return bool(self._weights @ (inside & earlier) > _MOST_OVERLAP * smaller)

    def best(self, sign: int) -> list[Choice]:
        """A few that share few cases. `sign` is 1 for a high target, and -1 for a low one."""
        beam = self._beam(sign)
        parents = self._short + beam
        tallies = np.concatenate([self._short_tallies, self._tallies(beam)], axis=1)
        merits = self._merits(parents, tallies, sign)
        in_parent = np.array(list(map(self._cases_in, parents)))
        found: dict[Choice, Mask] = {}
        for _ in range(_MOST_TRIED):
            parent, last = divmod(int(merits.argmax()), merits.shape[1])
            if len(found) == _SEGMENTS or merits[parent, last] <= 0:
                break
            merits[parent, last] = -np.inf
            choice = self._pruned((*parents[parent], last), sign)
            inside = self._cases_in(choice)
            if not choice or any(self._repeats(inside, each) for each in found.values()):
                continue
            found[choice] = inside
            shared = (in_parent[:, inside] * self._weights[inside]) @ self._floats[:, inside].T
            smaller = np.minimum(tallies[0], self._weights @ inside)
            merits[shared > _MOST_OVERLAP * smaller] = -np.inf
        return list(found)


def _half_of(weights: Array, random: np.random.Generator) -> Array:
    """A row that counts several cases is split, as so many rows would be."""
    whole, rest = np.divmod(weights, 1)
    drawn = random.binomial(np.minimum(whole, 2**53).astype(np.int64), 0.5)
    return np.asarray(drawn + rest * random.integers(0, 2, len(weights)))


def _confirmed(
    conditions: list[_Condition], outcome: Outcome, unseen: Outcome, sign: int, level: float
) -> Segment | None:
    inside = np.all([each.holds(slice(None)) for each in conditions], axis=0).astype(np.intp)
    if unseen.weights @ inside < _LEAST_CASES or unseen.association(inside).p_value > level:
        return None
    labels = ["", " and ".join(map(str, conditions))]
    held_out = unseen.rates(inside, labels)[1]
    if sign * (held_out.rate - outcome.mean) <= 0:
        return None
    states = {each.grouping.column: each.labels for each in conditions}
    return Segment(states, outcome.rates(inside, labels)[1], held_out)


def segments(groupings: Sequence[Grouping], outcome: Outcome) -> tuple[list[Segment], ...]:
    """The highest, and the lowest. Of very many columns, only the first are used."""
    random = np.random.default_rng(0)
    seen = outcome.reweighted(_half_of(outcome.weights, random))
    unseen = outcome.reweighted(outcome.weights - seen.weights)
    conditions = list(islice(_conditions(groupings, outcome.weights), _MOST_CONDITIONS))
    if not conditions or seen.weights.sum() < 2 * _LEAST_CASES:
        return [], []
    rows = np.flatnonzero(seen.weights)
    if len(rows) > _MOST_SEARCHED_ROWS:
        rows = np.sort(random.choice(rows, _MOST_SEARCHED_ROWS, replace=False))
    search = _Search(conditions, rows, seen)
    found = {sign: search.best(sign) for sign in (1, -1)}
    level = LEVEL / max(1, sum(map(len, found.values())))

    def confirmed(sign: int) -> list[Segment]:
        chosen = ([conditions[place] for place in sorted(choice)] for choice in found[sign])
        passed = filter(None, (_confirmed(each, outcome, unseen, sign, level) for each in chosen))
        return sorted(passed, key=lambda segment: -sign * segment.held_out.rate)

    return confirmed(1), confirmed(-1)
