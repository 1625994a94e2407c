"""What the Drivers page and the report say."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bncore
from bnapp.drawing import driver_words as words
from bnapp.drawing import sections
from bnapp.drawing.charts import drivers as charts
from bnapp.features.sharing.over_time import over_time
from bnapp.features.sharing.report import report
from bnapp.state.dataset import Dataset
from bnapp.state.document import Document
from bnapp.state.workspace import Workspace
from bnapp.widgets import runs, validation
from bncore import Network, Residuals, RowExplanation
from bncore.learning.contributions import Contribution


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    plan = random.choice(["basic", "gold"], 400)
    left = random.random(400) < np.where(plan == "basic", 0.8, 0.4)
    spend = random.lognormal(left * 1.0)
    return pd.DataFrame({"plan": plan, "spend": spend, "left": np.where(left, "x", None)})


def test_a_ticked_column_is_explained_and_its_report_opens_with_the_finding(table):
    dataset = Dataset("t.csv", table.to_csv(index=False).encode())
    assert "left" in dataset.explainable
    dataset.explain("left")
    found = dataset.drivers()
    assert found.overall.rate == pytest.approx(table.left.notna().mean())
    assert "Variation in “left = x”" in charts.ranking(found)

    work = Workspace(Document(Network()))
    work.use(dataset)
    columns = dataset.settings.choices(dataset.table)
    learned = bncore.learn(dataset.table.frame, target="left", columns=columns)
    runs.open_learned(work, dataset, learned.network, "For left")
    page = report(work, over_time(work.document))
    assert page.index("left = x in") < page.index("3 nodes") < page.index("<details>")
    assert page.index("<details>") < page.index("<table>")

    edited = Workspace(Document(work.network.describe(description="Mine")))
    edited.use(dataset)
    assert validation.was_learned_from(edited, dataset)
    edited.use(other := Dataset("later.csv", dataset.content, dataset.settings))
    assert not validation.was_learned_from(edited, other)


def test_a_segment_has_one_figure_unless_the_other_half_is_clearly_less_extreme(table):
    found = bncore.drivers(table[["plan", "spend"]].assign(plan=table.left.fillna("-")), "spend")
    assert "the rank of spend" in charts.ranking(found)
    (top,) = found.highest
    mean = words.number(table.spend[table.left.notna()].mean())
    assert f">{mean} (n = " in charts.segments(found)[0] and f"reaches {mean}" in words.headline(
        found
    )
    for unseen, is_said in (top.whole.rate - 0.01, False), (99, False), (1.25, True):
        segment = replace(top, held_out=replace(top.held_out, rate=unseen))
        said = words.about_segments(replace(found, highest=(segment,), lowest=()))
        assert ("that half had" in said) == is_said


def test_what_is_sampled_about_a_row_is_marked():
    shifts = [Contribution("plan", "gold", 0.25)]
    why = RowExplanation("left", "x", 0.25, 0.5, shifts, exact=True, base_is_exact=False)
    said = "".join(sections.explained_row(why, 2))
    assert "from ≈ 25.0% to 50.0%" in said and "sampled" in said and "estimates" in said
    assert "≈" not in "".join(sections.explained_row(replace(why, base_is_exact=True), 2))


def test_the_chart_of_errors_shows_groups_and_no_row():
    actual = np.arange(50.0)
    forecasts = np.column_stack([actual + 1, np.ones(50), actual - 1, actual + 3])
    chart = sections.errors(Residuals(actual, forecasts, np.ones(50)))
    assert chart.count('r="2.5"') == 5
