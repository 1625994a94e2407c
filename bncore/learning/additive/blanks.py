"""Blanks that say something about the target, such as a score that was never asked for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from bncore.data.encode.cases import BLANK, Cases
from bncore.data.encode.columns import unused_name
from bncore.learning.additive.bins import standardised_answers
from bncore.model.coding import Coding

_LEVEL = 0.001
_LEAST_SHARE = 0.02
"""Of the target's variance. For less, it is not worth misreading a value that is merely unknown."""
_FEWEST_CASES = 20
"""With a blank, and without."""


def telling_blanks(cases: Cases, target: str, columns: Sequence[str]) -> list[str]:
    """The discrete columns in whose blank rows the target clearly differs, by a χ² test."""
    answers = standardised_answers(cases, target)
    weights = cases.row_weights() * (cases.codes[cases.places[target]] != BLANK)
    total = weights.sum()
    statistics = {}
    for name in (column for column in columns if column not in cases.numbers):
        is_blank = cases.codes[cases.places[name]] == BLANK
        blanks = weights @ is_blank
        if min(blanks, total - blanks) >= _FEWEST_CASES:
            statistic = ((answers @ is_blank) ** 2).sum() * total / (blanks * (total - blanks))
            statistics[name] = statistic
    freedom = max(1, len(answers) - 1)
    return [
        name
        for name, statistic in statistics.items()
        if chdtrc(freedom, statistic) < _LEVEL / len(statistics)
        and statistic > _LEAST_SHARE * total * freedom
    ]


def with_blank_states(cases: Cases, names: Sequence[str]) -> Cases:
    """In these columns, a blank is a last state of its own."""
    states = list(cases.states)
    codings = list(cases.codings)
    codes = cases.codes.copy()
    for place in map(cases.places.__getitem__, names):
        missing = unused_name("missing", list(states[place]))
        codes[place] = np.where(codes[place] == BLANK, len(states[place]), codes[place])
        states[place] = (*states[place], missing)
        codings[place] = replace(codings[place] or Coding(), blank=missing)
    return replace(cases, states=tuple(states), codings=tuple(codings), codes=codes)
