"""The manual's examples print what they say, its links work and its reference is current."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bncore.formats import parse_network

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "assets/examples", tmp_path / "assets/examples")
    (tmp_path / "docs").mkdir()
    for table in ROOT.glob("docs/*.csv"):
        shutil.copy(table, tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_print_what_they_say(page, checkout, capsys):
    code = "\n".join(blocks(page, "python"))
    exec(compile(code, str(page), "exec"), {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


@pytest.mark.slow
def test_shell_examples_succeed(checkout):
    lines = "".join(blocks(ROOT / "docs/command-line.md", "sh")).splitlines()
    assert lines
    for line in lines:
        done = subprocess.run([sys.executable, "-m", *shlex.split(line)], capture_output=True)
        assert done.returncode == 0, done.stderr


def test_the_file_format_example_opens():
    text = blocks(ROOT / "docs/file-format.md", "json")[0]
    net = parse_network(text.encode(), "example.bn.json").network
    assert net.node("Temperature").state_of(39) == "≥ 38"


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """Each link inside the repository, as its file and its anchor."""
    found = re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8"))
    return [(page.parent / (target or page.name), anchor) for target, anchor in found]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_picture_is_shown_and_small():
    linked = {target for page in PAGES for target, _ in links(page)}
    pictures = set(ROOT.glob("docs/pictures/*"))
    assert pictures == {target for target in linked if target.suffix == ".png"}
    assert max(picture.stat().st_size for picture in pictures) < 100_000


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(ROOT / "docs/make_reference.py"))
    written = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert written == script["reference"](), "Run: python docs/make_reference.py"
