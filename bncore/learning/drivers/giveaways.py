"""Columns that give the target away, such as a copy of it or a date that only leavers have.

A column is judged by the share of the mistakes of a blind guess that it does away with (Goodman and
Kruskal's lambda). Each case is guessed from the other cases, so many values alone achieve nothing.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bncore.data.encode.cases import BLANK, Cases
from bncore.learning.drivers.association import Labels, standard_ranks
from bncore.model.tables import Array

_NEARLY_ALL = 0.9
_CORRELATION = 0.98
_PURE = 0.99
_FEWEST = 10
"""Cases that a blind guess gets wrong. With fewer, a column can be right by chance."""


def giveaways(cases: Cases, target: str) -> dict[str, str]:
    """The columns that all but state the target, each with the reason as a clause.

    A number is judged best if it is continuous in `cases`, since bins can hide a threshold.
    """
    is_filled = cases.take_columns([target]).codes[0] != BLANK
    known = cases.take_rows(is_filled & (cases.row_weights() > 0))
    others = [name for name in cases.names if name != target] if known.rows else []
    reasons = {name: _reason(known, name, target) for name in others}
    return {name: reason for name, reason in reasons.items() if reason}


def told_by_blanks(target: str) -> str:
    """The reason of a column whose values add nothing to its being filled in."""
    return f'whether it is blank tells "{target}"'


def _reason(cases: Cases, name: str, target: str) -> str:
    pair = cases.take_columns([name, target])
    is_filled = pair.codes[0] != BLANK
    if is_filled.all():
        return _by_value(pair)
    if not is_filled.any():
        return ""
    if _blanks_tell(pair, is_filled):
        return told_by_blanks(target)
    if reason := _by_value(pair.take_rows(is_filled)):
        return f"where it is filled in, {reason}"
    if not pair.numbers and _by_state(pair.codes[0] + 1, pair.codes[1], pair.row_weights()):
        return f'its values and blanks together tell "{target}"'
    return ""


def _blanks_tell(pair: Cases, is_filled: NDArray[np.bool_]) -> bool:
    groups = is_filled.astype(np.intp)
    weights = pair.row_weights()
    if (values := pair.numbers.get(pair.names[1])) is not None:
        return bool(_by_thresholds(values, groups, weights))
    counts = _crossed(groups, pair.codes[1], weights)
    blind = _blind_mistakes(counts.sum(axis=0))
    # A reason for leaving is given by leavers alone, though not by all of them.
    is_pure = counts.max(axis=1) >= _PURE * counts.sum(axis=1)
    is_one_sided = is_pure.any() and blind >= 2 * max(_FEWEST, _mistakes(counts))
    return bool(is_one_sided or _by_state(groups, pair.codes[1], weights))


def _by_value(pair: Cases) -> str:
    name, target = pair.names
    own, outcome = pair.codes
    weights = pair.row_weights()
    if name in pair.numbers and target in pair.numbers:
        correlation = _correlation(pair.numbers[name], pair.numbers[target], weights)
        if abs(correlation) < _CORRELATION:
            return ""
        return f'it moves in step with "{target}" (rank correlation {correlation:.3f})'
    if name in pair.numbers:
        where = _by_thresholds(pair.numbers[name], outcome, weights)
        return where and f'a threshold on it tells "{target}" {where}'
    if target in pair.numbers:
        where = _by_thresholds(pair.numbers[target], own, weights)
        return where and f'it says in which range "{target}" lies, {where}'
    where = _by_state(own, outcome, weights)
    return where and f'its value tells "{target}" {where}'


def _crossed(groups: Labels, labels: Labels, weights: Array) -> Array:
    """Counts by [group, label]."""
    width = int(labels.max()) + 1
    size = (int(groups.max()) + 1) * width
    counts = np.bincount(groups.astype(np.intp) * width + labels, weights, size)
    return counts.astype(np.float64).reshape(-1, width)


def _blind_mistakes(counts: Array) -> float:
    return float(counts.sum() - counts.max())


def _mistakes(counts: Array) -> float:
    """Of guessing each case as the commonest label among the others of its group."""
    ordered = np.sort(np.pad(counts, ((0, 0), (1, 0))), axis=1)
    first = ordered[:, -1]
    second = ordered[:, -2]
    return float(counts.sum() - first[first - 1 > second].sum())


def _verdict(mistakes: float, allowance: float, counts: Array) -> str:
    """How often the guess is right, in words; nothing if that is not nearly always."""
    blind = _blind_mistakes(counts)
    if blind < _FEWEST or mistakes + allowance > (1 - _NEARLY_ALL) * blind + 1e-9:
        return ""
    wrong = mistakes / counts.sum()
    return "in every row" if wrong < 1e-9 else f"in {min(1 - wrong, 0.999):.1%} of the rows"


def _by_state(groups: Labels, labels: Labels, weights: Array) -> str:
    counts = _crossed(groups, labels, weights)
    plain = float(counts.sum() - counts.max(axis=1).sum())
    return _verdict(plain, _mistakes(counts) - plain, counts.sum(axis=0))


def _by_thresholds(values: Array, labels: Labels, weights: Array) -> str:
    """Line the labels up along the values, with the best threshold between each two neighbours."""
    _, places = np.unique(values, return_inverse=True)
    counts = np.bincount(labels, weights).astype(np.float64)
    present = np.flatnonzero(counts)
    centres = np.bincount(labels, weights * places)[present] / counts[present]
    lined_up = present[centres.argsort()]
    cuts = []
    for lower, upper in pairwise(lined_up):
        is_either = (labels == lower) | (labels == upper)
        votes = np.where(labels[is_either] == lower, 1, -1) * weights[is_either]
        cuts.append(np.bincount(places[is_either], votes).cumsum().argmax())
    guesses = lined_up[np.searchsorted(np.sort(cuts), places)]
    # A fitted threshold can be put to suit one case.
    return _verdict(float(weights[guesses != labels].sum()), len(cuts), counts)


def _correlation(one: Array, other: Array, weights: Array) -> float:
    """Spearman's; 0 if a few cases alone differ from the rest."""
    _, places = np.unique(other, return_inverse=True)
    if _blind_mistakes(np.bincount(places, weights).astype(np.float64)) < _FEWEST:
        return 0.0
    products = standard_ranks(one, weights) * standard_ranks(other, weights)
    return float(np.average(products, weights=weights))
