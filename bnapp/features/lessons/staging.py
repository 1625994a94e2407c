"""Computing one step: what it shows, and its text with the numbers filled in."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from pydantic import ConfigDict, validate_call

from bnapp.features.lessons import exhibits, markup
from bnapp.features.lessons.exhibits.base import Shown, Stage
from bnapp.features.lessons.files import Lesson, Setup, Slider, Step, faults_named
from bnapp.features.lessons.markup import Rich
from bnapp.features.lessons.probabilities import probability
from bnapp.state.document import Document
from bncore import BncoreError, Network
from bncore.data import number_text, parse_number, percent
from bncore.errors import quoted
from bncore.inference import encode_findings
from bncore.model import Scenario, with_entry

MOVES = {1: "It rises", 0: "It stays the same", -1: "It falls"}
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
    text: Rich
    question: Rich
    options: list[str]
    labels: list[Rich]
    """The options as they are drawn."""
    numeric: dict[str, float] | None
    """In place of options: the `value`, its `tolerance`, and whether it `isProbability`."""
    answer: str
    why: Rich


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


def value_of(words: str, now: Shown, before: Shown) -> str:
    """The text for what stands between a pair of braces."""
    shown = before if words.startswith("was ") else now
    name = words.removeprefix("was ").strip()
    if name.startswith("P("):
        return percent(round(probability(name, shown.document), 14))
    if name not in shown.facts:
        known = ", ".join(shown.facts) or "none"
        raise BncoreError(f"There is no number called {{{name}}}. This exhibit has: {known}.")
    return shown.facts[name]


def filled(template: str, now: Shown, before: Shown) -> Rich:
    return markup.rich(template, lambda words: value_of(words, now, before))


def _numeric(step: Step, number: float | str, after: Shown) -> tuple[dict[str, float], str]:
    """What a typed answer is held against, and the right one in words."""
    if isinstance(number, str):
        is_computed = number.startswith("P(")
        value = probability(number, after.document) if is_computed else parse_number(number)
        value = round(value, 14)
        # A whole point would let 0 pass for the chance of something rare.
        usual = min(0.01, value / 10)
        words = percent(value)
    else:
        value = number
        usual = abs(value) / 100
        words = number_text(value)
    tolerance = usual if step.tolerance is None else step.tolerance
    return {"value": value, "tolerance": tolerance, "isProbability": isinstance(number, str)}, words


@lru_cache(maxsize=64)
def script(lesson: Lesson, number: int, round: int = 0) -> Script:
    step = lesson.steps[number]
    with faults_named(f"{lesson.title}, step {number + 1}"):
        stage = Stage(_document(lesson, step), None, round)
        before = _EXHIBITS[step.exhibit](stage, **step.settings)
        stage = Stage(_document(lesson, step.after), before, round)
        after = _EXHIBITS[step.after.exhibit](stage, **step.after.settings)
        labels = [filled(option, before, before) for option in step.options]
        answer = markup.plain(filled(step.answer, after, before))
        if step.watch:
            old, new = (probability(step.watch, each.document) for each in (before, after))
            labels = [*MOVES.values()]
            answer = MOVES[(new > old + 1e-9) - (new < old - 1e-9)]
        options = [markup.plain(label) for label in labels]
        numeric = None
        if step.number is not None:
            numeric, answer = _numeric(step, step.number, after)
        elif answer not in options:
            raise BncoreError(f"The answer, “{answer}”, is not among the options.")
        for slider in step.sliders:
            position(slider, step.after, stage.document.network)
        filled(step.live, after, before)
        text, question = (filled(each, before, before) for each in (step.text, step.question))
        why = filled(step.why, after, before)
        return Script(before, after, text, question, options, labels, numeric, answer, why)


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
