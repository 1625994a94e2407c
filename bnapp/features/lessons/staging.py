"""Computing one step: what it shows, and its text with the numbers filled in."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from pydantic import ConfigDict, validate_call

from bnapp.features.lessons import exhibits
from bnapp.features.lessons.exhibits.base import Shown, Stage
from bnapp.features.lessons.files import Lesson, Setup, Slider, faults_named
from bnapp.state.document import Document
from bncore import BncoreError, Engine, Network
from bncore.data import percent
from bncore.errors import quoted
from bncore.inference import encode_findings
from bncore.model import Scenario, with_entry

MOVES = {1: "It rises", 0: "It stays the same", -1: "It falls"}
_BRACES = re.compile(r"\{(was )?([^{}]+)\}")
_EXHIBITS = {
    name: validate_call(config=ConfigDict(arbitrary_types_allowed=True))(exhibit)
    for name, exhibit in exhibits.BY_NAME.items()
}


class Play(NamedTuple):
    """What the student has changed since the action."""

    sliders: tuple[tuple[int, float], ...] = ()
    clicks: tuple[tuple[str, str | None], ...] = ()


class Script(NamedTuple):
    """A step as its author set it up. The student's later play changes none of this."""

    before: Shown
    after: Shown
    text: str
    question: str
    options: list[str]
    answer: str
    why: str


def _entry(network: Network, slider: Slider) -> tuple[int, ...]:
    parents = network.parents(slider.node)
    if set(slider.given) != set(parents):
        raise BncoreError(f"The slider's `given` must name these: {quoted(parents) or 'none'}.")
    states = slider.given | {slider.node: slider.state}
    return tuple(network.node(n).state_index(states[n]) for n in (*parents, slider.node))


def position(slider: Slider, setup: Setup, network: Network) -> float:
    if slider.node:
        return float(network.cpt(slider.node)[_entry(network, slider)])
    if setup.settings.get(slider.setting) not in slider.values:
        raise BncoreError(f'The setting "{slider.setting}" must start at one of its `values`.')
    return float(setup.settings[slider.setting])


def _with_entry(network: Network, slider: Slider, value: float) -> Network:
    table = with_entry(network.cpt(slider.node), _entry(network, slider), value)
    return network.set_cpt(slider.node, table)


def _document(lesson: Lesson, setup: Setup) -> Document:
    network = lesson.networks[setup.network]
    network = network.add_arc(*setup.add_arc) if setup.add_arc else network
    network = network.reverse_arc(*setup.reverse_arc) if setup.reverse_arc else network
    encode_findings(network, {n: v for v, n in enumerate(network.nodes)}, setup.evidence, setup.do)
    steps = tuple(Scenario({**step}) for step in setup.timeline)
    return Document(network, {**setup.evidence}, {**setup.do}, timeline=steps)


def _states(words: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in words.split(",") if part.strip()]
    states = {node.strip(): state.strip() for node, _, state in pairs}
    if len(states) < len(pairs):
        raise BncoreError(f"“{words}” names a node twice.")
    return states


def probability(words: str, document: Document) -> float:
    """Of `P(A = a, B = b | C = c)`. With no bar, it is given the findings on the canvas.

    With nothing after the bar, it is given nothing.
    """
    if not (found := re.fullmatch(r"P\(([^|]+=[^|]+)(?:\|(.*))?\)", words)):
        raise BncoreError(f"“{words}” is not of the form P(A = a) or P(A = a | B = b).")
    event, given = (_states(part or "") for part in found.groups())
    findings = (document.evidence, document.do) if found[2] is None else (given, {})
    return Engine(document.network.without_decisions()).probability(event, *findings)


def filled(template: str, now: Shown, before: Shown) -> str:
    def value(match: re.Match[str]) -> str:
        shown = before if match[1] else now
        name = match[2].strip()
        if name.startswith("P("):
            return percent(round(probability(name, shown.document), 14))
        if name not in shown.facts:
            known = ", ".join(shown.facts) or "none"
            raise BncoreError(f"There is no number called {{{name}}}. This exhibit has: {known}.")
        return shown.facts[name]

    if {"{", "}"} & set(_BRACES.sub("", template)):
        raise BncoreError(f"A brace has no partner in “{template[:80]}”.")
    return _BRACES.sub(value, template.strip())


@lru_cache(maxsize=64)
def script(lesson: Lesson, number: int, round: int = 0) -> Script:
    step = lesson.steps[number]
    with faults_named(f"{lesson.title}, step {number + 1}"):
        stage = Stage(_document(lesson, step), None, round)
        before = _EXHIBITS[step.exhibit](stage, **step.settings)
        stage = Stage(_document(lesson, step.after), before, round)
        after = _EXHIBITS[step.after.exhibit](stage, **step.after.settings)
        options = [filled(option, before, before) for option in step.options]
        answer = filled(step.answer, after, before)
        if step.watch:
            old, new = (probability(step.watch, each.document) for each in (before, after))
            options = [*MOVES.values()]
            answer = MOVES[(new > old + 1e-9) - (new < old - 1e-9)]
        if answer not in options:
            raise BncoreError(f"The answer, “{answer}”, is not among the options.")
        for slider in step.sliders:
            position(slider, step.after, stage.document.network)
        filled(step.live, after, before)
        text, question = (filled(each, before, before) for each in (step.text, step.question))
        return Script(
            before, after, text, question, options, answer, filled(step.why, after, before)
        )


@lru_cache(maxsize=64)
def played(lesson: Lesson, number: int, round: int, play: Play) -> Shown:
    step = lesson.steps[number]
    scripted = script(lesson, number, round)
    if play == Play():
        return scripted.after
    document = _document(lesson, step.after)
    settings = dict(step.after.settings)
    for place, value in play.sliders:
        slider = step.sliders[place]
        if slider.node:
            document = replace(document, network=_with_entry(document.network, slider, value))
        else:
            settings[slider.setting] = int(value)
    for node, state in play.clicks:
        document = document.with_finding(node, state, force=node in step.after.do)
    with faults_named("That cannot be shown"):
        return _EXHIBITS[step.after.exhibit](Stage(document, scripted.before, round), **settings)
