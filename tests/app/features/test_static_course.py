import zipfile

import pytest
import typer

from bnapp import launcher, paths
from bnapp.features.lessons import files, staging, static
from bnapp.features.lessons.files import Slider
from bnapp.features.lessons.staging import Play
from bnapp.features.lessons.static import positions, views
from bncore import BncoreError, Watch

LESSONS = {lesson.name: lesson for lesson in files.catalogue()[0]}


@pytest.fixture
def short_course(monkeypatch):
    monkeypatch.setattr(files, "catalogue", lambda: ([LESSONS["messages"]], []))


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def test_only_an_earlier_course_is_replaced(short_course, tmp_path):
    folder = tmp_path / "course"
    launcher.launch(course=folder)
    (folder / "notes.txt").write_text("mine")
    launcher.launch(course=folder)
    for _ in range(2):
        launcher.launch(course=tmp_path / "course.zip")
    with zipfile.ZipFile(tmp_path / "course.zip", "a") as archive:
        # With no chart there is no plotly.js.
        assert archive.namelist() == ["index.html"]
        assert archive.read("index.html") == (folder / "index.html").read_bytes()
        archive.writestr("notes.txt", "mine")

    (folder / "index.html").write_text("my own site")
    for taken in (folder, folder / "notes.txt", tmp_path / "course.zip"):
        with pytest.raises(BncoreError, match="left as it is"):
            static.write_course(taken)
    with pytest.raises(BncoreError, match="there is no folder"):
        static.write_course(tmp_path / "missing" / "course")
    assert (folder / "index.html").read_text() == "my own site"
    assert listing(tmp_path) == ["course", "course.zip", "course/index.html", "course/notes.txt"]


@pytest.mark.parametrize("name", ["course", "course.zip"])
def test_a_stopped_export_leaves_nothing(short_course, tmp_path, name):
    watch = Watch(lambda done, _: done > 0.5 and watch.stop.set())
    with pytest.raises(BncoreError, match="Stopped"):
        static.write_course(tmp_path / name, watch)
    assert not listing(tmp_path)


def test_the_command_writes_one_lesson_but_never_over_its_file(tmp_path, capsys):
    file = tmp_path / "mine.toml"
    file.write_bytes((paths.LESSONS / "05-messages.toml").read_bytes())
    launcher.launch(file, export=tmp_path / "mine.html")
    assert 50_000 < (tmp_path / "mine.html").stat().st_size < 300_000
    with pytest.raises(typer.Exit):
        launcher.launch(file, export=file)
    assert "would replace" in capsys.readouterr().err


def test_more_sliders_move_by_larger_steps():
    slider = Slider(label="p", node="A", state="a")
    assert [positions.finest_stride([slider] * count, 500) for count in (1, 2, 3)] == [1, 5, 20]
    moves = list(positions.combinations([slider] * 2, [0.5, 0.3], 50))
    assert len(set(moves)) == 3 * 4
    assert [len(each) for each in moves] == [0] + [1] * 5 + [2] * 6


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("factorisation", 2),
        ("sampling", 4),
        ("which-graph", 1),
        ("missing-data", 1),
        ("decisions", 1),
        ("decisions", 2),
    ],
)
def test_a_click_changes_only_what_the_exhibit_says_it_can(name, step):
    """The page keeps all else after a click, so it would go stale there."""
    shown = staging.script(LESSONS[name], step - 1, 0).after
    network = shown.document.network
    node = next(iter(network.without_decisions().topological_order()))
    click = Play(clicks=((node, network.states(node)[-1]),))
    clicked = staging.played(LESSONS[name], step - 1, 0, click)
    for fact in shown.facts.keys() - set(shown.moving_facts):
        assert clicked.facts[fact] == shown.facts[fact]
    figures = [(views.still(each)["charts"], each.table) for each in (shown, clicked)]
    assert shown.moving_figures == (figures[0] != figures[1])
