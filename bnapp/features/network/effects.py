"""What the editor shows of an additive node, in place of its table."""

from typing import Any

from bnapp.drawing import figures
from bnapp.state import table_edits
from bnapp.state.document import owner
from bnapp.state.workspace import Workspace
from bnapp.widgets import question
from bncore import Node
from bncore.data import significant
from bncore.errors import counted
from bncore.inference import Term, additive_terms, against_the_rest
from bncore.model import AdditiveGaussian

_MOST_ROWS = 60


def shown(work: Workspace, table: str) -> dict[str, Any]:
    node = table_edits.family(work.network, table)
    additive = node.additive
    assert additive
    name, later = owner(work.network, table)
    state = question.usual_state(work, name) if node.states else None
    terms = [_term(each, node, state) for each in additive_terms(work.network, name, later)]
    rows = counted(additive.table_cells // (additive.size or len(node.inputs) + 2), "row")
    return {
        "state": state,
        "terms": sorted(terms, key=lambda term: term["low"] - term["high"]),
        "help": _help(node, state),
        "asTable": "" if table_edits.is_unwieldy(node) else f"Turn into a table of {rows}",
    }


def _term(term: Term, node: Node, state: str | None) -> dict[str, Any]:
    scores = term.effects
    effects = scores[:, 0] if state is None else against_the_rest(scores, node.states.index(state))
    labels = [", ".join(states) or "each unit more" for states in term.states]
    largest = float(abs(effects).max())
    rows = [
        {"label": label, "effect": effect, "text": _signed(effect, largest)}
        for label, effect in zip(labels, effects.tolist()[:_MOST_ROWS], strict=False)
    ]
    is_slope = term.states == [()]
    return {
        "name": " with ".join(term.parents),
        "rows": rows,
        "more": len(labels) - len(rows),
        # A slope is in another unit than the rest, so it has no bar on their scale.
        "slope": is_slope,
        "low": 0 if is_slope else min(float(effects.min()), 0),
        "high": 0 if is_slope else max(float(effects.max()), 0),
    }


def _signed(effect: float, largest: float) -> str:
    """Effects of everyday size get the same decimals, so that they line up."""
    size = f"{abs(effect):.2f}" if 0.05 <= largest < 100 else significant(abs(effect), 3)
    return f"{'−' if effect < 0 else '+'}{size}"


def _help(node: Node, state: str | None) -> str:
    if isinstance(node.additive, AdditiveGaussian):
        start, sd = figures.numbers([node.additive.intercept[0], node.additive.sd])
        total = f"Its mean is {start} plus these effects, and the noise has sd {sd}."
    else:
        against = "" if len(node.states) == 2 else ", against the other states on average"
        total = f"The effects add up to the log odds of “{state}”{against}: +0.7 doubles the odds."
    return f"{total} Each holds the other parents fixed. To change them, fit on the Learn page."
