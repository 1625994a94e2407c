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
    """Follows long work, and can stop it from another thread. Pass it as `watch`.

    A search that is stopped returns its best graph so far. Work with no useful partial result
    raises a `BncoreError`.

    >>> net = bncore.read_network("assets/examples/sprinkler.bn.json")
    >>> watch = bncore.Watch()
    >>> watch.stop.set()
    >>> bncore.learn(bncore.sample(net, 100, seed=0), watch=watch).stopped
    True
    """

    on_progress: Callable[[float, str], None] | None = None
    """Called with `fraction` and `activity`, in the thread that does the work."""
    stop: threading.Event = field(default_factory=threading.Event)
    """Set this to stop the work."""
    steps: list[Step] = field(default_factory=list)
    """Grows while a search runs."""
    fraction: float = 0.0
    """How much is done, from 0 to 1. It never falls."""
    activity: str = ""
    """What is being done, in a few words."""

    def __repr__(self) -> str:
        state = ", stopped" if self.stopped else ""
        return f"<Watch: {self.fraction:.0%} done{state}>"

    @property
    def stopped(self) -> bool:
        """Whether `stop` has been set."""
        return self.stop.is_set()

    def check(self) -> None:
        """Raise `StoppedError` if it has been stopped."""
        if self.stopped:
            raise StoppedError("Stopped before there was a result.")

    def report(self, fraction: float, activity: str) -> None:
        """Record progress, and pass it on to `on_progress`."""
        self.fraction = min(1.0, max(self.fraction, fraction))
        self.activity = activity
        if self.on_progress:
            self.on_progress(self.fraction, activity)

    def part(self, start: float, end: float, label: str = "", share_steps: bool = False) -> Watch:
        """A watch for one stage, whose progress fills this one's from `start` to `end`.

        A `label` stands in for the stage's own activities. With `share_steps`, a search in the
        stage adds to this one's `steps`.
        """

        def report(fraction: float, activity: str) -> None:
            self.report(start + (end - start) * fraction, label or activity)

        return Watch(report, self.stop, self.steps if share_steps else [])
