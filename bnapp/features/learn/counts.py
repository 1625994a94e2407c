"""The counts behind a fitted network's tables."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from bnapp.drawing.charts import learning as charts
from bnapp.widgets import text
from bncore.errors import counted, quoted
from bncore.learning import Fitted, unfolded

_ROWS_CHARTED = 14
_ROWS_WRITTEN = 40
_ROWS_LISTED = 2000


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


def show(fitted: Fitted) -> None:
    network = unfolded(fitted.network)
    fitted = replace(fitted, network=network)
    names = list(fitted.counts)
    if additive := [name for name in network.nodes if network.node(name).additive]:
        text.small(f"The Network page shows the effects on {quoted(additive)}, which has no table.")
    if not names:
        return
    with st.container(horizontal=True):
        fullest = max(names, key=lambda node: len(network.parents(node)))
        node = st.selectbox("Node", names, names.index(fullest))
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


def filling_in(fitted: Fitted) -> None:
    """How EM climbed, if there were blanks."""
    if fitted.traces:
        charts.likelihood_by_iteration(fitted.traces, "likelihood")
        text.small("Filling in the blanks. Each line is one start.")
