"""Following long work from another thread, and stopping it."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from bncore.errors import BncoreError

Arc = tuple[str, str]


@dataclass(frozen=True)
class Step:
    """One change that a search made to its graph, and the score afterwards."""

    score: float
    added: tuple[Arc, ...]
    removed: tuple[Arc, ...]
    move: str


def replay(steps: Iterable[Step]) -> list[Arc]:
    """The graph after some steps."""
    arcs: set[Arc] = set()
    for step in steps:
        arcs = arcs.difference(step.removed).union(step.added)
    return sorted(arcs)


class StoppedError(BncoreError):
    """Work that has no useful partial result was stopped."""


@dataclass
class Watch:
    """Pass one to long work. A search that is stopped returns its best graph so far."""

    on_progress: Callable[[float, str], None] | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    steps: list[Step] = field(default_factory=list)
    """Grows while a search runs."""
    fraction: float = 0.0
    activity: str = ""

    @property
    def stopped(self) -> bool:
        return self.stop.is_set()

    def check(self) -> None:
        if self.stopped:
            raise StoppedError("Stopped before there was a result.")

    def report(self, fraction: float, activity: str) -> None:
        self.fraction = min(1.0, max(self.fraction, fraction))
        self.activity = activity
        if self.on_progress:
            self.on_progress(self.fraction, activity)

    def part(self, start: float, end: float, label: str = "", share_steps: bool = False) -> Watch:
        """A watch for one stage, whose progress fills this one's from `start` to `end`."""

        def report(fraction: float, activity: str) -> None:
            self.report(start + (end - start) * fraction, label or activity)

        return Watch(report, self.stop, self.steps if share_steps else [])
