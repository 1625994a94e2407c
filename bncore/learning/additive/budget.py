"""Keeping a regression's time and memory in bounds, on tables that are very wide or very long."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bncore.data.encode.cases import BLANK, Cases
from bncore.learning.additive.terms import Block, blocks_of
from bncore.model.tables import Array, tally

_MOST_WEIGHTS = 900
_MOST_STEPS = 15
_DESIGN_CELLS = 20_000_000
_WORK = 4e9
"""Rows times weights squared, which is what one step of Newton's method costs."""


def free_scores(cases: Cases, target: str) -> int:
    return max(1, len(cases.states[cases.places[target]]) - 1)


def most_terms(cases: Cases, target: str) -> int:
    return _MOST_WEIGHTS // free_scores(cases, target)


def blocks_within(cases: Cases, target: str, columns: Sequence[str]) -> list[Block]:
    """The columns' blocks. With little room, numbers keep only their smoothest steps."""
    blocks = [block for column in columns for block in blocks_of(cases, column, _MOST_STEPS)]
    numbers = sum(block.kind == "steps" for block in blocks)
    room = most_terms(cases, target) - sum(block.size for block in blocks if block.kind == "main")
    if sum(block.size for block in blocks if block.kind == "steps") <= room or not numbers:
        return blocks
    steps = max(0, room // numbers)
    return [block for column in columns for block in blocks_of(cases, column, steps)]


class Rows(NamedTuple):
    cases: Cases
    log_rates: Array
    """For each score, the logarithm of the share of its state's rows that were taken."""
    share: float
    """That of all the rows with an answer."""


def rows_within(cases: Cases, target: str, columns: Sequence[str], seed: int) -> Rows:
    """Those with an answer. Of too many, a sample that thins the commonest states first.

    Such a sample changes a logit's intercepts, by `log_rates`, and nothing else.
    """
    answers = cases.codes[cases.places[target]]
    known = np.flatnonzero((answers != BLANK) & (cases.row_weights() > 0))
    terms = sum(block.size for name in columns for block in blocks_of(cases, name, _MOST_STEPS))
    terms = min(terms, most_terms(cases, target)) + 1
    most = min(_DESIGN_CELLS / terms, _WORK / (terms * free_scores(cases, target)) ** 2)
    counts = tally(answers[known], np.ones(len(known)), cases.sizes[cases.places[target]])
    rates = np.ones(len(counts))
    if len(known) > most:
        rising = np.sort(counts)
        even_shares = (most - (rising.cumsum() - rising)) / np.arange(len(counts), 0, -1)
        rates = np.minimum(even_shares.max() / np.maximum(counts, 1), 1)
        known = known[np.random.default_rng(seed).random(len(known)) < rates[answers[known]]]
    is_discrete = target not in cases.numbers
    return Rows(cases.take_rows(known), np.log(rates) * is_discrete, len(known) / counts.sum())
