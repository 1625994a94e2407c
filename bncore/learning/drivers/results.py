"""What `drivers` returns."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from bncore.display import Displayed
from bncore.errors import UnknownNameError, counted, quoted

Direction = Literal["rises", "falls", "differs", "none"]


@dataclass(frozen=True)
class Rate:
    """The target among some cases."""

    label: str
    """Which cases, such as a state of a column."""
    count: float
    rate: float
    """The share that have the target's state; the mean, if the target is a number."""
    interval: tuple[float, float]
    """95%: Wilson's for a share, and Student's for a mean."""


@dataclass(frozen=True)
class Driver:
    """How the target goes with one column."""

    column: str
    source: str
    """The table's column that it comes from: itself, unless it is a part of a date."""
    rates: tuple[Rate, ...]
    """For each state or bin that occurs. Blanks come last, as "(blank)"."""
    strength: float
    """The share of the variance of the target's ranks that the column accounts for, less what so
    many states would account for by chance."""
    p_value: float
    """Of there being no link, allowing for the number of columns."""
    direction: Direction
    """Whether the target "rises" or "falls" along ordered states, or just "differs" between them.
    It is "none" if the column is no different from chance, at the 1% level."""
    highest: Rate
    """With `lowest`, among the states that have enough cases to tell."""
    lowest: Rate

    def __repr__(self) -> str:
        return f'<Driver "{self.column}": {self.direction}, strength {self.strength:.3f}>'


@dataclass(frozen=True)
class Segment:
    """Cases that meet one to three conditions, among which the target is high or low."""

    conditions: dict[str, tuple[str, ...]]
    """For each column, the labels of the states that belong."""
    whole: Rate
    """Among all such cases of the table. The search saw half of them, which can flatter it."""
    held_out: Rate
    """Among those that the search did not see: the rate to expect of new cases."""

    @property
    def label(self) -> str:
        """The conditions in words."""
        return self.whole.label

    def __repr__(self) -> str:
        return f"<Segment {self.label}: {self.whole.rate:.3g}, {self.whole.count:,.0f} cases>"


@dataclass(frozen=True, eq=False)
class Drivers(Displayed):
    """What goes with a target. Index it by a column's name for that column's `Driver`."""

    target: str
    state: str | None
    """The state whose rate is given; None if the target is a number."""
    states: tuple[str, ...]
    """All those of the target that occur."""
    overall: Rate
    """Among all cases whose target is not blank."""
    ranked: tuple[Driver, ...]
    """Strongest first, and then those that are no different from chance."""
    highest: tuple[Segment, ...]
    """Up to three segments, the most extreme first; and so for `lowest`."""
    lowest: tuple[Segment, ...]
    giveaways: dict[str, str]
    """Columns that all but state the target, with the reason. No segment uses them, and a date
    stands for its parts."""
    left_out: dict[str, str]
    """Columns that were not looked at, with the reason."""
    notes: list[str]
    """What bears on the answer, in words."""

    @property
    def found(self) -> list[Driver]:
        """The columns that differ from chance, strongest first."""
        return [each for each in self.ranked if each.direction != "none"]

    def to_frame(self) -> pd.DataFrame:
        """One row for each state of each column, in the order of their rank."""
        rows = [
            (each.column, at.label, at.count, at.rate, *at.interval, each.strength, each.direction)
            for each in self.ranked
            for at in each.rates
        ]
        measure = "mean" if self.state is None else "rate"
        names = ["column", "state", "count", measure, "low", "high", "strength", "direction"]
        return pd.DataFrame(rows, columns=names)

    def __getitem__(self, column: str) -> Driver:
        for each in self.ranked:
            if each.column == str(column):
                return each
        raise UnknownNameError(f'"{column}" is not among the columns that were ranked.')

    def __repr__(self) -> str:
        subject = self.target if self.state is None else f"{self.target} = {self.state}"
        segments = len(self.highest) + len(self.lowest)
        if not (self.found or segments):
            return f"<Drivers of {subject}: nothing predicts it>"
        names = quoted((each.column for each in self.found), 3) or "no single column"
        return f"<Drivers of {subject}: {names}; {counted(segments, 'segment')}>"
