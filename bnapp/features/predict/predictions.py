"""Scoring a table with the current network, and cross-validating the way it was learned."""

from dataclasses import asdict, dataclass
from functools import partial

import pandas as pd
import streamlit as st

import bncore
from bnapp.drawing.charts import learning as charts
from bnapp.drawing.charts import regression
from bnapp.features.predict import accuracy
from bnapp.runtime import jobs, session
from bnapp.state import examples, rhododendron
from bnapp.state.dataset import Dataset, Settings
from bnapp.state.workspace import Workspace
from bnapp.widgets import reading, runs, table_source, text
from bnapp.widgets.text import file_name
from bncore import BncoreError, Network, Watch
from bncore.arguments import spelled
from bncore.data import columns_for, count_column, match, to_csv
from bncore.errors import counted, quoted
from bncore.learning import (
    Evaluation,
    Residuals,
    beside,
    columns_note,
    evaluation,
    predictions_and_notes,
    scored,
)

_ROWS_SHOWN = 1000


@dataclass(frozen=True, eq=False)
class _Scored:
    predictions: pd.DataFrame
    evaluation: Evaluation | Residuals | None
    grid: tuple[str, str] | None
    notes: list[str]
    strangers: pd.Series | None = None
    """The values in the target's column that are no states, with their counts."""


def _score(
    network: Network,
    frame: pd.DataFrame,
    weights: str | None,
    target: str,
    meanings: dict[str, str | None],
    watch: Watch,
) -> _Scored:
    """`meanings` are what the user has said of spellings in the target's column."""
    predictions, notes = predictions_and_notes(network, frame, target, watch)
    places = columns_for(network, frame)
    grid = regression.grid_columns(frame.drop(columns=frame.columns[[*places.values()]]))
    if target not in places:
        return _Scored(predictions, None, grid, notes)
    column = frame.iloc[:, places[target]]
    if meanings:
        column = column.astype(object).map(lambda value: meanings.get(spelled(value), value))
        frame = frame.assign(**{str(column.name): column})
    matched = match(network, frame, weights, ignore=set(network.nodes) - {target})
    if matched.problems:
        # Figures from the other rows alone could be far off, since whole states would be missing.
        strangers = column.iloc[list(matched.problems)].map(spelled).astype(str).value_counts()
        return _Scored(predictions, None, grid, notes, strangers)
    states = network.states(target)
    figures = predictions.iloc[:, 1 : len(states) + 1] if states else predictions.iloc[:, :4]
    answer = matched.cases.take_columns([target])
    return _Scored(predictions, evaluation(answer, figures.to_numpy()), grid, notes)


def _ask_about_answers(
    strangers: pd.Series, target: str, states: list[str], meanings: dict[str, str | None]
) -> None:
    rows = counted(int(strangers.sum()), "row")
    spelling = str(strangers.index[0])
    key = f"meaning-{target}-{spelling}"
    choices = [*states, None]

    def answer() -> None:
        meanings[spelling] = choices[st.session_state[key]]

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        text.say(
            f'The predictions cannot be judged yet: in {rows}, "{target}" is '
            f'{quoted(strangers.index, 3)}, which the network does not know. What is "{spelling}"?',
            "warning",
        )
        st.selectbox(
            "It stands for",
            range(len(choices)),
            None,
            format_func=lambda place: choices[place] or "a blank",
            key=key,
            on_change=answer,
            width=220,
        )


def _target_key(names: list[str]) -> str:
    return f"target-{hash(tuple(names))}"


def _target(names: list[str]) -> str:
    """The choice is shared by both tabs."""
    last = st.session_state.get("last-target")
    key = _target_key(names)
    target = st.selectbox(
        "Predict", names, names.index(last) if last in names else len(names) - 1, key=key, width=260
    )
    st.session_state["last-target"] = target
    return target


def _can_simulate(network: Network) -> bool:
    return bool(network.nodes) and not network.is_diagram


def _simulate(work: Workspace) -> None:
    if not _can_simulate(work.network):
        work.open(examples.document(examples.FIRST))
    st.session_state["table-to-score"] = Dataset.sampled(work.network, 500, seed=1)


def _has_rhododendron(network: Network) -> bool:
    return set(network.nodes) == set(examples.network(rhododendron.NAME).nodes)


def _second_region(work: Workspace) -> None:
    if not _has_rhododendron(work.network):
        work.open(examples.document(rhododendron.NAME))
    st.session_state["table-to-score"] = rhododendron.second_region()
    st.session_state["last-target"] = rhododendron.TARGET
    st.session_state.pop(_target_key(work.network.nodes), None)


def _table_to_score(work: Workspace) -> Dataset | None:
    key = f"score-file-{session.kept('uploads', int)}"
    with st.popover("Score another table", icon=":material/upload:", key=f"menu-{key}"):
        upload = st.file_uploader(f"A {table_source.FORMATS}", key=key, width=420)
    if upload:
        st.session_state["table-to-score"] = Dataset(upload.name, upload.getvalue())
        st.session_state["uploads"] += 1
        st.rerun()
    if (
        "table-to-score" in st.session_state
        and work.dataset
        and st.button("Score the current table")
    ):
        del st.session_state["table-to-score"]
        st.rerun()
    chosen: Dataset | None = st.session_state.get("table-to-score", work.dataset)
    return chosen


def _scored_file(dataset: Dataset, predictions: pd.DataFrame) -> bytes:
    return to_csv(scored(dataset.table, predictions), like=dataset.table.reading)


def _offer_learning(work: Workspace, dataset: Dataset) -> None:
    text.say(
        f"The network on the canvas, {work.document.title}, has no node named after a column of "
        f"{dataset.name}, so it cannot score that table."
    )
    if dataset is not work.dataset:
        return
    if run := runs.finished(dataset):
        if st.button("Adopt the network learned from it", type="primary"):
            how = runs.title(run.options)
            runs.adopt(work, dataset, run.learned.network, how, then="predict")
    elif st.button("Learn a network from it", type="primary"):
        table_source.go_and_learn()


def score_table(work: Workspace) -> None:
    network = work.network
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        target = _target(network.nodes) if network.nodes else ""
        dataset = _table_to_score(work)
        if dataset and _has_rhododendron(network):
            st.button(
                "Map a second region", icon=":material/map:", on_click=_second_region, args=(work,)
            )
    result: _Scored | None = None
    if dataset and not _is_read(dataset, network, is_second=dataset is not work.dataset):
        return
    if dataset and not columns_for(network, dataset.table.frame):
        _offer_learning(work, dataset)
    elif dataset and target:
        weights = work.dataset.settings.weights if work.dataset else None
        weights = weights if weights in dataset.table.frame.columns else None
        weights = count_column(dataset.table.frame, weights)
        meanings = st.session_state.setdefault(
            f"meanings-{dataset.key}-{target}-{network.states(target)}", {}
        )
        subject = network, dataset, dataset.key, target, weights, dict(meanings)
        frame = dataset.frame_for(network)
        text.small(
            f"Scoring {dataset.name} with the network on the canvas, {work.document.title}."
            + f' "{weights}" counts the rows.' * bool(weights)
        )
        result = jobs.answer(
            "predict",
            subject,
            partial(_score, network, frame, weights, target, dict(meanings)),
            "heavy",
        )
    else:
        text.say(
            "The network on the canvas predicts one of its nodes for each row of a table. Blanks "
            "are fine."
        )
    if not (result and dataset):
        row = st.container(horizontal=True)
        row.button(
            "Try an example: 500 cases simulated from "
            + ("this network" if _can_simulate(work.network) else examples.FIRST),
            type="secondary" if dataset else "primary",
            on_click=_simulate,
            args=(work,),
        )
        row.button("Or map where a rhododendron would grow", on_click=_second_region, args=(work,))
        return
    predictions = result.predictions
    name = file_name(f"{dataset.name.split('.')[0]}-predicted", ".csv")
    bar.download_button(
        "Download",
        partial(_scored_file, dataset, predictions),
        name,
        "text/csv",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    if len(problems := predictions["problem"].dropna()):
        text.say(
            f"{counted(len(problems), 'row')} could not be scored. {problems.iloc[0]}", "warning"
        )
    if network.is_temporal:
        text.small("Each row is taken for a first step. The Time page follows a sequence.")
    if note := " ".join([*result.notes, columns_note(network, frame, target)]).strip():
        text.say(note)
    states = network.states(target)
    if "standard error" in predictions:
        errors = predictions["standard error"]
        text.say(
            f"{counted(int((errors > 0).sum()), 'prediction')} had to be sampled, since a discrete "
            "node's continuous parent is unknown there. They are approximate, with a standard "
            f"error of up to {errors.max():.2g}.",
            "warning",
        )
    if result.strangers is not None:
        _ask_about_answers(result.strangers, target, states, meanings)
    if result.grid:
        _map(frame, result.grid, predictions, states)
    if result.evaluation:
        accuracy.show(result.evaluation, "scored")
        if len(result.evaluation.actual) < len(frame):
            judged = f"{len(result.evaluation.actual):,} of {len(frame):,} rows"
            text.small(f'These figures are from the {judged} with a prediction and a "{target}".')
        if dataset is work.dataset:
            text.small(
                "If the network was learned from these rows, the figures flatter it. "
                "Cross-validate for fair ones."
            )
    elif not states:
        if (means := predictions.iloc[:, 0]).notna().any():
            charts.histogram(means.to_numpy(), None, (), False, "predicted")
    else:
        counts = predictions.iloc[:, 0].value_counts(sort=False)
        charts.state_counts(
            [f"predicted {state}" for state in counts.index], counts.tolist(), "predicted"
        )
    shown = beside(frame.head(_ROWS_SHOWN), predictions.head(_ROWS_SHOWN))
    order = [
        *predictions.columns[: None if len(problems) else -1],
        *shown.columns[: frame.shape[1]],
    ]
    table_source.numbered(shown[order], frame, 300)


def _map(
    frame: pd.DataFrame, grid: tuple[str, str], predictions: pd.DataFrame, states: list[str]
) -> None:
    names = list(predictions.columns[1 : len(states) + 1] if states else predictions.columns[:2])
    left, right = st.columns([75, 25], gap="medium")
    with right:
        shown = st.selectbox("Map", names)
        text.small(f"The rows make a grid by {grid[0]} and {grid[1]}, so each is drawn in place.")
    with left:
        regression.heat_map(frame[grid[0]], frame[grid[1]], predictions[shown])


def _is_read(dataset: Dataset, network: Network, is_second: bool) -> bool:
    """Show how the table was read, and say whether it can be scored as it is."""
    try:
        table = dataset.table_for(network)
    except BncoreError as error:
        text.say(str(error), "error")
        if said := reading.form(dataset.settings.reading, f"score-{dataset.key}", None):
            st.session_state["table-to-score"] = Dataset(
                dataset.name, dataset.content, Settings(said)
            )
            st.rerun()
        return False
    reading.questions(dataset, table)
    if is_second and not dataset.truth:
        reading.in_brief(table)
        with st.expander("How it was read"):
            reading.show(dataset, table)
    used = table.frame.columns[[*columns_for(network, table.frame).values()]]
    return not any(table.columns[name].parsed.question for name in used if name in table.columns)


def cross_validation(work: Workspace) -> None:
    dataset = table_source.require(work, "Cross-validation needs a table")
    if dataset is None:
        return
    dataset.prepared.check_usable()
    settings = dataset.settings
    options = runs.options_for(dataset)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = _target(list(dataset.prepared.cases.names))
        folds = st.number_input("Folds", 2, 20, 5, width=130)
        subject = dataset.prepared, target, folds, options
        if st.button("Cross-validate", type="primary"):
            arguments = asdict(options)
            arguments.update(columns=settings.choices(dataset.table), weights=settings.weights)
            if settings.time:
                arguments.update(time=settings.time, sequence=settings.sequence)
                for name in settings.time, settings.sequence:
                    arguments["columns"].pop(name, None)
            frame = dataset.table.frame
            del arguments["target"]
            jobs.start(
                "validate",
                subject,
                lambda watch: bncore.cross_validate(frame, target, folds, watch=watch, **arguments),
            )
    text.small(
        f"Each fold of {dataset.name} is predicted by a network prepared and learned from the "
        "other "
        "folds "
        f"alone, with the Learn page's settings: {runs.title(options)}."
    )
    if settings.time:
        text.small(
            "Each fold holds whole sequences, or an unbroken stretch of time. A row is predicted "
            "from its own cells alone."
        )
    if judged := jobs.show("validate", subject):
        accuracy.show(judged, "validated")
