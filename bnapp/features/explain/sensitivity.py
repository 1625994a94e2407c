"""Sensitivity of the target: to further findings, and to the entries of the tables."""

import streamlit as st

import bncore
from bnapp.drawing import figures
from bnapp.drawing.charts import inference as charts
from bnapp.runtime import jobs
from bnapp.state.workspace import Workspace
from bnapp.widgets import question, text
from bnapp.widgets.tabs import Container
from bncore.data import percent
from bncore.inference import Sensitivity

_MOST_CANDIDATES = 14


def to_findings(work: Workspace, controls: Container) -> None:
    document = work.document
    with controls:
        target = question.target(work)
    result = jobs.answer(
        "next",
        (document, target),
        lambda w: bncore.mutual_information(
            document.network, target, document.evidence, document.do, w
        ),
    )
    if not result:
        return
    useful = {node: bits for node, bits in result.bits.items() if bits > 0}
    if not useful:
        text.say(f"Given the findings, no other node can tell anything more about {target}.")
        return
    best = dict(list(useful.items())[:_MOST_CANDIDATES])
    texts = figures.numbers(best.values())
    first, *tied = figures.tied_with_first(dict(zip(best, texts, strict=True)))
    share = min(1, best[first] / result.entropy)
    about = "" if result.exact else "≈"
    advice = (
        f"Observe {first} next. On average it removes {about}{percent(share)} of the uncertainty "
        f"about {target}, which is now {about}{result.entropy:.3g} bits."
    )
    if tied:
        advice += f" It is tied with {figures.listed(tied)}."
    text.say(advice)
    title = f"Mutual information with {target}, in bits"
    charts.ranking(best, texts, title if result.exact else f"{title} (sampled)", "next")
    if idle := [node for node in result.bits if node not in useful]:
        text.small(f"These can tell nothing about it now: {figures.listed(idle, 20)}.")


def to_parameters(work: Workspace, controls: Container) -> None:
    document = work.document
    with controls:
        target = question.target(work)
        state = question.target_state(work, target)
        factor = st.selectbox(
            "If the odds are off by", [1.25, 1.5, 2, 5, 10], 2, "{:g}×".format, width=280
        )
    result = jobs.answer(
        "sensitivity",
        (document, target, state, factor),
        lambda _: bncore.sensitivity(
            document.network, target, state, document.evidence, document.do, factor
        ),
    )
    if not result:
        return
    subject = question.probability_given_findings(document, f"{target} = {state}")
    if not result.entries:
        text.say(f"{subject} is {percent(result.answer)}, whatever any entry between 0 and 1 is.")
        return
    text.say(f"{subject} {_verdict(result)}")
    charts.tornado(result, subject, factor)


def _verdict(result: Sensitivity) -> str:
    first = result.entries[0]
    value, lower, higher = figures.probabilities([first.value, *first.values])
    now, at_lower, at_higher = figures.percents([result.answer, *first.answers])
    verdict = (
        f"is {now}. It hangs most on {first} = {value}: at {lower} it would be {at_lower}, and at "
        f"{higher} it would be {at_higher}."
    )
    swings = figures.numbers(abs(each.answers[1] - each.answers[0]) for each in result.entries)
    _, *tied = figures.tied_with_first(dict(zip(map(str, result.entries), swings, strict=True)))
    if tied:
        verdict += f" That entry is tied with {figures.listed(tied, 3)}."
    return verdict
