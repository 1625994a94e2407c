"""How good some predictions are, in charts."""

import math

import streamlit as st

from bnapp.drawing.charts import learning as charts
from bnapp.drawing.charts import regression
from bnapp.state import targets
from bnapp.state.workspace import Workspace
from bnapp.widgets import question, text
from bncore.data import percent, significant
from bncore.learning import Evaluation, Residuals


def show(work: Workspace, target: str, evaluation: Evaluation | Residuals, key: str) -> None:
    if isinstance(evaluation, Residuals):
        _of_numbers(evaluation, key)
    else:
        _of_states(work, target, evaluation, key)


def _of_numbers(residuals: Residuals, key: str) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        text.heading(
            f"Typical error {significant(residuals.error)}",
            f"always naming the mean: {significant(residuals.baseline)}",
        )
        regression.residual_plot(residuals, f"{key}-residuals")
        text.small(
            "The error is a root mean square. A curve or a funnel means that lines fit poorly."
        )
    with right:
        text.heading(f"{percent(residuals.coverage)} lie in their 95% interval")
        regression.interval_plot(residuals, f"{key}-intervals")
        text.small("Rows in order of their prediction. Amber ones lie outside their interval.")


def _of_states(work: Workspace, target: str, evaluation: Evaluation, key: str) -> None:
    states = evaluation.states
    counts = dict(zip(states, evaluation.confusion.sum(axis=1).tolist(), strict=True))
    usual = targets.state(counts, counts)
    first, second, third = st.columns(3, gap="medium")
    with third:
        title = st.container(horizontal=True, vertical_alignment="center", height=42, border=False)
        chart = st.container()
        with title:
            text.heading("Calibration for")
            state = question.state_box(
                work, target, states, usual, label="State", label_visibility="collapsed"
            )
        with chart:
            charts.calibration(evaluation, state, f"{key}-calibration")
        text.small(
            f"Log loss {evaluation.log_loss:.3f}, against {evaluation.baseline_log_loss:.3f} from "
            "the overall shares. Lower is better."
        )
    with first:
        with st.container(height=42, border=False, vertical_alignment="center"):
            text.heading(f"Accuracy {percent(evaluation.accuracy)}")
        charts.confusion(evaluation, f"{key}-confusion")
        text.small(f"Always naming the commonest state would get {percent(evaluation.baseline)}.")
    with second:
        area = evaluation.auc(state)
        with st.container(height=42, border=False, vertical_alignment="center"):
            if math.isnan(area):
                text.heading("ROC", "needs rows with and without this state")
            else:
                text.heading("ROC", f"area {area:.3f}")
        charts.roc(evaluation, state, f"{key}-roc")
        text.small(f"“{state}” against the rest. Guessing follows the diagonal.")
