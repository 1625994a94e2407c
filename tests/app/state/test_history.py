import pytest

from bnapp.registry import OPERATIONS
from bnapp.state import examples, opening
from bnapp.state.workspace import Workspace


@pytest.mark.parametrize(
    ("operation", "arguments", "words"),
    [
        ("observe", ["Rain", "yes"], "observing Rain = yes"),
        ("observe", ["Cloudy", "yes"], 'retracting the finding on "Cloudy"'),
        ("intervene", ["Cloudy", "yes"], "forcing Cloudy = yes"),
        ("rule_out", ["Rain", "yes"], 'changing the likelihoods of "Rain"'),
        ("add_node", ["Snow"], 'adding the node "Snow"'),
        ("remove_node", ["Cloudy"], 'deleting the node "Cloudy"'),
        ("rename_node", ["Cloudy", "Grey"], 'renaming the node "Cloudy" to "Grey"'),
        ("change_kind", ["Wet grass", "utility"], 'making "Wet grass" a utility node'),
        ("remove_state", ["Cloudy", "yes"], 'deleting the state "yes" of "Cloudy"'),
        ("raise_state", ["Rain", "no"], 'reordering the states of "Rain"'),
        ("raise_parent", ["Wet grass", "Rain"], 'reordering the parents of "Wet grass"'),
        ("add_arc", ["Sprinkler", "Rain"], "adding the arc Sprinkler → Rain"),
        ("add_lagged_arc", ["Rain", "Rain"], "adding the arc Rain (t−1) → Rain"),
        ("remove_arc", ["Cloudy", "Rain"], "deleting the arc Cloudy → Rain"),
        ("reverse_arc", ["Rain", "Wet grass"], "reversing the arc Rain → Wet grass"),
        ("type_into", ["Rain", [["Cloudy", "yes"]], "yes", "oops"], 'editing the table of "Rain"'),
        (
            "paste_into",
            ["Rain", [["Cloudy", "yes"]], "yes", "0.3\t0.7"],
            'editing the table of "Rain"',
        ),
        ("move", ["Rain", [900, 900]], 'moving "Rain"'),
        ("describe_node", ["Rain", "Wet"], 'editing the description of "Rain"'),
        ("pick", ["target", "Rain"], 'making "Rain" the target'),
        ("describe", ["Lawn"], 'renaming the network to "Lawn"'),
        ("observe_at", ["Rain", 11, "no"], "observing Rain = no at step 12"),
    ],
)
def test_undo_and_redo_say_what_they_did(operation, arguments, words):
    work = Workspace(examples.document("Sprinkler").with_finding("Cloudy", "yes"))
    OPERATIONS[operation](work, *arguments)
    assert not work.document.disposable
    work.undo()
    assert work.undoing == (1, f"Undid {words}.") and work.document.disposable
    work.redo()
    assert work.undoing == (2, f"Redid {words}.")


def test_the_ends_of_the_history_and_another_model_are_named():
    work = Workspace(examples.document("Sprinkler"))
    opening.open_example(work, "Asia")
    assert work.document.disposable
    said = []
    for step in (work.redo, work.undo, work.undo):
        step()
        said.append(work.undoing[1])
    assert said == [
        "There is nothing to redo.",
        'Undid opening "Asia".',
        "There is nothing to undo.",
    ]
