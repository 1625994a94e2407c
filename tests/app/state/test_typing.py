"""Which cells count as typed, how they are named, and how they are rounded."""

import json

import pytest
from oracles import sprinkler

from bnapp.features.network import table_operations
from bnapp.state import noisy_edits, operations, table_edits
from bnapp.state.document import Document
from bnapp.state.workspace import Workspace
from bncore import BncoreError, Network
from bncore.formats import from_json, to_json


@pytest.mark.parametrize(
    ("row", "typed", "expected"),
    [
        ([0.5, 0.5, 0], "a=0.5 b=0.3", [0.5, 0.3, 0.2]),
        ([0.5, 0.5, 0], "a=0.5", [0.5, 0.5, 0]),
        ([0.5, 0.5, 0, 0], "a=0.3 b=0.7 b=0.6 c=0.05", [0.3, 0.6, 0.05, 0.05]),
        ([0.5, 0.5, 0], "a=0.5 b=0.3 c=0.1", [0.5, 0.3, 0.2]),
        # What was typed last is not overruled by an earlier, finished row.
        ([0.5, 0.5], "a=0.3 b=0.7 b=0.6", [0.4, 0.6]),
        ([0.5, 0.5, 0], "a=0.2 b=0.8 c=0.5", [0.1, 0.4, 0.5]),
    ],
)
def test_complement_spares_what_was_typed(row, typed, expected):
    work = Workspace(Document(Network().add_node("X", list("abcd")[: len(row)], table=row)))
    for entry in typed.split():
        table_operations.type_into(work, "X", [], *entry.split("="))
    table_operations.fill_rows(work, "X", "complement")
    assert work.network.cpt("X") == pytest.approx(expected)


def test_a_cell_is_found_by_its_states_wherever_they_have_moved():
    work = Workspace(Document(sprinkler()))
    given = [["Sprinkler", "yes"], ["Rain", "no"]]
    operations.raise_parent(work, "Wet", "Rain")
    operations.raise_state(work, "Wet", "no")
    table_operations.paste_into(work, "Wet", given, "no", "0.25\t0.75")
    assert work.network.cpt("Wet")[1, 0].tolist() == [0.25, 0.75]
    operations.remove_state(work, "Rain", "no")
    with pytest.raises(BncoreError, match="changed shape"):
        table_operations.type_into(work, "Wet", given, "no", "1")


def test_the_absent_state_follows_edits_and_files():
    net = Network().add_node("Other").add_node("Ill", ["well", "cold", "flu"])
    work = Workspace(Document(net.add_noisy_node("Fever", parents=net.nodes, causes=[1, [0.5, 0]])))
    table_operations.set_absent_state(work, "Fever", "Ill", "well")
    assert "its numbers were cleared" in work.notice.text
    table_operations.type_into(work, "Fever", [["Ill", "cold"]], "yes", "0")
    operations.raise_parent(work, "Fever", "Ill")
    operations.raise_state(work, "Ill", "cold")
    operations.add_state(work, "Fever")
    operations.remove_arc(work, "Other", "Fever")
    operations.rename_state(work, "Ill", "well", "fit")
    saved = from_json(to_json(work.network)).network
    assert saved == work.network
    labels = [cause.label for cause in noisy_edits.causes(saved, "Fever")]
    assert labels == ["Ill = cold", "Ill = flu", "anything else (leak)"]


@pytest.mark.parametrize("absent", [[0], [2], [-1], [], [1, 1]])
def test_a_file_with_an_absent_state_that_cannot_be_is_refused(absent):
    net = Network().add_node("Flu").add_noisy_node("Fever", parents=["Flu"], causes=[0.8])
    file = json.loads(to_json(net))
    file["nodes"][1]["absent"] = absent
    with pytest.raises(BncoreError, match="absent"):
        from_json(json.dumps(file))


def test_rounding_never_makes_a_probability_certain():
    chances = [0, 1, 1 / 3, 0.012345, 0.00012, 1.234e-5, 1e-300, 0.9999, 0.99996]
    shown = ["0", "1", "0.3333", "0.0123", "1.2e-4", "1.2e-5", "1e-300", "0.9999", ">0.999"]
    assert list(map(table_edits.rounded_probability, chances)) == shown
