"""Beliefs side by side: seeing against doing, and named sets of findings."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from bnapp.drawing import figures, player
from bnapp.drawing.charts import inference as charts
from bnapp.drawing.films.film import Film, Frame, bars_of, on_network
from bnapp.runtime import jobs
from bnapp.state.document import Document
from bnapp.state.workspace import Workspace
from bnapp.widgets import question, text
from bncore import (
    Beliefs,
    BncoreError,
    Engine,
    ImpossibleEvidenceError,
    Watch,
    infer,
    intervention_caveat,
)
from bncore.data import percent
from bncore.errors import counted
from bncore.graph import ancestral_set, parents_of
from bncore.model import Scenario

_PAIR_ABOVE = player.ABOVE + 92


def _answers(engine: Engine, documents: list[Document], watch: Watch) -> list[Beliefs | str]:
    """For each, its beliefs or the reason that it has none."""
    answers: list[Beliefs | str] = []
    for done, document in enumerate(documents):
        watch.check()
        watch.report(done / len(documents), "Working out beliefs")
        try:
            answers.append(infer(engine.network, document.evidence, document.do, engine=engine))
        except ImpossibleEvidenceError as error:
            answers.append(str(error))
    return answers


def _still(document: Document, beliefs: Beliefs, before: Beliefs, target: str) -> Film:
    frame = Frame(bars=bars_of(beliefs), nodes={target: {"tone": "partner", "tag": "target"}})
    film = on_network(document, [frame], approximate=not beliefs.exact, marks=bars_of(before))
    return replace(film, legend=[("mark", "before")], click="", hint="")


def _contrast(
    document: Document, cause: str, target: str, before: Beliefs, seen: Beliefs, done: Beliefs
) -> str:
    gaps = abs(seen.array(target) - done.array(target))
    if not (seen.exact and done.exact):
        return f"These beliefs are not exact. {seen.approximation or done.approximation}"
    if gaps.max() < 1e-12:
        return f"For {target}, seeing {cause} and setting it come to the same thing."
    state = document.network.states(target)[int(gaps.round(12).argmax())]
    contrast = (
        f"The chance of {target} = {state} is {percent(seen[target][state])} if {cause} is seen, "
        f"and {percent(done[target][state])} if it is set. "
        f"Seeing {cause} also tells about its causes; setting it cuts it off from them."
    )
    if cause in ancestral_set(parents_of(document.network), [target]):
        return contrast
    contrast += f" It is not a cause of {target}"
    if abs(done.array(target) - before.array(target)).max() > 1e-9:
        contrast += ", and moves it only by helping to explain the findings"
    return f"{contrast}."


def see_or_do(work: Workspace) -> None:
    document = work.document
    network = work.network
    before = work.outcome.beliefs
    with question.row():
        target = question.target(work)
        options = [node for node in question.open_nodes(document) if node != target]
        if not options:
            raise BncoreError("This needs two nodes with no finding: one to set, and one to watch.")
        # The two differ only for a node with an unknown cause, and most plainly near the target.
        unknown = {target, *options}
        near = {*network.parents(target), *network.children(target)}
        telling = max(
            options, key=lambda n: (not unknown.isdisjoint(network.parents(n)), n in near)
        )
        cause = question.node(work, "cause", "See or set", options, telling)
        state = question.state(work, cause, "to")
    pair = [document.with_finding(cause, state, force) for force in (False, True)]
    answers = jobs.answer("see-do", pair, partial(_answers, work.solver.engine(network), pair))
    if not answers:
        return
    seen, done = answers
    with st.container(gap="xsmall"):
        if isinstance(seen, Beliefs) and isinstance(done, Beliefs):
            text.say(_contrast(document, cause, target, before, seen, done))
        if caveat := intervention_caveat(network, [cause]):
            text.say(caveat, "warning")
    titles = f"Seeing {cause} = {state}", f"Doing: do({cause} = {state})"
    for side, column in enumerate(st.columns(2, gap="small")):
        with column, st.container(gap="xsmall"):
            text.heading(titles[side])
            answer = answers[side]
            if isinstance(answer, str):
                text.say(answer, "warning")
            else:
                make = partial(_still, pair[side], answer, before, target)
                player.make_and_show(f"see-do-{side}", (pair, target), make, _PAIR_ABOVE)


def _keep(work: Workspace) -> None:
    document = work.document
    number = len(work.network.scenarios) + 1
    described = figures.listed(figures.findings(document).values(), 3) or f"Scenario {number}"
    name = st.session_state["scenario-name"].strip() or described
    with work.acting():
        work.edit(work.network.add_scenario(name, document.evidence, document.do))
        st.session_state["scenario-name"] = ""


def _scenario_list(work: Workspace, documents: dict[str, Document]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "A name for the current findings", key="scenario-name", placeholder="Optional"
        )
        st.button("Keep", type="primary", on_click=_keep, args=(work,))
    if not documents:
        text.small(
            "Keep a set of findings, change them, and compare. Kept sets are saved with the "
            "network."
        )
    for number, (name, document) in enumerate(documents.items()):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            text.entry(name, figures.listed(figures.findings(document).values()) or "No findings")
            st.button("Use", key=f"use-{number}", on_click=work.commit, args=(document,))
            if st.button("Remove", key=f"remove-{number}"):
                work.edit(work.network.remove_scenario(name))
                st.rerun()


def scenarios(work: Workspace) -> None:
    document = work.document
    network = work.network
    kept = {name: document.with_scenario(each) for name, each in network.scenarios.items()}
    left, right = st.columns([60, 40], gap="medium")
    with right, st.container(gap="xsmall"):
        _scenario_list(work, kept)
    with left:
        with question.row():
            target = question.node(work, "target", "Target", network.nodes)
        compared = {
            "(no findings)": document.with_scenario(Scenario()),
            "(current findings)": document,
        }
        compared = {n: d for n, d in compared.items() if d not in kept.values()} | kept
        documents = list(compared.values())
        answers = jobs.answer(
            "scenarios", documents, partial(_answers, work.solver.engine(network), documents)
        )
        found: dict[str, Beliefs] = {}
        for name, answer in zip(compared, answers or (), strict=False):
            if isinstance(answer, str):
                text.say(f"{name}: {answer}", "warning")
            else:
                label = name if answer.exact else f"{name} (approximate)"
                found[label] = answer
        if found:
            charts.stacked(
                {name: each[target] for name, each in found.items()}, target, "scenarios"
            )
            with st.expander(f"Every node, under {counted(len(found), 'set')} of findings"):
                columns = {
                    n: b.to_frame().set_index(["node", "state"])["probability"]
                    for n, b in found.items()
                }
                frame = pd.DataFrame(columns)
                st.dataframe(frame.set_axis([" = ".join(pair) for pair in frame.index]))
