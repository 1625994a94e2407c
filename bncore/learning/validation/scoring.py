"""Scoring a table with a given network, and measuring that against the target's own column."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from bncore.arguments import spelled
from bncore.calls import checked
from bncore.data.encode.matching import columns_for, match
from bncore.errors import BncoreError, BncoreWarning, counted, quoted
from bncore.learning.prediction import columns_note, predictions_and_notes, target_of
from bncore.learning.validation.evaluation import Evaluation, Residuals, evaluation
from bncore.model.network import Network
from bncore.watch import Watch


@dataclass(frozen=True, eq=False)
class ScoredTable:
    """What `score_table` found."""

    predictions: pd.DataFrame
    """As from `predict`."""
    notes: list[str]
    """What was passed over or looks doubtful, in words."""
    evaluation: Evaluation | Residuals | None = None
    """None if no row has both a prediction and an answer, or if there are `unknown_answers`."""
    unknown_answers: pd.Series | None = None
    """The values in the target's column that the network does not know, with their counts."""

    def __repr__(self) -> str:
        return f"<ScoredTable: {counted(len(self.predictions), 'row')}, {self.evaluation!r}>"


@checked
def score_table(
    net: Network,
    table: pd.DataFrame,
    target: str | None = None,
    *,
    weights: str | None = None,
    meanings: Mapping[str, str | None] | None = None,
    watch: Watch | None = None,
) -> ScoredTable:
    """`predict` and `evaluate` in one pass, with the table's faults as data and not as errors.

    `meanings` maps spellings in the target's column to its states, or to None for a blank.
    """
    target = target_of(net, target)
    predictions, notes = predictions_and_notes(net, table, target, watch)
    if note := columns_note(net, table, target):
        notes.append(note)
    places = columns_for(net, table)
    if target not in places:
        return ScoredTable(predictions, notes)

    answers = table.iloc[:, places[target]]
    if meanings:
        answers = answers.astype(object).map(lambda value: meanings.get(spelled(value), value))
        table = table.assign(**{str(answers.name): answers})
    matched = match(net, table, weights, ignore=set(net.nodes) - {target})
    if matched.problems:
        # Figures from the other rows alone could be far off, since whole states would be missing.
        unknown = answers.iloc[list(matched.problems)].map(spelled).astype(str)
        return ScoredTable(predictions, notes, unknown_answers=unknown.value_counts())

    states = net.states(target)
    forecasts = predictions.iloc[:, 1 : len(states) + 1] if states else predictions.iloc[:, :4]
    answer = matched.cases.take_columns([target])
    return ScoredTable(predictions, notes, evaluation(answer, forecasts.to_numpy()))


@checked
def evaluate(
    net: Network,
    table: pd.DataFrame,
    target: str | None = None,
    *,
    weights: str | None = None,
    watch: Watch | None = None,
) -> Evaluation | Residuals:
    """Measure how well a network predicts the `target` column from the rest of each row.

    The result is an `Evaluation`, or `Residuals` for a continuous target. Rows with no answer or no
    prediction are passed over, and `weights` names a column of counts. Rows that the network was
    learned from flatter it; `cross_validate` allows for that. `target` is by default the
    network's.

    >>> net = bncore.read_network("assets/examples/sprinkler.bn.json")
    >>> result = bncore.evaluate(net, bncore.sample(net, 1000, seed=0), "Rain")
    >>> result.accuracy > 0.8 > result.baseline
    True
    """
    target = target_of(net, target)
    scored = score_table(net, table, target, weights=weights, watch=watch)
    if scored.unknown_answers is not None:
        raise BncoreError(
            f'"{target}" is {quoted(scored.unknown_answers.index, 3)} in some rows, which the '
            "network does not know. Respell those values, or make them blanks."
        )
    if scored.evaluation is None:
        raise BncoreError(f'No row has both a prediction and a "{target}" to compare it with.')
    for note in scored.notes:
        warnings.warn(note, BncoreWarning, stacklevel=3)
    return scored.evaluation
