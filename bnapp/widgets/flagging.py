"""Which state to flag and from what probability, as the user has set it on the Predict page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from bnapp.runtime import choices
from bnapp.state import targets
from bnapp.state.workspace import Workspace
from bnapp.widgets import question
from bncore import Costs
from bncore.learning import with_threshold


@dataclass(frozen=True)
class Rule:
    state: str
    costs: Costs
    own_threshold: float | None

    @property
    def threshold(self) -> float:
        return self.costs.threshold if self.own_threshold is None else self.own_threshold

    @property
    def is_chosen(self) -> bool:
        """Otherwise a prediction is simply the most probable state."""
        return self.own_threshold is not None or self.costs.miss != self.costs.false_alarm

    def applied_to(self, predictions: pd.DataFrame, states: list[str]) -> pd.DataFrame:
        if not self.is_chosen:
            return predictions
        return with_threshold(predictions, states, self.state, self.threshold)


def _key(kind: str, target: str, state: str) -> str:
    """As `runtime/choices.py` lists it."""
    return f"{kind}:{target} = {state}"


def rule(work: Workspace, target: str, shares: Mapping[str, float]) -> Rule:
    """`shares` says how common each state is."""
    present = {state: share for state, share in shares.items() if share > 0} or shares
    state = question.chosen_state(work, target, list(shares), targets.state(present, present))
    false_alarm = st.session_state.get(_key("false-alarm-cost", target, state), 1.0)
    miss = st.session_state.get(_key("miss-cost", target, state), 1.0)
    percent = st.session_state.get(_key("threshold", target, state))
    return Rule(state, Costs(false_alarm, miss), None if percent is None else percent / 100)


def controls(work: Workspace, target: str, shares: Mapping[str, float]) -> Rule:
    now = rule(work, target, shares)
    threshold = _key("threshold", target, now.state)
    looks: dict[str, Any] = {"format": "%g", "step": 1.0, "persist_state": "session"}
    with question.row("flagging"):
        question.state_box(work, target, list(shares), now.state, label="Flag", width=220)
        for kind, label, width in (
            ("miss-cost", "A miss costs", 230),
            ("false-alarm-cost", "A false alarm costs", 270),
        ):
            key = _key(kind, target, now.state)
            st.session_state.setdefault(key, 1.0)
            st.number_input(
                label,
                choices.LEAST_COST,
                choices.MOST_COST,
                key=key,
                on_change=lambda: st.session_state.update({threshold: None}),
                width=width,
                **looks,
            )
        st.number_input(
            "Threshold (%)",
            0.0,
            100.0,
            None,
            key=threshold,
            placeholder=f"{100 * now.costs.threshold:.3g}, from the costs",
            width=340,
            **looks,
        )
    return now
