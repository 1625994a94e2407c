"""The segments in which a target is highest and lowest.

The best of thousands of candidates owes part of its rate to luck. So the search sees half of the
cases, and the other half must then confirm each condition of what it found.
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
_CANDIDATES = 20
"""More than are shown, since some will fail, or be cut down to the same segment."""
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
_DOUBT = 10
"""Imaginary cases with the overall variance, since a few cases can all be alike by luck."""
_MOST_OVERLAP = 0.5
_MOST_CANDIDATE_OVERLAP = 0.8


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


def _overlap(inside: Mask, earlier: Mask, weights: NDArray[np.floating]) -> float:
    """The share of the smaller one's cases that are in both."""
    return float(weights @ (inside & earlier) / min(weights @ inside, weights @ earlier))


class _Search:
    """Over all single conditions and pairs, and the best pairs with each third condition.

    A candidate is a parent, of none to two conditions, and one more. Its numbers are a cell of the
    product of two matrices, which say which cases meet each parent and each condition.
    """

    def __init__(self, conditions: list[_Condition], rows: NDArray[np.intp], seen: Outcome) -> None:
        self._members = np.array([each.holds(rows) for each in conditions])
        self._floats = self._members.astype(np.float32)
        self._weights = seen.weights[rows].astype(np.float32)
        ranks = seen.ranks[rows].astype(np.float32)
        self._terms = np.array([self._weights * ranks**power for power in range(3)])
        self._least = max(_LEAST_CASES, _LEAST_SHARE * float(self._weights.sum()))
        # About the best that luck gives among so many conditions, in standard errors.
        self._bar = max(1, np.sqrt(2 * np.log(len(conditions))) - 0.75)
        self._columns = np.array([each.grouping.column for each in conditions])
        self._short: list[Choice] = [(), *((each,) for each in range(len(conditions)))]
        self._short_tallies = self._tallies(self._short)

    def _cases_in(self, choice: Choice) -> Mask:
        return np.asarray(self._members[list(choice)].all(axis=0))

    def _tallies(self, parents: list[Choice]) -> Array:
        """[the count or the sum of ranks or of their squares, parent, further condition]"""
        inside = np.array(list(map(self._cases_in, parents)))
        return np.array([(inside * each) @ self._floats.T for each in self._terms], np.float64)

    def _merits(self, parents: list[Choice], tallies: Array, sign: int) -> Array:
        counts, sums, squares = tallies
        sizes = np.maximum(counts, self._least)
        # Near a rate of 0 or 1, a candidate's own variance is far below the overall variance of 1.
        variances = (np.maximum(squares - sums**2 / sizes, 0) + _DOUBT) / (sizes + _DOUBT)
        errors = np.sqrt(np.minimum(variances, 1) / sizes)
        merits: Array = sign * sums / sizes - _CAUTION * errors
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
        counts, sums, squares = (self._terms @ sides.T).astype(np.float64)
        if not counts.all():
            return 0.0
        variance = squares.sum() / counts.sum() - (sums.sum() / counts.sum()) ** 2
        if variance < 1e-5:
            return 0.0
        means = sums / counts
        return float((means[0] - means[1]) / np.sqrt(variance * (1 / counts).sum()))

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
            if len(found) == _CANDIDATES or merits[parent, last] <= 0:
                break
            merits[parent, last] = -np.inf
            choice = self._pruned((*parents[parent], last), sign)
            inside = self._cases_in(choice)
            overlaps = (_overlap(inside, each, self._weights) for each in found.values())
            if not choice or max(overlaps, default=0) > _MOST_CANDIDATE_OVERLAP:
                continue
            found[choice] = inside
            shared = (in_parent[:, inside] * self._weights[inside]) @ self._floats[:, inside].T
            smaller = np.minimum(tallies[0], self._weights @ inside)
            merits[shared > _MOST_CANDIDATE_OVERLAP * smaller] = -np.inf
        return list(found)


def _half_of(weights: Array, random: np.random.Generator) -> Array:
    """A row that counts several cases is split, as so many rows would be."""
    whole, rest = np.divmod(weights, 1)
    drawn = random.binomial(np.minimum(whole, 2**53).astype(np.int64), 0.5)
    return np.asarray(drawn + rest * random.integers(0, 2, len(weights)))


def _meeting(conditions: Sequence[_Condition], cases: int) -> Mask:
    inside = np.ones(cases, dtype=bool)
    for condition in conditions:
        inside &= condition.holds(slice(None))
    return inside


def _confirmed(
    conditions: list[_Condition], unseen: Outcome, sign: int, level: float
) -> list[_Condition]:
    """Less those that the unseen cases do not bear out; none unless the rest pass at `level`."""
    cases = len(unseen.values)

    def p_value(inside: Mask, others: Mask) -> float:
        sides = inside, others & ~inside
        return unseen.p_value(*sides[::sign])

    kept = list(conditions)
    inside = _meeting(kept, cases)
    while len(kept) > 1:
        rests = (kept[:place] + kept[place + 1 :] for place in range(len(kept)))
        p_values = [p_value(inside, _meeting(rest, cases)) for rest in rests]
        if max(p_values) <= LEVEL:
            break
        del kept[np.argmax(p_values)]
        inside = _meeting(kept, cases)
    is_enough = unseen.weights @ inside >= _LEAST_CASES
    return kept if is_enough and p_value(inside, _meeting((), cases)) <= level else []


def _most_extreme(
    candidates: list[list[_Condition]], outcome: Outcome, unseen: Outcome, sign: int
) -> list[Segment]:
    """A few that share few cases, and do not owe their rates to those."""
    measured = []
    for conditions in filter(None, candidates):
        inside = _meeting(conditions, len(outcome.values))
        labels = ["", " and ".join(map(str, conditions))]
        rates = [each.rates(inside.astype(np.intp), labels)[1] for each in (outcome, unseen)]
        states = {each.grouping.column: each.labels for each in conditions}
        # The tests are of ranks, and a mean can lie on the other side.
        if all(sign * (each.rate - outcome.mean) > 0 for each in rates):
            measured.append((Segment(states, *rates), inside))
    measured.sort(key=lambda each: -sign * each[0].whole.rate)
    kept: list[tuple[Segment, Mask]] = []
    is_new = np.ones(len(outcome.values), dtype=bool)
    for segment, inside in measured:
        if any(_overlap(inside, earlier, outcome.weights) > _MOST_OVERLAP for _, earlier in kept):
            continue
        sides = is_new & inside, is_new & ~inside
        if len(kept) < _SEGMENTS and outcome.p_value(*sides[::sign]) <= LEVEL:
            kept.append((segment, inside))
            is_new &= ~inside
    return [segment for segment, _ in kept]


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
        passed = [_confirmed(each, unseen, sign, level) for each in chosen]
        return _most_extreme(passed, outcome, unseen, sign)

    return confirmed(1), confirmed(-1)
