"""Fitting the tables of the network on the canvas, and the counts behind any fitted table."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

import bncore
from bnapp.drawing.charts import learning as charts
from bnapp.runtime import jobs, navigation
from bnapp.state.dataset import Dataset
from bnapp.state.workspace import Workspace
from bnapp.widgets import runs, text
from bncore import Watch
from bncore.data import with_states_from
from bncore.errors import counted, quoted
from bncore.learning import FITTING_METHODS, Fitted, unfolded

_PRIORS = {
    "weak": "Automatic: thin rows borrow from the others",
    "none": "None: maximum likelihood",
    "counts": "Imaginary counts in every cell",
    "network": "The network's current tables",
}
_ROWS_CHARTED = 14
_ROWS_WRITTEN = 40
_ROWS_LISTED = 2000


def _options() -> dict[str, Any]:
    kind = st.selectbox("Prior", _PRIORS, format_func=_PRIORS.__getitem__)
    options: dict[str, Any] = {"prior": 0} if kind == "none" else {}
    if kind == "counts":
        options["prior"] = st.number_input(
            "Imaginary count per cell", 0.0, value=1.0, step=1.0, format="%g"
        )
    if kind == "network":
        label = "Each row of a table is worth this many cases"
        options["network_weight"] = st.number_input(
            label, 0.001, value=10.0, step=10.0, format="%g"
        )
    with st.expander("Blanks and hidden nodes"), st.container(horizontal=True):
        options["method"] = st.selectbox(
            "Climb by", FITTING_METHODS, format_func=FITTING_METHODS.__getitem__
        )
        options["restarts"] = st.number_input("Starts", 1, 100, None, placeholder="automatic")
    return options


def _start(work: Workspace, dataset: Dataset, options: dict[str, Any]) -> None:
    network = work.network
    frame = dataset.frame_for(work.network)
    cases = dataset.prepared.cases
    settings = dataset.settings
    chosen = settings.columns
    ordering = settings.weights, settings.time, settings.sequence
    left_out = [n for n in frame if n in chosen and chosen[n].use == "omit" and n not in ordering]
    frame = frame.drop(columns=left_out)

    def fit(watch: Watch) -> Fitted:
        restated, changed = with_states_from(network, frame, cases, chosen)
        fitted = bncore.fit(
            restated,
            frame,
            weights=settings.weights,
            time=settings.time,
            sequence=settings.time and settings.sequence,
            watch=watch,
            **options,
        )
        if not changed:
            return fitted
        note = f"These nodes took their states from the table: {quoted(changed)}."
        return replace(fitted, notes=[note, *fitted.notes])

    jobs.start("fit", (dataset.prepared, network), fit)


def show(work: Workspace, dataset: Dataset) -> None:
    left, right = st.columns([62, 38], gap="medium")
    with right, st.container(gap="xsmall"):
        text.heading("Fit the network on the canvas", work.document.title)
        options = _options()
        buttons = st.container(horizontal=True)
        if buttons.button("Fit tables"):
            _start(work, dataset, options)
        fitted: Fitted | None = jobs.show("fit", (dataset.prepared, work.network))
        if fitted and buttons.button("Use these tables", type="primary", icon=":material/check:"):
            with work.acting():
                work.edit(fitted.network)
            st.switch_page(navigation.page("network"))
        run = runs.finished(dataset)
        shown = fitted or (run.learned.fitted if run else None)
        if shown and shown.traces:
            charts.likelihood_by_iteration(shown.traces, "likelihood")
            text.small(
                f"Filling in the blanks for the {'fitted' if fitted else 'learned'} network. Each "
                "line is one start."
            )
        if fitted:
            effort = f", after {counted(fitted.iterations, 'iteration')}" if fitted.traces else ""
            text.small(f"Log-likelihood {fitted.log_likelihood:,.3f}{effort}.")
            for note in fitted.notes:
                text.say(note)
    with left:
        if shown:
            _counts(shown, "fitted" if fitted else "learned")
        else:
            text.say(
                "Learn a network, or fit the one on the canvas, to see the counts behind each "
                "table."
            )


def _coefficients(fitted: Fitted, name: str) -> None:
    node = fitted.network.node(name)
    switches = fitted.network.parent_states(name)
    text.small("Fitted by least squares." if node.continuous else "Fitted by logistic regression.")
    counts = fitted.counts[name].reshape(len(node.rows), -1).sum(axis=1)
    combinations = itertools.product(*switches.values())
    with st.container(key="answer", gap="xsmall"):
        for row, states in enumerate(itertools.islice(combinations, _ROWS_WRITTEN)):
            when = ", ".join(map("{} = {}".format, switches, states, strict=True)) or "All"
            text.entry(f"{when}: {counts[row]:,.0f} rows", "\n".join(node.equations(row)))
        if len(counts) > _ROWS_WRITTEN:
            text.small(f"The Network page has all {len(counts):,} combinations.")


def _counts(fitted: Fitted, origin: str) -> None:
    network = unfolded(fitted.network)
    fitted = replace(fitted, network=network)
    names = list(fitted.counts)
    with st.container(horizontal=True):
        fullest = max(names, key=lambda node: len(network.parents(node)))
        node = st.selectbox(f"Node of the {origin} network", names, names.index(fullest))
        states = network.states(node)
        state = st.selectbox("State", states) if network.node(node).tabular else None
    if state is None:
        _coefficients(fitted, node)
        return
    parents = network.parent_states(node)
    column = states.index(state)
    combinations = list(itertools.islice(itertools.product(*parents.values()), _ROWS_LISTED))

    def by_row(table: Any) -> Any:
        return table.reshape(-1, len(states))[: len(combinations)]

    counts = by_row(fitted.counts[node])
    estimate = by_row(network.cpt(node))[:, column]
    low, high = (by_row(bound)[:, column] for bound in fitted.intervals(node))
    all_empty = fitted.no_data(node).ravel()
    empty = all_empty[: len(combinations)]
    labels = [", ".join(combination) or "all rows" for combination in combinations]
    charted = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:_ROWS_CHARTED])
    title = text.probability(f"{node} = {state}", parents)
    captions = [
        labels[r] + (" (no data)" if empty[r] else f" ({counted(round(counts[r].sum()), 'row')})")
        for r in charted
    ]
    charts.intervals(
        captions, estimate[charted], low[charted], high[charted], empty[charted], title, "intervals"
    )
    remarks = ["Lines are 95% credible intervals."]
    if fitted.traces:
        remarks.append(
            "With blanks, counts are expected ones, and only rows with no blank in this family "
            "narrow the intervals."
        )
    if len(all_empty) > len(charted):
        remarks.append(
            f"The chart shows the {len(charted)} best-supported of {len(all_empty):,} rows."
        )
    if all_empty.any():
        remarks.append(f"No data for {counted(int(all_empty.sum()), 'row')}.")
    text.small(" ".join(remarks))
    table = pd.DataFrame(
        {f"given {', '.join(parents) or 'nothing'}": labels, "rows": counts.sum(axis=1).round(1)}
    )
    for place, name in enumerate(states):
        table[f"n({name})"] = counts[:, place].round(1)
    table[f"P({state})"] = estimate
    table["95% from"] = low
    table["to"] = high
    table["note"] = np.where(empty, "no data", "")
    st.dataframe(table, hide_index=True, height=min(230, 35 * len(table) + 38))
