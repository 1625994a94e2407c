import json

import pytest

import bncore
from bnapp.features.network import table_operations
from bnapp.state import examples, operations, saves
from bnapp.state.dataset import Dataset
from bnapp.state.document import Document
from bnapp.state.workspace import Workspace
from bncore import BncoreError, Column
from bncore.data.options import Reading
from bncore.learning.structure.learner import Options


def saved(work):
    record, blobs = saves.snapshot(work, saves.Packer())
    return json.loads(json.dumps(record)), dict(blobs.values())


def test_everything_comes_back():
    work = Workspace(examples.document("Sprinkler"))
    operations.set_target(work, "Rain")
    operations.observe(work, "Wet grass", "yes")
    operations.weigh(work, "Cloudy", "no", "0.25")
    operations.intervene(work, "Sprinkler", "on")
    table_operations.type_cell(work, "Rain", 1, 0, "oops")
    work.dataset = Dataset.sampled(work.network, 50, seed=0)
    work.dataset.treat({"Rain": Column(use="omit")}, None)
    work.dataset.settings.search = Options("tabu", required=[("Cloudy", "Sprinkler")])
    work.dataset.keep("Mine", work.network)
    document, dataset, lost, *_ = saves.restore(*saved(work))
    assert (document, lost) == (work.document, None)
    assert dataset.table.frame.equals(work.dataset.table.frame)
    assert (dataset.truth, dataset.prepared.left_out) == (work.network, {"Rain": "you left it out"})
    assert dataset.settings.candidates == work.dataset.settings.candidates
    assert dataset.settings.search.required == [("Cloudy", "Sprinkler")]


def test_kept_graphs_come_along_to_another_table():
    work = Workspace(examples.document("ABC"))
    work.use(Dataset.sampled(work.network, 2000, seed=0))
    learned = bncore.learn(work.dataset.table.frame[["B", "C"]]).network
    work.dataset.keep("Mine", learned)
    for name in ("second.csv", "third.csv"):
        work.use(Dataset(name, b"a,b\n1,2\n"))
    (kept,) = work.dataset.settings.candidates
    assert (kept.name, kept.unconfirmed) == ("Mine, from Simulated from ABC", learned.arcs)


def test_a_table_too_large_to_keep_is_named(monkeypatch):
    monkeypatch.setattr("bnapp.state.dataset.MOST_KEPT_BYTES", 10)
    work = Workspace(examples.document("ABC"))
    work.dataset = Dataset("big.csv", b"a,b\n" + b"1,2\n" * 100)
    assert saves.restore(*saved(work))[:3] == (work.document, None, "big.csv")


@pytest.mark.parametrize(
    "damage",
    [
        {"drafts": [["Rain", {"7": {"0": "x"}}]]},
        {"drafts": [["Nowhere", {"0": {"0": "x"}}]]},
        {"timeline": [[]] * 2001},
        {"do": [["Level", 1e308]]},
    ],
)
def test_a_damaged_record_is_left_alone(damage):
    network = examples.network("Sprinkler").add_continuous_node("Level")
    record, blobs = saved(Workspace(Document(network)))
    with pytest.raises(BncoreError, match="left as it is"):
        saves.restore(record | damage, blobs)


def test_findings_that_fit_no_node_are_dropped():
    record, blobs = saved(work := Workspace(examples.document("Sprinkler")))
    strays = {"do": [["Sprinkler", 2]], "evidence": [["Nowhere", "yes"]]}
    assert saves.restore(record | strays, blobs).document == work.document


def test_a_record_from_a_later_release_is_left_alone():
    record, blobs = saved(Workspace(examples.document("ABC")))
    with pytest.raises(BncoreError, match="left as it is"):
        saves.restore(record | {"format": 99}, blobs)


def test_column_choices_outlast_another_reading():
    dataset = Dataset("t.csv", b"x;y\n" + b"".join(b"%d.5;a\n" % n for n in range(40)))
    dataset.treat({"x": bncore.Column(cuts=(7,))}, None)
    dataset.read_as(Reading(separator=","))
    dataset.read_as(Reading())
    assert dataset.prepared.profiles["x"].coding.cuts == (7,)
