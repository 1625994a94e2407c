"""Other tools' files in the workspace."""

from driver import ROOT

from bnapp.state import opening
from bnapp.state.document import Document
from bnapp.state.workspace import Workspace
from bncore import Network


def opened(content, name):
    work = Workspace(Document(Network()))
    with work.acting():
        opening.open_network(work, content, name)
    return work


def test_every_note_is_shown_with_the_gravest_first():
    work = opened((ROOT / "tests/awkward/no-numbers.net").read_bytes(), "x.net")
    _, *notes = work.notice.text.splitlines()
    assert len(notes) == 4
    assert 'no numbers for "D"' in notes[0]


def test_a_node_under_its_title_keeps_its_identifier_for_case_files():
    text = 'bnet n { node R1 { discrete = FALSE; levels = (0, 1, 2); title = "Rain"; }; };'
    work = opened(text.encode(), "x.dne")
    coding = work.network.node("Rain").coding
    assert (coding.column, coding.cuts) == ("R1", (1,))
    assert '"R1" (Rain)' in work.notice.text
    assert work.file_to_decode is None


def test_a_file_refused_for_its_encoding_is_kept_for_another_try():
    work = opened('net {} node A { states = ("、" "雨"); }'.encode("shift_jis"), "x.net")
    assert work.notice.level == "error"
    opening.open_network(work, *work.file_to_decode, "shift_jis")
    assert work.network.states("A") == ["、", "雨"]
