"""How good some predictions are, in charts."""

import math

import streamlit as st

from bnapp.drawing.charts import learning as charts
from bnapp.drawing.charts import predictions, regression
from bnapp.drawing.charts.predictions import Contender
from bnapp.state.workspace import Workspace
from bnapp.widgets import flagging, text
from bnapp.widgets.flagging import Rule
from bncore.data import percent, significant
from bncore.learning import Evaluation, Residuals


def show(work: Workspace, target: str, result: Evaluation | Residuals, key: str) -> Rule | None:
    """Returns how the user would flag a state, unless the target is continuous."""
    for warning in predictions.warnings(result):
        text.say(warning, "warning")
    if isinstance(result, Residuals):
        if result.linear:
            _beside_baselines(predictions.contenders(result))
        _of_numbers(result, key)
        return None
    baselines = st.container() if result.logistic else None
    rule = flagging.controls(work, target, predictions.shares(result))
    if baselines:
        with baselines:
            _beside_baselines(predictions.contenders(result, rule.state))
    _of_flagging(result, rule, key)
    _of_states(result, rule.state, key)
    return rule


def _beside_baselines(contenders: list[Contender]) -> None:
    cards = []
    for each in contenders:
        first, *others = (
            f"{name} {predictions.written(name, value)}"
            for name, value in each.figures.items()
            if not math.isnan(value)
        )
        cards.append(f"<p><b>{each.name}: {first}</b><br>{' · '.join(others)}</p>")
    st.html(f'<div class="bn-contenders">{"".join(cards)}</div>')


def _of_flagging(evaluation: Evaluation, rule: Rule, key: str) -> None:
    plots = predictions.for_flagging(evaluation, rule.state, rule.costs, rule.threshold)
    if not plots:
        text.small(f"Precision, recall and lift need rows with and without “{rule.state}”.")
        return
    for place, (plot, column) in enumerate(zip(plots, st.columns(3, gap="medium"), strict=True)):
        with column, st.container(gap="xxsmall"):
            text.heading(plot.title)
            predictions.show(plot, f"{key}-flagging-{place}")
            text.small(plot.caption)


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


def _of_states(evaluation: Evaluation, state: str, key: str) -> None:
    first, second, third = st.columns(3, gap="medium")
    with first:
        text.heading(f"Accuracy {percent(evaluation.accuracy)}", "of the most probable state")
        charts.confusion(evaluation, f"{key}-confusion")
        text.small(f"Always naming the commonest state would get {percent(evaluation.baseline)}.")
    with second:
        area = evaluation.auc(state)
        if math.isnan(area):
            text.heading("ROC", "needs rows with and without this state")
        else:
            text.heading("ROC", f"area {area:.3f}")
        charts.roc(evaluation, state, f"{key}-roc")
        text.small(f"“{state}” against the rest. Guessing follows the diagonal.")
    with third:
        text.heading("Calibration")
        charts.calibration(evaluation, state, f"{key}-calibration")
        text.small(
            f"Log loss {evaluation.log_loss:.3f}, against {evaluation.baseline_log_loss:.3f} from "
            "the overall shares. Lower is better."
        )
