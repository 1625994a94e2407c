"""The report's part on how well the target is predicted."""

import math
from collections.abc import Iterator

import numpy as np

from bnapp.drawing.charts import predictions, vector
from bnapp.drawing.charts.colours import BLUE, GREY
from bnapp.drawing.charts.predictions import Contender, Plot
from bnapp.drawing.charts.vector import Bar, Curve
from bnapp.state.workspace import Workspace
from bnapp.widgets import flagging
from bnapp.widgets.text import html_tag
from bnapp.widgets.validation import Validation
from bncore import Evaluation, Residuals
from bncore.data import number_text, percent, significant

_MEANINGS = {
    "accuracy": "Accuracy: how often the likeliest state is true",
    "ROC area": "ROC area: how well cases are ranked; 1 is perfect",
    "log loss": "Log loss: the probabilities' error; lower is better",
    "typical error": "Typical error (root mean square); lower is better",
}


def _comparison(contenders: list[Contender]) -> Iterator[str]:
    for name, own in contenders[0].figures.items():
        if math.isnan(own):
            continue
        rows = [
            Bar(
                each.name,
                each.figures[name],
                note=predictions.written(name, each.figures[name]),
                colour=BLUE if each is contenders[0] else GREY,
            )
            for each in contenders
        ]
        wording = vector.as_percent if name == "accuracy" else significant
        yield vector.bars(_MEANINGS[name], rows, wording=wording)


def _chart(plot: Plot) -> str:
    wording = vector.as_percent if plot.y_is_share else significant
    chart = vector.curves(plot.title, plot.lines, plot.x, plot.y, y_wording=wording, span=[0])
    return f"<section>{chart}{html_tag('p', plot.caption)}</section>"


def _of_states(work: Workspace, target: str, evaluation: Evaluation) -> Iterator[str]:
    rule = flagging.rule(work, target, predictions.shares(evaluation))
    yield vector.side_by_side(_comparison(predictions.contenders(evaluation, rule.state)))
    if not (plots := predictions.for_flagging(evaluation, rule.state, rule.costs, rule.threshold)):
        return
    costs = rule.costs
    source = "follows from those costs" if rule.own_threshold is None else "was set by hand"
    yield html_tag("h3", f"Flagging {target} = {rule.state}")
    yield html_tag(
        "p",
        f"A miss is taken to cost {number_text(costs.miss)}, and a false alarm "
        f"{number_text(costs.false_alarm)}. A case is flagged from a probability of "
        f"{percent(rule.threshold)}, which {source}.",
    )
    yield vector.side_by_side(map(_chart, plots))


def _of_numbers(residuals: Residuals) -> Iterator[str]:
    ends = np.array([residuals.predicted.min(), residuals.predicted.max()])
    order = residuals.predicted.argsort()
    lines = [
        Curve(
            "a sample of the rows",
            residuals.predicted[order],
            residuals.actual[order],
            style="dots",
        ),
        Curve("no error", ends, ends, GREY, "dashes"),
    ]
    title = f"{percent(residuals.coverage)} of the rows lie in their 95% interval"
    scatter = vector.curves(title, lines, "Predicted", "Actual", significant, significant)
    yield vector.side_by_side([*_comparison(predictions.contenders(residuals)), scatter])


def part(work: Workspace, validation: Validation, result: Evaluation | Residuals) -> Iterator[str]:
    target = validation.target
    yield html_tag("h2", f"How well {target} is predicted")
    yield html_tag("p", f"These figures are for new cases. {validation.about}")
    yield from (html_tag("aside", warning) for warning in predictions.warnings(result))
    if isinstance(result, Residuals):
        yield from _of_numbers(result)
    else:
        yield from _of_states(work, target, result)
