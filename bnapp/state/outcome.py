"""The beliefs to show for a document, whatever state its findings are in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bncore
from bnapp.drawing import densities, utilities
from bnapp.state.document import Document, without
from bncore import Beliefs, BncoreError, Engine, ImpossibleEvidenceError
from bncore.decisions import Solution, decide
from bncore.errors import UndecidedError
from bncore.inference import Density, Mixture
from bncore.model import Observation


@dataclass(frozen=True)
class Outcome:
    beliefs: Beliefs
    problem: str = ""
    """Why the beliefs are not those of the current findings."""
    clash: tuple[str, ...] = ()
    solution: Solution | None = None
    unsolved: BncoreError | None = None
    """Why a diagram has no best policy yet. Its decisions are then taken at random."""
    earlier: Solution | None = None
    """While there is a problem, the solution that the beliefs belong to."""

    @cached_property
    def utilities(self) -> dict[str, dict[str, Any]]:
        """What to draw in the decision and utility nodes."""
        shown = self.solution or self.earlier
        return utilities.drawn(shown) if shown else {}

    @property
    def why_approximate(self) -> str:
        how = self.beliefs.approximation
        if how and how.cause and not how.warning:
            error = f"{100 * max(how.largest_error, how.mean_error):.2g}%"
            return f"Sampled (≈), with a standard error of up to {error}. {how.cause}"
        return f"{how.cause or 'This is too dense for exact inference.'} {how}" if how else ""


class Solver:
    """Remembers the engine and the last answer, so that a move or a rerun computes nothing."""

    def __init__(self) -> None:
        self._engine: Engine | None = None
        self._network = bncore.Network()
        self._question: tuple[object, ...] = ()
        self._outcome: Outcome | None = None
        self._prior: tuple[Engine, Beliefs] | None = None
        self._spans: dict[str, densities.Span] = {}
        self._drawn: tuple[Outcome, dict[str, dict[str, Any]]] | None = None

    def engine(self, network: bncore.Network) -> Engine:
        """For a diagram, with its decisions taken at random."""
        if self._engine is None or not (
            self._network is network or self._network.same_distribution(network)
        ):
            self._engine = Engine(network.without_decisions())
            self._network = network
        return self._engine

    def outcome(self, document: Document) -> Outcome:
        engine = self.engine(document.network)
        question = (engine, document.id, document.evidence, document.do)
        if self._outcome is None or question != self._question:
            try:
                self._outcome = _outcome(engine, document)
            except bncore.BncoreError as error:
                clash = (
                    error.clash
                    if isinstance(error, ImpossibleEvidenceError | UndecidedError)
                    else ()
                )
                beliefs = self._last_good(engine, document)
                last = self._outcome
                kept = last if last and self._question[0] is engine else None
                earlier = (kept.solution or kept.earlier) if kept else None
                self._outcome = Outcome(beliefs, str(error), tuple(clash), earlier=earlier)
            self._question = question
        return self._outcome

    def prior(self, network: bncore.Network) -> Beliefs:
        """With no findings."""
        engine = self.engine(network)
        if self._prior is None or self._prior[0] is not engine:
            self._prior = (engine, _beliefs(engine, {}, {}))
            self._spans = {}
        return self._prior[1]

    def densities(self, document: Document) -> dict[str, dict[str, Any]]:
        """What to draw for each continuous node."""
        outcome = self.outcome(document)
        if self._drawn is None or self._drawn[0] is not outcome:
            drawn = {}
            beliefs = outcome.beliefs
            for name in document.network.continuous_nodes:
                usual = self.prior(document.network)[name]
                now = beliefs[name]
                assert isinstance(usual, Density) and isinstance(now, Density)
                if name not in self._spans:
                    self._spans[name] = densities.span(usual)
                found = document.do.get(name, document.evidence.get(name))
                if isinstance(found, float):
                    now = Density(Mixture.at(found))  # Also while the findings are impossible.
                drawn[name] = densities.drawn(now, self._spans[name])
            self._drawn = outcome, drawn
        return self._drawn[1]

    def _last_good(self, engine: Engine, document: Document) -> Beliefs:
        if self._outcome and self._question[1] == document.id:
            last = self._outcome.beliefs
            if _states(last.network) == _states(engine.network):
                return last
        # Nothing earlier fits this network, as after a refresh: set the newest findings aside.
        evidence = document.evidence
        while True:
            try:
                return _beliefs(engine, evidence, document.do)
            except bncore.BncoreError as error:
                if not evidence:
                    return _beliefs(engine, {}, {})
                suspects = error.clash if isinstance(error, ImpossibleEvidenceError) else evidence
                evidence = without(evidence, [node for node in evidence if node in suspects][-1])


def _outcome(engine: Engine, document: Document) -> Outcome:
    unsolved = None
    if document.network.is_diagram:
        try:
            solution = decide(document.network, document.evidence, document.do)
            return Outcome(solution.beliefs, solution=solution)
        except ImpossibleEvidenceError, UndecidedError:
            raise
        except BncoreError as error:
            unsolved = error
    return Outcome(_beliefs(engine, document.evidence, document.do), unsolved=unsolved)


def _states(network: bncore.Network) -> list[tuple[str, list[str]]]:
    return [(node, network.states(node)) for node in network.nodes]


def _beliefs(
    engine: Engine, evidence: dict[str, Observation], do: dict[str, str | float]
) -> Beliefs:
    return bncore.infer(engine.network, evidence, do, engine=engine)
