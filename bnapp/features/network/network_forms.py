"""Plain widgets for all that the mouse does on the canvas."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from bnapp.state import operations
from bnapp.state.workspace import Workspace


def _button(
    work: Workspace, label: str, operation: Callable[..., None], *keys: str, enabled: bool = True
) -> None:
    """Values are read when it is pressed: a field may have changed in the same rerun."""

    def act() -> None:
        with work.acting():
            operation(work, *(st.session_state[key] for key in keys))

    st.button(label, on_click=act, disabled=not enabled)


def _add_node(work: Workspace, name: str, states: str) -> None:
    operations.add_node(work, name, states=[s.strip() for s in states.split(",") if states.strip()])


def _move(work: Workspace, node: str, x: float, y: float) -> None:
    operations.move(work, node, [x, y])


def show(work: Workspace) -> None:
    button = partial(_button, work)
    nodes = work.network.nodes
    row = partial(st.container, horizontal=True, vertical_alignment="bottom")
    if work.network.without_decisions().nodes:
        with st.expander("Findings", expanded=True):
            with row():
                observable = work.network.without_decisions().nodes
                node = st.selectbox("Node", observable, key="finding-node")
                if states := work.network.states(node):
                    st.selectbox("State", states, key="finding-state")
                else:
                    st.text_input("Value", key="finding-value")
            with row(gap="xsmall"):
                if states:
                    button("Observe", operations.observe, "finding-node", "finding-state")
                    button("Rule out", operations.rule_out, "finding-node", "finding-state")
                    button("do()", operations.intervene, "finding-node", "finding-state")
                else:
                    button("Observe", operations.set_value, "finding-node", "finding-value")
                    button(
                        "do()",
                        partial(operations.set_value, force=True),
                        "finding-node",
                        "finding-value",
                    )
                button("Retract", operations.retract, "finding-node")
    with st.expander("Add a node", expanded=not nodes):
        st.text_input("Name", key="new-name")
        st.text_input(
            "States, separated by commas",
            "yes, no",
            key="new-states",
            placeholder="None: a continuous node",
        )
        button("Add node", _add_node, "new-name", "new-states")
    if not nodes:
        return
    with st.expander("Arcs"):
        with row():
            st.selectbox("From", nodes, key="arc-parent")
            st.selectbox("To", nodes, index=len(nodes) - 1, key="arc-child")
        with row(gap="xsmall"):
            button("Add arc", operations.add_arc, "arc-parent", "arc-child")
            button("Remove arc", operations.remove_arc, "arc-parent", "arc-child")
            button("Add lagged arc", operations.add_lagged_arc, "arc-parent", "arc-child")
    with st.expander("Select, rename, move or delete a node"):
        with row(gap="xsmall"):
            node = st.selectbox("Node to change", nodes, key="change-node")
            button("Select", Workspace.select, "change-node")
            button("Delete", operations.remove_node, "change-node")
        with row(gap="xsmall"):
            st.text_input("New name", key="change-name")
            button("Rename", operations.rename_node, "change-node", "change-name")
        x, y = work.network.node(node).position or (0, 0)
        x_key = f"x-{node}-{x}"
        y_key = f"y-{node}-{y}"
        with row(gap="xsmall"):
            st.number_input("x", value=round(x), step=20, key=x_key)
            st.number_input("y", value=round(y), step=20, key=y_key)
            button("Move", _move, "change-node", x_key, y_key)
