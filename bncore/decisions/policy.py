"""What to do at one decision, with nothing in the table that makes no difference."""

import itertools
import math
from collections.abc import Iterator, Mapping

import numpy as np
lazy import pandas as pd

from bncore.arguments import as_names
from bncore.decisions.elimination import Choice
from bncore.display import Displayed
from bncore.errors import UnknownNameError, quoted
from bncore.inference.compiled import Compiled
from bncore.inference.factors import Factor
from bncore.inference.kernel.contraction import Contraction
from bncore.model.node import Node

ROUNDING = 1e-13
Rule = tuple[dict[str, list[str]], str]
"""States that some nodes may have, and the option to take then."""


def tied_with_best(values: np.ndarray) -> np.ndarray:
    """Along the last axis, up to rounding. A huge penalty on one option must not blur the rest."""
    top = values.max(axis=-1, keepdims=True)
    return np.asarray(values >= top - ROUNDING * (np.abs(top) + min(1, np.abs(values).max())))


class Policy(Mapping[tuple[str, ...], str], Displayed):
    """The best option for each combination of the `given` nodes' states that can arise."""

    committed = False

    def __init__(
        self, decision: Node, given: list[Node], best: np.ndarray, possible: np.ndarray
    ) -> None:
        self.decision = decision.name
        self.options = decision.states
        self.given = tuple(n.name for n in given)
        self.states = tuple(n.states for n in given)
        self.best = best
        self.possible = possible
        """Which options are best, on a last axis; and which rows can arise."""

    @classmethod
    def fixed(cls, decision: Node, option: int) -> Policy:
        """That of a decision which is committed to one option."""
        policy = cls(decision, [], np.arange(len(decision.states)) == option, np.array(True))
        policy.committed = True
        return policy

    @classmethod
    def of(cls, compiled: Compiled, choice: Choice) -> Policy:
        """From what each option is worth, leaving out the nodes that change no choice."""
        (*scope, decision), values = choice.utilities
        best = tied_with_best(values)
        possible = np.ones(values.shape[:-1], dtype=bool)
        if scope and any(factor.logs.min() == -math.inf for factor in choice.chances):
            flat = [Factor((v,), np.zeros(compiled.sizes[v])) for v in scope]
            possible = (
                Contraction(choice.chances + flat, compiled.sizes, tuple(scope)).total > -math.inf
            )
        best |= ~possible[..., None]
        # Decisions go first: what was seen after them usually tells what was decided.
        for variable in sorted(scope, key=lambda v: bool(compiled.parents[v])):
            axis = scope.index(variable)
            if (merged := best.all(axis=axis)).any(axis=-1).all():
                best = np.asarray(merged)
                possible = np.asarray(possible.any(axis=axis))
                scope.remove(variable)
        node, *given = map(compiled.network.node, compiled.named([decision, *scope]))
        return cls(node, given, best, possible)

    def __getitem__(self, states: str | tuple[str, ...]) -> str:
        listed = as_names(states, "states")
        if len(listed) != len(self.given) or not all(
            map(tuple.__contains__, self.states, listed, strict=True)
        ):
            raise UnknownNameError(
                f'For "{self.decision}", give a state of each: {quoted(self.given) or "nothing"}.'
            )
        return self.options[
            int(self.best[tuple(map(tuple.index, self.states, listed, strict=True))].argmax())
        ]

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return itertools.compress(itertools.product(*self.states), self.possible.flat)

    def __len__(self) -> int:
        return int(self.possible.sum())

    def to_frame(self) -> pd.DataFrame:
        """Options that are equally good are joined by "or"."""
        ties = (
            " or ".join(itertools.compress(self.options, row)) for row in self.best[self.possible]
        )
        return pd.DataFrame(
            [(*row, tie) for row, tie in zip(self, ties, strict=True)],
            columns=[*self.given, self.decision],
        )

    def rules(self) -> Iterator[Rule]:
        """The table as few conditions. The first options come first, and win ties."""
        return self._rules({}, list(range(len(self.given))), self.best)

    def _rules(
        self, condition: dict[str, list[str]], axes: list[int], best: np.ndarray
    ) -> Iterator[Rule]:
        if (always := best.reshape(-1, len(self.options)).all(axis=0)).any():
            yield condition, self.options[always.argmax()]
            return

        def settled(place: int) -> int:
            parts = np.moveaxis(best, place, 0).reshape(best.shape[place], -1, len(self.options))
            return sum(bool(part.all(axis=0).any()) for part in parts)

        place = max(range(len(axes)), key=settled)
        alike: dict[bytes, tuple[np.ndarray, list[str]]] = {}
        for state, part in zip(self.states[axes[place]], np.moveaxis(best, place, 0), strict=True):
            if not part.all():
                alike.setdefault(part.tobytes(), (part, []))[1].append(state)
        for part, states in alike.values():
            yield from self._rules(
                condition | {self.given[axes[place]]: states},
                axes[:place] + axes[place + 1 :],
                part,
            )

    def sentences(self) -> Iterator[str]:
        """Each of the rules in words."""
        for condition, option in self.rules():
            when = " and ".join(
                f"{node} is {' or '.join(states)}" for node, states in condition.items()
            )
            verb = f"If {when}, choose" if when else "Choose"
            if self.committed:
                verb = "Committed to"
            yield f"{verb} “{option}”."

    def __repr__(self) -> str:
        return f"{self.decision}: {' '.join(itertools.islice(self.sentences(), 20))}"
