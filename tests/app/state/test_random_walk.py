"""Random edits, saves and reloads, checked against brute force after each one."""

import json
import random

import pytest
from oracles import joint, marginal, random_network

from bnapp.drawing import layout
from bnapp.registry import OPERATIONS
from bnapp.state import opening, saves
from bnapp.state.document import Document
from bnapp.state.workspace import Workspace
from bncore import write_network


def edit(work, pick, step):
    node, other = pick(work.network.nodes), pick(work.network.nodes)
    state = pick(work.network.states(node))
    first_row = [(name, states[0]) for name, states in work.network.parent_states(node).items()]
    name, *arguments = pick(
        [
            *[(op, node, state) for op in ("observe", "rule_out", "intervene", "raise_state")],
            *[(op, node, other) for op in ("add_arc", "add_arc", "remove_arc", "reverse_arc")],
            ("remove_state", node, state),
            ("add_state", node),
            ("rename_node", node, f"r{step}"),
            ("rename_state", node, state, str(100 - step)),
            ("fill_rows", node, "uniform"),
            ("type_into", node, first_row, state, "0.5"),
            ("remove_node", node) if len(work.network.nodes) > 4 else ("add_node", f"a{step}"),
            ("undo",),
            ("redo",),
        ]
    )
    with work.acting():
        OPERATIONS[name](work, *arguments)


def from_browser(work, packer):
    record, blobs = saves.snapshot(work, packer)
    return saves.restore(json.loads(json.dumps(record)), dict(blobs.values())).document


def check_beliefs(work):
    net, document = work.network, work.document
    weights = {each: list(document.weights(each).values()) for each in document.evidence}
    table = joint(net, weights, document.do)
    assert bool(work.outcome.clash) == (table.sum() == 0)
    for each in net.nodes if table.sum() else []:
        expected = marginal(table, net, each) / table.sum()
        assert work.outcome.beliefs.array(each) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_random_walk_agrees_with_brute_force_and_can_all_be_undone(seed, tmp_path):
    pick, packer, file = random.Random(seed).choice, saves.Packer(), tmp_path / "walk.bn.json"
    first = Document(layout.placed(random_network(seed, 5, zeros=0.2).describe("Walk")))
    work = Workspace(first)
    for step in range(50):
        edit(work, pick, step)
        check_beliefs(work)
        before, restored = work.document, from_browser(work, packer)
        assert restored == before and list(restored.evidence) == list(before.evidence)
        # The walk goes on from the reloaded copy, with nothing that was computed for the old one.
        if step % 7 == 3:
            work.document, work.solver = restored, Workspace(restored).solver
            check_beliefs(work)
        if step % 11 == 10:
            write_network(work.network, file)
            opening.open_network(work, file.read_bytes(), file.name)
            assert work.network.same_distribution(before.network)
            work.commit(work.document.with_scenario(before.scenario))
            check_beliefs(work)
    while work.past:
        work.undo()
    assert work.document == first
