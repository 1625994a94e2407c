from pathlib import Path

import pytest

import bncore
from bnapp import paths
from bnapp.features.lessons import draft, files, staging
from bnapp.features.lessons.course import Course
from bnapp.features.lessons.maker import Maker
from bnapp.features.lessons.shelf import Shelf
from bnapp.state.document import Document
from bncore import BncoreError

VERSION_1 = (Path(__file__).parents[2] / "stored/version-1/lesson.toml").read_bytes()
ILL = "*Ill* $x$ {y}"
TEST = "`Test`, a=b"
SCREENING = (
    bncore.Network(name="Screening")
    .add_node(ILL, ["[0, 2)", "no"], table=[[0.01, 0.99]])
    .add_node(TEST, ["_up_", "down"], [ILL], [[1.0, 0.0], [0.05, 0.95]])
)


@pytest.fixture
def maker():
    return Maker(draft.begun_from(Document(SCREENING)))


def saved(maker):
    return files.parse(files.dump(maker.draft.lesson("own")), "own.toml")


def test_one_click_makes_a_step_and_names_stay_text(maker):
    maker.click(TEST, "_up_")
    script = staging.script(saved(maker), 0)
    assert script.question == f"We observe {TEST} = _up_. What happens to P({ILL} = [0, 2))?"
    assert (script.answer, script.why) == ("It rises", "It goes from 1.0% to 16.8%.")
    maker.write("kind", "number")
    value = staging.script(saved(maker), 0).numeric["value"]
    assert value == pytest.approx(0.01 / (0.01 + 0.99 * 0.05))
    assert draft.draft_of(saved(maker)).sketches[0].question == ""


def test_findings_at_the_start_last_and_impossible_ones_are_refused(maker):
    maker.click(TEST, "down")
    maker.look(is_after=False, is_forcing=False)
    with pytest.raises(BncoreError, match="impossible"):
        maker.click(ILL, "[0, 2)")
    maker.look(is_after=False, is_forcing=True)
    maker.click(ILL, "no")
    step = saved(maker).steps[0]
    assert (step.evidence, step.do) == ({}, {ILL: "no"})
    assert (step.after.evidence, step.after.do) == ({TEST: "down"}, {ILL: "no"})
    maker.add_step()
    maker.look(is_after=True, is_forcing=False)
    maker.click(TEST, "down")
    step = saved(maker).steps[1]
    assert (step.evidence, step.after.evidence) == ({TEST: "down"}, {})


def test_steps_are_moved_deleted_and_brought_back(maker):
    for title in "ab":
        maker.write("title", title)
        maker.add_step()
    maker.write("title", "c")
    maker.move_step(-1)
    assert saved(maker).titles == ["a", "c", "b"]
    maker.go(0)
    maker.delete_step()
    assert saved(maker).titles == ["c", "b"]
    maker.undo()
    maker.undo()
    assert saved(maker).titles == ["a", "b", "c"]


def test_an_unfinished_step_says_what_it_lacks(maker):
    maker.write("kind", "options")
    maker.add_choice()
    for gesture, fault in [
        (lambda: maker.write_choice(1, "x"), "at least two"),
        (lambda: maker.write_choice(2, "y"), "Tick the right"),
        (lambda: maker.tick_choice(2), "Write the question"),
        (lambda: maker.write("question", "{"), "no partner"),
    ]:
        gesture()
        assert fault in maker.faults[0]
    maker.write("question", "Which?")
    maker.remove_choice(0)
    assert not maker.faults and saved(maker).steps[0].answer == "y"


def test_a_changed_network_keeps_the_findings_that_fit(maker):
    maker.click(TEST, "_up_")
    maker.add_step()
    maker.click(ILL, "no")
    maker.use_network(Document(SCREENING.rename_node(ILL, "Ill").set_cpt("Ill", [0.5, 0.5])))
    lesson = saved(maker)
    assert staging.script(lesson, 0).why == "It goes from 50.0% to 95.2%."
    assert lesson.steps[1].after.evidence == {TEST: "_up_"}


def test_a_network_with_no_states_to_click_is_refused():
    with pytest.raises(BncoreError, match="needs a network"):
        draft.begun_from(Document(bncore.Network()))
    with pytest.raises(BncoreError, match="continuous"):
        draft.begun_from(Document(bncore.read_network(paths.EXAMPLES / "tracked-object.bn.json")))


def test_any_lesson_is_whole_after_the_browser_has_kept_it():
    for lesson in [files.parse(VERSION_1, "old.toml"), *files.catalogue()[0]]:
        own = draft.draft_of(lesson)
        again = draft.unpacked(own.packed_text(), own.packed_networks()).lesson("own")
        assert again.networks == lesson.networks
        for step, kept in zip(lesson.steps, again.steps, strict=True):
            assert (kept.model_dump(), kept.after.model_dump()) == (
                step.model_dump(),
                step.after.model_dump(),
            )


def test_an_upload_brings_its_network_and_replaces_no_edited_lesson():
    shelf = Shelf(Course())
    named = VERSION_1.replace(b'"sprinkler"', b'"lawn.bn.json"')
    with pytest.raises(BncoreError, match=r'no file "lawn\.bn\.json"'):
        shelf.upload({"a.toml": named})
    lawn = (paths.EXAMPLES / "sprinkler.bn.json").read_bytes()
    uploads = {"lawn.bn.json": lawn, "a.toml": named}
    assert shelf.upload(uploads) == shelf.upload(uploads) == "own-a"
    shelf.makers["own-a"].write("title", "Mine")
    assert shelf.upload(uploads) == "own-a-2"
    shelf.restore([{"name": "own-b", "text": '{"format": 9}', "networks": "{}"}])
    assert '"own-b"' in shelf.course.problem and len(shelf.course.uploaded) == 2
