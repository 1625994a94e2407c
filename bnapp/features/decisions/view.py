"""The Decisions page."""

import itertools
from collections.abc import Mapping

import streamlit as st

import bncore
from bnapp.drawing import figures
from bnapp.drawing.charts import decisions as charts
from bnapp.drawing.charts.inference import ranking
from bnapp.runtime import jobs
from bnapp.state import examples, opening, operations
from bnapp.state.workspace import Workspace
from bnapp.widgets import gallery, question, text
from bncore import BncoreError, Watch
from bncore.decisions import Policy, Solution, Sweep
from bncore.errors import OpenOrderError

_MOST_SENTENCES = 12
_MOST_ROWS = 20_000
_MOST_CANDIDATES = 14
_COLUMNS = 3


def _put_first(work: Workspace, earlier: str, later: str) -> None:
    with work.acting():
        operations.add_arc(work, earlier, later)


def bar(work: Workspace) -> Solution | None:
    """The top of the page, and whatever stands in the way of a solution."""
    network = work.network
    outcome = work.outcome
    with question.title_row(work, examples.DIAGRAMS, opening.open_example):
        if network.is_diagram:
            question.findings_picker(work)
        else:
            st.space("stretch")
    with st.container(key="bar-notices"):
        question.notices(work)
        if not network.decisions:
            gallery.offer(
                work,
                "Take an umbrella",
                "There is no decision yet. On the Network page, select a node and make it a "
                "Decision, and another a Utility.",
            )
            return None
        if outcome.problem:
            question.problem(work)
        elif isinstance(outcome.unsolved, OpenOrderError):
            one, other = outcome.unsolved.pair
            text.say(
                f"Which is decided first, {one} or {other}? The later one will remember it.",
                "warning",
            )
            with question.row("order"):
                first = st.selectbox("First", [one, other], None, placeholder="Choose", width=340)
                st.button(
                    "Draw that arc",
                    type="primary",
                    disabled=not first,
                    on_click=_put_first,
                    args=(work, first, other if first == one else one),
                )
        elif outcome.unsolved:
            text.say(str(outcome.unsolved), "warning")
    return outcome.solution


def _utility_chart(utilities: Mapping[str, float], title: str, key: str) -> None:
    ranking(utilities, list(map(figures.utility, utilities.values())), title, key)


def _policy(solution: Solution, name: str, policy: Policy) -> None:
    committed = name not in solution.diagram.open
    if committed:
        detail = "committed"
    elif policy.given:
        detail = f"depends on {figures.listed(policy.given)}"
    else:
        detail = ""
    text.heading(name, detail)
    text.say(
        text.first_lines(policy.sentences(), _MOST_SENTENCES), "info" if committed else "success"
    )
    if policy.given and len(policy) <= _MOST_ROWS:
        st.dataframe(policy.to_frame(), hide_index=True, height=35 * min(len(policy), 6) + 38)
    _utility_chart(solution.options(name), "Expected utility of committing now", f"options-{name}")
    diagram = solution.diagram
    used = {*policy.given, *diagram.evidence, *diagram.do}
    idle = [] if committed else [node for node in diagram.known[name] if node not in used]
    if idle:
        text.small(f"Also known by then, but of no further use: {figures.listed(idle)}.")


def policies(work: Workspace, solution: Solution) -> None:
    parts = ", ".join(f"{name} {figures.utility(part)}" for name, part in solution.parts().items())
    text.heading(
        f"Expected utility {figures.utility(solution.expected_utility)}",
        parts if len(work.network.utility_nodes) > 1 else "",
    )
    listed = list(solution.policy.items())
    for first in range(0, len(listed), _COLUMNS):
        columns = st.columns(min(max(len(listed), 2), _COLUMNS), gap="medium")
        for column, (name, policy) in zip(columns, listed[first:], strict=False):
            with column, st.container(gap="xsmall"):
                _policy(solution, name, policy)


def risk(work: Workspace, solution: Solution) -> None:
    if not (found := jobs.answer("outcomes", solution, lambda _: solution.outcomes())):
        return
    mean = solution.expected_utility
    totals, _, samples = found
    low, high = map(figures.utility, totals[[0, -1]])
    if len(totals) == 1 and not samples:
        text.say(f"Under the best policy the total is always {low}, so there is no risk.")
        return
    summary = (
        f"Under the best policy the total runs from {low} to {high}. "
        f"Its mean is {figures.utility(mean)}, "
        f"and its standard deviation {figures.utility(found.sd)}."
    )
    if samples:
        summary += (
            f" There are too many outcomes to list, so this is estimated from {samples:,} samples."
        )
    text.say(summary)
    charts.outcomes(found, mean)


def _open_decision(work: Workspace, solution: Solution, label: str) -> str:
    if not solution.diagram.open:
        raise BncoreError("Every decision is made. Retract one, to see what it hangs on.")
    return question.node(work, "decision", label, solution.diagram.open)


def information(work: Workspace, solution: Solution) -> None:
    document = work.document
    with question.row():
        decision = _open_decision(work, solution, "Before deciding")
    values = jobs.answer(
        "information",
        (solution, decision),
        lambda w: bncore.value_of_information(
            document.network, decision, document.evidence, document.do, w
        ),
    )
    if values is None:
        return
    valuable = ((name, value) for name, value in values.items() if value)
    if useful := dict(itertools.islice(valuable, _MOST_CANDIDATES)):
        first = next(iter(useful))
        text.say(
            f"Knowing {first} before deciding on {decision} is worth "
            f"{figures.utility(useful[first])}. No report on it can be worth more."
        )
        _utility_chart(useful, "Gain in expected utility", "information")
    else:
        text.say(
            f"Nothing more that could be observed first would change the decision on {decision}."
        )
    if idle := [name for name, value in values.items() if not value]:
        text.small(f"Worth nothing: {figures.listed(idle, 20)}.")
    text.small(
        "Nodes that are known by then anyway, or that follow from the decision, are not listed."
    )


def sensitivity(work: Workspace, solution: Solution) -> None:
    document = work.document
    network = work.network
    chances = [
        n for n in network.nodes if network.node(n).role == "chance" and len(network.states(n)) > 1
    ]
    if not chances:
        raise BncoreError("There is no chance node whose probabilities could be moved.")
    with question.row():
        decision = _open_decision(work, solution, "Decision")
        node = question.node(work, "swept", "Node", chances)
        state = question.state(work, node)
        given = {
            parent: question.state(work, parent, "given", named=True)
            for parent in network.parents(node)
        }

    def run(watch: Watch) -> Sweep:
        return bncore.sweep(
            network, decision, node, state, given, document.evidence, document.do, watch
        )

    if not (found := jobs.answer("sweep", (solution, decision, node, state, given), run)):
        return
    conditions = [f"{parent} = {each}" for parent, each in given.items()]
    title = text.probability(f"{node} = {state}", conditions)
    changes = figures.listed(
        f"from “{s.before}” to “{s.after}” at {s.at:.3g}" for s in found.switches
    )
    verdict = (
        f"As it rises, the best option to commit to changes {changes}."
        if changes
        else "The best option to commit to is the same at any value."
    )
    text.say(f"{title} is now {found.value:.4g}. {verdict}")
    charts.sweep(found, title)
