"""A search of the current table: its options, its result, and adopting that."""

from dataclasses import replace
from typing import Any

import streamlit as st

from bnapp.runtime import jobs, navigation
from bnapp.state.dataset import Dataset
from bnapp.state.document import Document, click_hint
from bnapp.state.results import Run
from bnapp.state.workspace import Workspace
from bnapp.widgets import question
from bncore import Network
from bncore.learning import ADDITIVE, DEFAULT_SCORE, METHODS, SCORES, Options, Origin
from bncore.watch import Arc

FROM_A_GRAPH = ("order", "hill-climb", "tabu")
FOR_A_TARGET = (ADDITIVE, "tan")


def title(options: Options) -> str:
    if options.method == ADDITIVE:
        return f"Additive model for {options.target}"
    method = METHODS[options.method][0]
    if options.method in ("pc", "chow-liu", "tan") or options.score == DEFAULT_SCORE:
        return method
    return f"{method}, {SCORES[options.score]}"


def learned_from(dataset: Dataset) -> str:
    """What the origin of a network says, and its description at first, if it was learned here."""
    source = dataset.name.replace("Simulated", "cases simulated") if dataset.truth else dataset.name
    return f"Learned from {source}, {dataset.prepared.cases.total:,.0f} rows."


def _own_options(dataset: Dataset) -> Options:
    settings = dataset.settings
    options = settings.search
    if dataset.target not in dataset.prepared.cases.names:
        return options
    is_default = options.method == "order" and not (settings.method_is_chosen or settings.time)
    return replace(
        options, method=ADDITIVE if is_default else options.method, target=dataset.target
    )


def options_for(dataset: Dataset, options: Options | None = None) -> Options:
    """The options, by default the table's, less what they say about columns that are not in use."""
    options = options or _own_options(dataset)
    names = dataset.prepared.cases.names

    def usable(arcs: Any) -> list[Arc]:
        return [(parent, child) for parent, child in arcs if parent in names and child in names]

    tiers = [[name for name in tier if name in names] for tier in options.tiers]
    target = options.target if options.target in names else None
    if options.method in FOR_A_TARGET and not target:
        target = names[-1] if names else options.target
    return replace(
        options,
        required=usable(options.required),
        forbidden=usable(options.forbidden),
        start=usable(options.start) if options.method in FROM_A_GRAPH else [],
        tiers=[tier for tier in tiers if tier],
        target=target,
    )


def finished(dataset: Dataset) -> Run | None:
    job = jobs.find("search", dataset.prepared)
    return job.result if job else None


def open_learned(work: Workspace, dataset: Dataset, network: Network, how: str) -> None:
    """The network that was open stays among the saved work, and Undo returns to it."""
    if dataset.truth:
        name = dataset.name.replace("Simulated from", "Learned")
    else:
        name = dataset.name.split(".")[0]
    about = f"{learned_from(dataset)} {how}."
    if isinstance(network.origin, Origin):
        network = network.with_origin(replace(network.origin, source=learned_from(dataset)))
    hint = f"{click_hint(network)}."
    if network.unconfirmed_arcs:
        hint += " A dashed arc could point either way."
    network = network.set_target(network.target or question.chosen_target(work, network.nodes))
    with work.acting():
        work.open(Document(network.describe(name, about), hint=hint))


def adopt(
    work: Workspace, dataset: Dataset, network: Network, how: str, then: str = "network"
) -> None:
    open_learned(work, dataset, network, how)
    st.switch_page(navigation.page(then))
