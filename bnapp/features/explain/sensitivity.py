"""Sensitivity of the target: to further findings, and to the entries of the tables."""

import streamlit as st

import bncore
from bnapp.drawing import figures
from bnapp.drawing.charts import inference as charts
from bnapp.runtime import jobs
from bnapp.state.workspace import Workspace
from bnapp.widgets import question, text
from bncore.data import percent

_MOST_CANDIDATES = 14


def to_findings(work: Workspace) -> None:
    document = work.document
    with question.row():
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
    first = next(iter(best))
    share = min(1, best[first] / result.entropy)
    text.say(
        f"Observe {first} next. On average it removes {percent(share)} of the uncertainty "
        f"about {target}, which is now {result.entropy:.3f} bits."
    )
    texts = [f"{bits:.3g}" for bits in best.values()]
    charts.ranking(best, texts, f"Mutual information with {target}, in bits", "next")
    if idle := [node for node in result.bits if node not in useful]:
        text.small(f"These can tell nothing about it now: {figures.listed(idle, 20)}.")


def to_parameters(work: Workspace) -> None:
    document = work.document
    with question.row():
        target = question.target(work)
        state = question.state(work, target)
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
    first = result.entries[0]
    text.say(
        f"{subject} is {percent(result.answer)}. It hangs most on {first} = {first.value:.3g}: at "
        f"{first.values[0]:.3g} it would be {percent(first.answers[0])}, and at "
        f"{first.values[1]:.3g} it would be {percent(first.answers[1])}."
    )
    charts.tornado(result, subject, factor)
