"""How a column's raw values become a node's states. It travels with the network."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from bncore.errors import BncoreError


@dataclass(frozen=True)
class Coding:
    cuts: tuple[float, ...] = ()
    """Rising cut points. A value equal to one belongs to the bin above it."""
    bins: tuple[str | None, ...] = ()
    """The state of each interval, lowest first; None where that state has been removed."""
    dates: bool = False
    """Whether the cuts are moments, in seconds since 1970."""
    pooled: tuple[str, ...] = ()
    pool: str | None = None
    """The state that stands for all the `pooled` values."""
    blank: str | None = None
    """The state that a blank stands for, if a blank says something."""

    def check(self, node: str, states: Collection[str]) -> None:
        rising = all(low < high for low, high in itertools.pairwise(self.cuts))
        if not (rising and all(map(math.isfinite, self.cuts))):
            raise BncoreError(f'The cut points of "{node}" must be rising numbers.')
        if (self.cuts or self.bins) and len(self.bins) != len(self.cuts) + 1:
            raise BncoreError(f'"{node}" needs one more bin than it has cut points.')
        for state in (*self.bins, self.pool, self.blank):
            if state is not None and state not in states:
                raise BncoreError(f'The coding of "{node}" names "{state}", which is not a state.')

    def renamed(self, state: str, name: str | None) -> Coding:
        def new(old: str | None) -> str | None:
            return name if old == state else old

        return replace(
            self, bins=tuple(map(new, self.bins)), pool=new(self.pool), blank=new(self.blank)
        )

    def state_of(self, value: object) -> str | None:
        """The state for a raw number, date or pooled value; None if it has none."""
        if str(value) in self.pooled:
            return self.pool
        try:
            number = seconds(value) if self.dates else float(value)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            return None
        if not self.bins or math.isnan(number):
            return None
        return self.bins[bisect.bisect_right(self.cuts, number)]


def seconds(moment: object) -> float:
    """A date, or its ISO text, in seconds since 1970. Without a time zone it counts as UTC."""
    if not isinstance(moment, datetime):
        moment = datetime.fromisoformat(
            moment.isoformat() if isinstance(moment, date) else str(moment)
        )
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
