"""Acting on a probability: the threshold that the costs call for, and what comes of one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bncore.arguments import as_choice, as_number
from bncore.errors import BncoreError
from bncore.model.tables import Array

DIGITS = 12
"""Probabilities that agree to so many decimals are tied; the rest is the noise of arithmetic."""


@dataclass(frozen=True)
class Costs:
    """What each of the two mistakes costs, in any one unit. A right answer costs nothing.

    >>> bncore.Costs(false_alarm=10, miss=40).threshold
    0.2

    Elkan (2001), "The foundations of cost-sensitive learning".
    """

    false_alarm: float = 1.0
    """Of flagging a case that does not have the state."""
    miss: float = 1.0
    """Of not flagging one that has it."""

    def __post_init__(self) -> None:
        if not as_number(self.false_alarm, "false_alarm") + as_number(self.miss, "miss"):
            raise BncoreError("At least one of the two mistakes must cost more than zero.")

    @property
    def threshold(self) -> float:
        """The probability from which flagging a case is expected to cost less than leaving it."""
        return self.false_alarm / (self.false_alarm + self.miss)


@dataclass(frozen=True)
class Confusion:
    """What comes of flagging the cases in which a state's probability reaches a threshold.

    >>> outcome = bncore.Confusion(hits=30, false_alarms=10, misses=20, correct_rejections=140)
    >>> outcome.precision, outcome.recall, outcome.cost(bncore.Costs(miss=4))
    (0.75, 0.6, 0.45)
    """

    hits: float
    """Cases that are flagged and have the state."""
    false_alarms: float
    """Flagged, without the state."""
    misses: float
    """Not flagged, with the state."""
    correct_rejections: float
    """Not flagged, without the state."""

    @property
    def flagged(self) -> float:
        """The number of cases that are flagged."""
        return self.hits + self.false_alarms

    @property
    def total(self) -> float:
        """The number of cases."""
        return self.flagged + self.misses + self.correct_rejections

    @property
    def precision(self) -> float:
        """The share of flagged cases that have the state. NaN if none is flagged."""
        return self.hits / (self.flagged or math.nan)

    @property
    def recall(self) -> float:
        """The share of cases with the state that are flagged. NaN if none has it."""
        return self.hits / (self.hits + self.misses or math.nan)

    def cost(self, costs: Costs) -> float:
        """What the mistakes cost, on average per case."""
        return (self.false_alarms * costs.false_alarm + self.misses * costs.miss) / self.total


def reaches(probabilities: Array, threshold: float) -> NDArray[np.bool_]:
    return probabilities.round(DIGITS) >= np.round(threshold, DIGITS)


def with_threshold(
    predictions: pd.DataFrame, states: Sequence[str], state: str, threshold: float
) -> pd.DataFrame:
    """A result of `predict` that names `state` wherever its probability reaches `threshold`.

    The other rows get the most probable of the other `states`. A new column records the threshold.
    """
    if not states:
        raise BncoreError("A threshold is for a state's probability, and the target is continuous.")
    place = states.index(as_choice(str(state), "state", states))
    chances = predictions.iloc[:, 1 : len(states) + 1].to_numpy(np.float64, copy=True)
    is_blank = np.isnan(chances[:, place])
    chances[:, place] = np.where(reaches(chances[:, place], threshold), np.inf, -np.inf)
    best = np.where(is_blank, -1, chances.argmax(axis=1))
    result = predictions.copy(deep=False)
    result[predictions.columns[0]] = pd.Categorical.from_codes(best, pd.Index(states))
    result.insert(len(states) + 1, f"threshold for {predictions.columns[place + 1]}", threshold)
    return result
