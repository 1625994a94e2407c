"""What users stored with a release opens whole. The files in tests/stored are never edited.

answers.json holds what that release computed from them.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import bncore
from bnapp.features.lessons import files, staging
from bnapp.state import link, saves
from bncore.formats import native

STORED = Path(__file__).parents[2] / "stored" / "version-1"
ANSWERS = json.loads((STORED / "answers.json").read_text("utf-8"))
FINDINGS = {"Cough": "yes", "Pulse": 88.5, "Cold": {"bad": 1, "mild": 0.5, "none": 0}}
TIMELINE = [{"Level": 2.1}, {"Level": 1.9, "Rain": "yes"}, {"Level": 1.0}]


def network(name):
    return bncore.read_network(STORED / f"{name}.bn.json")


def restored(name):
    stored = json.loads((STORED / f"{name}.save.json").read_text("utf-8"))
    return saves.restore(stored["works"][0]["record"], stored["blobs"])


@pytest.mark.parametrize("name", ["chance", "time", "decisions"])
def test_a_file_saved_again_holds_all_that_it_held_but_what_follows_from_the_rest(name):
    stored = json.loads((STORED / f"{name}.bn.json").read_text("utf-8"))
    for node in stored["nodes"]:
        node.get("coding", {}).pop("pooled", None)
        if "noisy" in node:
            assert network(name).node(node["name"]).rows == pytest.approx(
                np.array(node.pop("table"))
            )
    again = json.loads(native.dump(network(name)))
    assert again | {"version": 1} == stored


def test_files_give_the_answers_that_they_gave():
    beliefs = bncore.Engine(network("chance")).query(FINDINGS, {"Flu": "yes"})
    for node, expected in ANSWERS["beliefs"].items():
        assert dict(beliefs[node]) == pytest.approx(expected)
    assert beliefs["Temperature"].mean == pytest.approx(ANSWERS["temperature"])
    steps = [{"Rain": "no", "Site": "dry"} | step for step in TIMELINE]
    assert bncore.smooth(network("time"), steps).log_evidence == pytest.approx(ANSWERS["rain"])
    assert bncore.decide(network("decisions")).expected_utility == pytest.approx(ANSWERS["utility"])


@pytest.mark.filterwarnings("ignore::bncore.BncoreWarning")
def test_raw_values_still_find_their_states():
    raw = {"Age": 30, "Joined": "2021-12-31", "Pet": "yak"}
    beliefs = bncore.Engine(network("chance")).query(raw)
    assert beliefs["Age"]["30 to 44"] == beliefs["Joined"]["before 2022-01-01"] == 1
    assert beliefs["Pet"]["other"] == 1


@pytest.mark.parametrize("kind", ["link", "save"])
def test_links_and_saved_work_hold_their_networks_and_findings(kind):
    chance, time = (
        link.decode((STORED / f"{name}.link").read_text().strip())
        if kind == "link"
        else restored(name).document
        for name in ("chance", "time")
    )
    assert (chance.network, time.network) == (network("chance"), network("time"))
    assert (chance.evidence, chance.do) == (FINDINGS, {"Flu": "yes"})
    assert [step.evidence for step in time.timeline] == TIMELINE


@pytest.mark.parametrize("name", ["chance", "time", "decisions"])
def test_a_saved_table_has_the_cases_that_it_had(name):
    dataset, expected = restored(name).dataset, ANSWERS["tables"][name]
    profiles = dataset.prepared.profiles
    assert len(dataset.table.frame) == expected["rows"]
    assert {name: list(each.states) for name, each in profiles.items()} == expected["states"]
    assert {name: each.counts for name, each in profiles.items()} == expected["counts"]


def test_saved_work_holds_its_drafts_options_and_kept_graphs():
    document, dataset, *_ = restored("chance")
    assert document.drafts == {"Flu": {0: {0: "0.3"}}}
    search = dataset.settings.search
    assert (search.method, list(search.required)) == ("tabu", [("Region", "Nitrat")])
    assert [(each.name, each.arcs) for each in dataset.settings.candidates] == [
        ("Mine", [("Region", "Nitrat")])
    ]
    assert restored("time").dataset.truth == network("time")


def test_a_lesson_says_what_it_said():
    lesson = files.parse((STORED / "lesson.toml").read_bytes(), "lesson.toml")
    assert staging.script(lesson, 0).why == "It goes from 1.0% to only 15.4%."
    assert staging.script(lesson, 1).why == "Rain has a chance of 52.4%."
