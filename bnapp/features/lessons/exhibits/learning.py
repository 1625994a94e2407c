"""Exhibits about learning from data."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

import bncore
from bnapp.drawing import figures, graphs, layout
from bnapp.drawing.charts import learning as charts
from bnapp.drawing.charts import regression
from bnapp.drawing.films.film import Cell, Film, Frame, Panel
from bnapp.drawing.tables import tables_of
from bnapp.features.lessons.exhibits.base import CHART_HEIGHT, Rows, Seed, Shown, Stage
from bnapp.features.lessons.exhibits.inference import beliefs
from bnapp.state import rhododendron
from bnapp.state.document import Document
from bnapp.widgets import text
from bncore import BncoreError, Column, Network
from bncore.data import percent, significant
from bncore.learning import Evaluation, score_table

Count = Annotated[int, Field(ge=0, le=1000)]
_SCORES = {"likelihood": "log-likelihood per row", "BIC": "BIC"}


def thumbtack(
    stage: Stage,
    tosses: Annotated[str, Field(pattern="^[HT]{1,200}$")],
    times: Annotated[int, Field(ge=1, le=100)] = 1,
    imaginary: Count = 0,
    hidden: bool = False,
) -> Shown:
    """`imaginary` counts are added to each side. A `hidden` curve waits for the action."""
    coin = Network(name="Thumbtack").add_node("Toss", ["H", "T"])
    fitted = bncore.fit(coin, pd.DataFrame({"Toss": list(tosses * times)}), prior=imaginary)
    heads, tails = fitted.counts["Toss"]
    estimate = fitted.network.cpt("Toss")[0]
    facts = {
        "tosses": ", ".join(tosses),
        "heads": f"{heads:.0f}",
        "tails": f"{tails:.0f}",
        "imaginary": str(imaginary),
        "estimate": f"{estimate:.3g}",
    }
    marked = None if hidden and not stage.earlier else estimate
    chart = partial(charts.coin, heads, tails, imaginary, marked, CHART_HEIGHT)
    return Shown(Document(fitted.network), facts, chart=chart)


def _with_network(stage: Stage, fitted: Network) -> Stage:
    """The findings stay, so that a click on the fitted network observes."""
    return stage._replace(document=replace(stage.document, network=fitted))


def recovery(stage: Stage, rows: Rows, seed: Seed = 0) -> Shown:
    """Sample the network, and fit its tables to the sample."""
    truth = stage.document.network
    truth.check_discrete()
    fitted = bncore.fit(truth, bncore.sample(truth, rows, seed), prior=0)
    lines: list[list[Cell]] = []
    gaps = []
    for true, own in zip(tables_of(truth), tables_of(fitted.network), strict=True):
        counts = fitted.counts[true.name].sum(axis=-1).ravel()
        for (states, row), found, count in zip(true.rows(), own.numbers, counts, strict=True):
            given = map(" = ".join, zip(true.labels, states, strict=True))
            entry = text.probability(f"{true.name} = {true.columns[0]}", given)
            estimate = percent(found[0]) if count else "no data"
            lines.append([entry, percent(row[0]), estimate, f"{count:,.0f}"])
            gaps.append((abs(row[0] - found[0]) if count else 0, entry))
    facts = {"rows": f"{rows:,}", "error": figures.points(max(gaps)[0]), "worst": max(gaps)[1]}
    table = Panel("", ["", "True", "Counted", "Rows"], lines)
    shown = beliefs(_with_network(stage, fitted.network)._replace(earlier=None))
    return replace(shown, facts=facts, table=table)


def models(
    stage: Stage,
    rows: Rows,
    graphs: dict[str, list[tuple[str, str]]],
    by: Literal["likelihood", "BIC"],
    seed: Seed = 0,
) -> Shown:
    if len(graphs) < 2:
        raise BncoreError("Give at least two graphs to compare.")
    frame = bncore.compare(graphs, bncore.sample(stage.document.network, rows, seed))
    scores = frame[_SCORES[by]].sort_values(ascending=False, kind="stable")
    words = ("{:,.1f}" if by == "BIC" else "{:.5f}").format
    facts = {"rows": f"{rows:,}", "best": scores.index[0], "second": scores.index[1]}
    lead = scores.iloc[0] - scores.iloc[1]
    facts["lead"] = (
        words(lead)
        if by == "BIC"
        else np.format_float_positional(lead, 2, fractional=False, trim="-")
    )
    lines = [[n, str(frame["parameters"][n]), words(scores[n])] for n in scores.index]
    title = f"{_SCORES[by]} (higher is better)"
    chart = partial(charts.bars, list(scores.index), scores.tolist(), title, "models")
    table = Panel("", ["Graph", "Parameters", _SCORES[by]], lines)
    return Shown(stage.document, facts, table=table, chart=chart)


def permutation(stage: Stage, rows: Rows, parent: str, child: str, seed: Seed = 0) -> Shown:
    test = bncore.permutation_test(bncore.sample(stage.document.network, rows, seed), parent, child)
    facts = {
        "rows": f"{rows:,}",
        "statistic": test.statistic,
        "observed": significant(test.observed, 3),
        "band": " to ".join(significant(end, 3) for end in test.band),
        "p": f"{test.p_value:.2g}",
    }
    chart = partial(charts.null_distribution, test, "null", CHART_HEIGHT)
    return Shown(stage.document, facts, chart=chart)


def _learned(truth: Network, rows: int, seed: int) -> Network:
    uses = {name: Column(use="continuous") for name in truth.continuous_nodes}
    found = bncore.learn(bncore.sample(truth, rows, seed), columns=uses).network
    places = {name: truth.node(name).position for name in found.nodes}
    return layout.placed(found.move(places).describe(f"Learned {truth.name}"))


def search(stage: Stage, rows: Rows, seed: Seed = 0) -> Shown:
    """Learn a graph from a sample of the network, and lay it over the true one."""
    truth = stage.document.network
    found = _learned(truth, rows, seed)
    true, links = ({frozenset(arc) for arc in each.arcs} for each in (truth, found))
    styles = graphs.arc_styles(found)
    for arc in found.arcs:
        if frozenset(arc) not in true:
            styles[arc] |= {"tone": "up"}
    missed = [arc for arc in truth.arcs if frozenset(arc) not in links]
    styles |= {arc: {"tone": "faint", "undirected": True} for arc in missed}
    facts = {
        "rows": f"{rows:,}",
        "true links": str(len(true)),
        "found": str(len(true & links)),
        "false": str(len(links - true)),
        "dashed": str(len(found.unconfirmed_arcs)),
    }
    film = Film(
        [graphs.labelled(layout.label_places(truth), styles)],
        [Frame()],
        legend=[("up", "a false link")] if links - true else [],
        hint="Faint: a missed link. Dashed: it could point either way.",
    )
    return Shown(Document(found), facts, film)


def em(
    stage: Stage,
    columns: list[str],
    cases: list[tuple[list[str], Annotated[int, Field(ge=1, le=10_000)]]],
    iterations: Count = 500,
    starts: Annotated[int, Field(ge=1, le=30)] = 1,
) -> Shown:
    """Each case comes with its count, and "?" is a blank. With no iterations, those are dropped."""
    if not cases or any(len(case) != len(columns) for case, _ in cases):
        raise BncoreError("Each case needs one value for each of the columns.")
    network = stage.document.network
    frame = pd.DataFrame([case for case, count in cases for _ in range(count)], columns=columns)
    frame = frame.mask(frame == "?")
    used = frame if iterations else frame.dropna()
    fitted = bncore.fit(network, used, 0, restarts=starts, max_iterations=iterations or 1)
    heights = sorted({round(trace[-1], 1) for trace in fitted.traces}) or [fitted.log_likelihood]
    facts = {
        "rows": str(len(frame)),
        "incomplete": str(len(frame) - len(frame.dropna())),
        "iterations": str(fitted.iterations),
        "starts": str(starts),
        "maxima": str(len(heights)),
        "highest": f"{heights[-1]:.1f}",
        "lowest": f"{heights[0]:.1f}",
    }
    shown = beliefs(_with_network(stage, fitted.network))
    table = Panel("", [*columns, "Rows"], [[*case, str(count)] for case, count in cases])
    chart = partial(charts.likelihood_by_iteration, fitted.traces, "em") if fitted.traces else None
    return replace(shown, facts=facts, table=table, chart=chart)


def region(stage: Stage, rows: Rows, hide: list[str] | None = None, seed: Seed = 0) -> Shown:
    """Learn from a sample of the Rhododendron network, and predict the second region."""
    network = _learned(stage.document.network, rows, seed)
    frame = rhododendron.second_region().table.frame
    target = rhododendron.TARGET
    hidden = [name for name in hide or [] if name != target and name in frame]
    scored = score_table(network, frame.drop(columns=hidden), target)
    if not isinstance(scored.evaluation, Evaluation):
        raise BncoreError("This exhibit needs the Rhododendron network.")
    facts = {
        "rows": f"{rows:,}",
        "plots": f"{len(frame):,}",
        "accuracy": percent(scored.evaluation.accuracy),
        "baseline": percent(scored.evaluation.baseline),
    }
    east = frame.iloc[:, 0]
    north = frame.iloc[:, 1]
    chart = partial(regression.heat_map, east, north, scored.predictions[f"P({target} = present)"])
    return Shown(Document(network), facts, chart=chart)
