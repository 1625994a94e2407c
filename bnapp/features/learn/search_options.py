"""The method, the score and prior knowledge. They are kept with the table."""

from dataclasses import replace
from typing import Any

import streamlit as st

from bnapp.state.dataset import Dataset
from bnapp.state.workspace import Workspace
from bnapp.widgets import runs, text
from bncore.learning import ADDITIVE, DEFAULT_SCORE, METHODS, SCORES, Options
from bncore.watch import Arc

_METHODS = {ADDITIVE: "For a target"} | {method: title for method, (title, _) in METHODS.items()}


def arc_label(arc: Arc) -> str:
    return " → ".join(arc)


def score_name(options: Options) -> str:
    return "Score" if options.score == DEFAULT_SCORE else SCORES[options.score]


class _Form:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.options = runs.options_for(dataset)
        self.names = list(dataset.prepared.cases.names)

    def change(self, **changes: Any) -> None:
        """Rules about columns that are left out are not shown, and stay for their return."""
        saved = self.dataset.settings.search
        for field in changes.keys() & {"required", "forbidden", "start"}:
            hidden = [arc for arc in getattr(saved, field) if not set(arc) <= set(self.names)]
            changes[field] = [*changes[field], *hidden]
        if "tiers" in changes:
            changes["tiers"] = self._with_hidden(changes["tiers"])
        if "method" in changes:
            self.dataset.settings.method_is_chosen = True
            if changes["method"] == ADDITIVE:
                changes["target"] = self.options.target or self.names[-1]
        if "target" in changes:
            self.dataset.target = changes["target"]
        self.dataset.settings.search = replace(saved, **changes)

    def _with_hidden(self, shown: list[list[str]]) -> list[list[str]]:
        """`shown` has the tiers that have any column in use, and then a new one."""
        edited = iter(shown)
        tiers = []
        for tier in self.dataset.settings.search.tiers:
            hidden = [name for name in tier if name not in self.names]
            tiers.append([*(next(edited) if len(hidden) < len(tier) else []), *hidden])
        return [tier for tier in [*tiers, *edited] if tier]

    def bound(self, field: str) -> dict[str, Any]:
        """Arguments that tie a widget to a field of the options."""
        key = f"search-{self.dataset.key}-{field}"
        st.session_state[key] = getattr(self.options, field)
        return {"key": key, "on_change": lambda: self.change(**{field: st.session_state[key]})}

    def method(self) -> None:
        method = self.options.method
        st.selectbox("Method", _METHODS, format_func=_METHODS.__getitem__, **self.bound("method"))
        if method in runs.FOR_A_TARGET:
            st.selectbox("Target", self.names, **self.bound("target"))
        elif method == "pc":
            st.number_input(
                "Significance level",
                1e-9,
                0.5,
                step=0.01,
                format="%g",
                **self.bound("significance"),
            )
        elif method != "chow-liu":
            st.selectbox("Score", SCORES, format_func=SCORES.__getitem__, **self.bound("score"))
            if self.options.score == "bdeu":
                st.number_input(
                    "Equivalent sample size",
                    0.001,
                    format="%g",
                    step=1.0,
                    **self.bound("imaginary_rows"),
                )
        st.number_input("Seed", 0, step=1, **self.bound("seed"))

    def knowledge(self, work: Workspace) -> None:
        names = self.names
        options = self.options
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            parent = st.selectbox("From", names)
            child = st.selectbox("To", names, len(names) - 1)
            for label, field in (("Require", "required"), ("Forbid", "forbidden")):
                st.button(
                    label,
                    disabled=parent == child,
                    on_click=self._add,
                    args=(field, [(parent, child)]),
                )
        for label, field in (
            ("Required arcs", "required"),
            ("Forbidden arcs", "forbidden"),
            ("Starting arcs", "start"),
        ):
            if arcs := getattr(options, field):
                st.multiselect(label, arcs, format_func=arc_label, **self.bound(field))
        drawn = [arc for arc in work.network.arcs if set(arc) <= set(names)]
        if drawn:
            text.small(f"The network on the canvas has {len(drawn)} arcs between these columns.")
            with st.container(horizontal=True, gap="xsmall"):
                st.button("Require them", on_click=self._add, args=("required", drawn))
                st.button(
                    "Start from them",
                    on_click=self.change,
                    kwargs={"start": drawn},
                    disabled=options.method not in runs.FROM_A_GRAPH,
                )
        else:
            text.small("To build on a drawn fragment, name its nodes after these columns.")
        self._tiers()
        st.number_input(
            "Most parents per node",
            0,
            60,
            None,
            placeholder="No limit",
            **self.bound("max_parents"),
        )

    def _add(self, field: str, arcs: list[Arc]) -> None:
        other = "forbidden" if field == "required" else "required"
        kept = [arc for arc in getattr(self.options, other) if arc not in arcs]
        extended = list(dict.fromkeys([*getattr(self.options, field), *arcs]))
        self.change(**{field: extended, other: kept})

    def _tiers(self) -> None:
        tiers = [*self.options.tiers, []]
        keys = [f"tier-{self.dataset.key}-{number}" for number in range(len(tiers))]
        for number, (tier, key) in enumerate(zip(tiers, keys, strict=True), 1):
            elsewhere = {name for other in tiers if other is not tier for name in other}
            st.session_state[key] = list(tier)
            label = f"Time tier {number}"
            if number == 1:
                label += ": arcs never point to an earlier tier; other columns come last"
            st.multiselect(
                label,
                [name for name in self.names if name not in elsewhere],
                key=key,
                placeholder="The earliest columns" if number == 1 else "The next columns",
                on_change=lambda: self.change(tiers=[st.session_state[each] for each in keys]),
            )


def menus(work: Workspace, dataset: Dataset) -> None:
    form = _Form(dataset)
    options = form.options
    with (
        st.popover("Method", icon=":material/tune:", key="method-menu"),
        st.container(width=300),
    ):
        if form.names:
            form.method()
    rules = len(options.required) + len(options.forbidden) + len(options.tiers)
    if options.start:
        rules += 1
    if options.max_parents is not None:
        rules += 1
    label = f"Prior knowledge ({rules})" if rules else "Prior knowledge"
    with (
        st.popover(label, icon=":material/rule:", key="knowledge-menu"),
        st.container(width=520, gap="xsmall"),
    ):
        if form.names:
            form.knowledge(work)
