"""Exhibits about beliefs, and how they are computed."""

import itertools
import math
import statistics
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

import bncore
from bnapp.drawing import figures
from bnapp.drawing.charts import inference as charts
from bnapp.drawing.charts import temporal
from bnapp.drawing.films import junction as junction_film
from bnapp.drawing.films import messages as messages_film
from bnapp.drawing.films import samples as samples_film
from bnapp.drawing.films.film import OBSERVE_HINT, Cell, Frame, Panel, bars_of, on_network
from bnapp.features.lessons.exhibits.base import CHART_HEIGHT, Rows, Seed, Shown, Stage
from bnapp.features.lessons.exhibits.graphs import graph
from bnapp.state.outcome import Solver
from bnapp.widgets import text
from bncore import BncoreError, Engine
from bncore.data import percent, significant
from bncore.inference import estimate

Sampler = Literal["rejection", "likelihood-weighting", "gibbs"]
_MOST_JOINT_ROWS = 16
_RUNS = 5


def beliefs(stage: Stage) -> Shown:
    document = stage.document
    network = stage.document.network
    if network.continuous_nodes:
        return graph(stage)
    outcome = Solver().outcome(document)
    if outcome.problem:
        raise BncoreError(outcome.problem)
    chance = outcome.beliefs.network if not outcome.solution else network.without_decisions()
    sizes = {
        "nodes": f"{len(network.nodes):,}",
        "parameters": figures.count(chance.free_parameters),
        "full joint": f"{chance.joint_parameters:,}",
    }
    facts = {"chance of the findings": percent(math.exp(outcome.beliefs.log_evidence))}
    hint = OBSERVE_HINT
    if solution := outcome.solution:
        facts["expected utility"] = figures.utility(solution.expected_utility)
        hint = f"Expected utility {facts['expected utility']}"
        for name, policy in solution.policy.items():
            facts[f"policy for {name}"] = " ".join(itertools.islice(policy.sentences(), 6))
            for option, utility in solution.options(name).items():
                facts[f"{name} = {option}"] = figures.utility(utility)
    bars = bars_of(outcome.beliefs)
    before = stage.earlier and stage.earlier.film
    baseline = before.frames[0].bars if before else {}
    marks = {
        name: old
        for name, old in baseline.items()
        if old is not None and name in bars and len(old) == len(bars[name])
        if abs(old - bars[name]).max() > 1e-9
    }
    looks = {
        name: {"utility": own, "tag": own.get("tag")} for name, own in outcome.utilities.items()
    }
    film = on_network(
        document,
        [Frame(bars=bars, nodes=looks)],
        marks=marks,
        approximate=not outcome.beliefs.exact,
        legend=[("mark", "before")] if marks else [],
        hint=hint,
    )
    return Shown(document, sizes | facts, film, baseline=baseline, moving_facts=[*facts])


def joint(stage: Stage, where: dict[str, str] | None = None) -> Shown:
    """Each row as a product; with `where`, the rows that add up to that."""
    network = stage.document.network
    where = where or {}
    if network.is_diagram or network.continuous_nodes:
        raise BncoreError("A joint table needs discrete chance nodes.")
    if network.joint_parameters >= _MOST_JOINT_ROWS:
        raise BncoreError(f"A joint table is shown up to {_MOST_JOINT_ROWS} rows.")
    order = network.topological_order()
    rows: list[list[Cell]] = []
    terms = []
    wanted = {node: network.node(node).state_index(state) for node, state in where.items()}
    for indices in itertools.product(*(range(len(network.states(node))) for node in order)):
        case = dict(zip(order, indices, strict=True))
        factors = [network.cpt(n)[tuple(case[v] for v in (*network.parents(n), n))] for n in order]
        product = f"{math.prod(factors):.4g}"
        rows.append([network.states(node)[case[node]] for node in order])
        rows[-1] += [" × ".join(f"{factor:.3g}" for factor in factors), product]
        if where:
            is_wanted = wanted.items() <= case.items()
            rows[-1].append("✓" if is_wanted else "")
            if is_wanted:
                terms.append(product)
    formula = " × ".join(text.probability(node, network.parents(node)) for node in order)
    shown = beliefs(stage)
    facts = {"formula": formula, "rows": str(len(rows)), "terms": " + ".join(terms)}
    head = [*order, formula, "Joint"]
    if where:
        head.append("")
    table = Panel("", head, rows)
    return replace(shown, facts={**shown.facts, **facts}, table=table)


def messages(stage: Stage) -> Shown:
    document = stage.document
    run = bncore.propagate(document.network, document.evidence, document.do)
    exact = Engine(document.network).query(document.evidence, document.do)
    facts = {
        "messages": str(sum(len(period.messages) for period in run.periods)),
        "arcs": str(len(document.network.arcs)),
        "error": figures.points(run.beliefs.distance(exact)),
    }
    return Shown(document, facts, messages_film.film(document, "collect-distribute"))


def junction(stage: Stage) -> Shown:
    document = stage.document
    tree = bncore.junction_tree(document.network, document.evidence, document.do)
    return Shown(document, {"cliques": str(len(tree.cliques))}, junction_film.film(document))


def draws(stage: Stage, method: Sampler, seed: Seed = 0) -> Shown:
    shown = beliefs(stage)
    return replace(shown, film=samples_film.film(stage.document, method, seed), baseline=None)


def _about_findings(shown: Shown, facts: dict[str, str]) -> Shown:
    """A canvas with more facts, and room under it for a figure, all of which follow a click."""
    return replace(
        shown,
        facts={**shown.facts, **facts},
        stacked=True,
        moving_facts=[*shown.moving_facts, *facts],
        moving_figures=True,
    )


def samplers(stage: Stage, samples: Rows = 2000) -> Shown:
    """Each sampler's largest error, as the mean of a few runs."""
    document = stage.document
    errors = {}
    facts = {"samples": f"{samples:,}", "runs": str(_RUNS)}
    question = document.network, document.evidence, document.do
    exact = Engine(document.network).query(*question[1:])
    for method in ("rejection", "likelihood-weighting", "gibbs"):
        try:
            runs = [estimate(*question, method, samples, seed) for seed in range(_RUNS)]
            errors[method] = statistics.mean(run.distance(exact) for run in runs)
            facts[method] = figures.points(errors[method])
        except BncoreError:
            errors[method] = 0
            facts[method] = "no answer"
    facts["kept"] = f"{samples * math.exp(exact.log_evidence):,.1f}".removesuffix(".0")
    chart = partial(
        charts.ranking,
        {method.replace("-", " ").capitalize(): 100 * error for method, error in errors.items()},
        [facts[method] for method in errors],
        "Largest error in points",
        "samplers",
    )
    shown = beliefs(stage)
    return replace(_about_findings(shown, facts), chart=chart)


def timeline(
    stage: Stage, node: str, smooth: bool = False, ahead: Annotated[int, Field(ge=0, le=50)] = 0
) -> Shown:
    """The facts are about the node's first state, or its mean."""
    network = stage.document.network
    findings = [s.evidence for s in stage.document.timeline]
    lines = {"filtered": bncore.track(network, findings, ahead)}
    if smooth:
        lines["smoothed"] = bncore.smooth(network, findings, ahead)
    words = percent if network.states(node) else partial(significant, digits=3)
    facts = {
        f"{kind} {step}": words(value)
        for kind, line in lines.items()
        for step, value in enumerate(line.array(node)[:, 0], 1)
    }
    chart = partial(temporal.beliefs, node, lines, len(findings), CHART_HEIGHT)
    seen = dict.fromkeys(name for step in stage.document.timeline for name in step.evidence)
    rows = [[n, *(str(s.evidence.get(n, "")) for s in stage.document.timeline)] for n in seen]
    table = Panel("", ["Step", *map(str, range(1, len(findings) + 1))], rows)
    return Shown(stage.document, facts, table=table, chart=chart)


def particles(stage: Stage, node: str, count: Rows = 100, seed: Seed = 0) -> Shown:
    network = stage.document.network
    findings = [s.evidence for s in stage.document.timeline]
    found = bncore.particle_filter(network, findings, count, seed, kept=150)
    exact = bncore.track(network, findings)
    gap = abs(found.array(node) - exact.array(node))[:, 0].max()

    def chart() -> None:
        temporal.particles(node, found, exact, range(len(findings)))
        temporal.beliefs(node, {"exact": exact, "particles": found}, len(findings), 260)

    error = figures.points(gap) if network.states(node) else significant(gap, 3)
    return Shown(stage.document, {"count": f"{count:,}", "error": error}, chart=chart)


def information(stage: Stage, decision: str) -> Shown:
    document = stage.document
    shown = beliefs(stage)
    values = bncore.value_of_information(document.network, decision, document.evidence, document.do)
    # To be told again what is known adds nothing.
    known = [n for n in (*document.observed, *document.do) if n not in document.network.decisions]
    values = {**values, **dict.fromkeys(known, 0.0)}
    facts = {f"worth of {name}": figures.utility(value) for name, value in values.items()}
    table = Panel(
        "", [f"Known before {decision}", "Gain"], [*zip(values, facts.values(), strict=True)]
    )
    return replace(_about_findings(shown, facts), table=table)
