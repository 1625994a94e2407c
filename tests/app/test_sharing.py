import base64
import gzip
import runpy

import pytest
from oracles import sprinkler

from bnapp import examples, opening, operations, table_operations
from bnapp.document import Document
from bnapp.sharing import link
from bnapp.sharing.report import report
from bnapp.sharing.script import script
from bnapp.sharing.tables import long_frame
from bnapp.workspace import Workspace
from bncore import BncoreError, LimitError, write_network

MARKUP = "<script>'\"\\ ![](x)"
EXAMPLES = [examples.FIRST, *examples.STORIES, *examples.DIAGRAMS]


def awkward():
    net = sprinkler().rename_node("Wet", MARKUP).describe(MARKUP, MARKUP)
    evidence = {MARKUP: "yes", "Cloudy": {"yes": 0.2, "no": 1.0}}
    return Document(net, evidence, {"Sprinkler": "no"})


@pytest.mark.parametrize("name", [None, *EXAMPLES])
def test_link_script_and_report_hold_what_is_on_screen(tmp_path, name):
    work = Workspace(document := examples.document(name) if name else awkward())
    copy = link.decode(link.encode(document))
    assert copy.id != document.id and copy.network == document.network
    assert (copy.scenario, copy.timeline) == (document.scenario, document.timeline)

    write_network(work.network, tmp_path / "n.bn.json")
    (tmp_path / "q.py").write_text(script(document, work.outcome.beliefs, "n.bn.json"), "utf-8")
    beliefs = runpy.run_path(str(tmp_path / "q.py"))["beliefs"]
    assert beliefs.to_frame().equals(work.outcome.beliefs.to_frame())

    assert "<script" not in report(work) and "<table>" in report(work)
    assert len(long_frame(work.network)) >= len(work.network.nodes)


def test_a_cut_link_and_a_bomb_leave_the_work_alone():
    work = Workspace(document := awkward())
    for cut in (0, 1, 50, 201, -3):
        with pytest.raises(BncoreError, match="cut short"):
            opening.open_link(work, link.encode(document)[:cut])
    with pytest.raises(LimitError):
        opening.open_link(work, base64.urlsafe_b64encode(gzip.compress(bytes(10**7))).decode())
    assert work.document is document


def test_typing_a_noisy_table():
    work = Workspace(Document(sprinkler()))
    table_operations.set_noisy(work, "Wet", True)
    table_operations.paste(work, "Wet", 0, 0, "0.5\n80%\n")
    table_operations.type_cell(work, "Wet", 2, 0, "1/10")
    assert work.network.cpt("Wet")[..., 1].ravel() == pytest.approx([0.09, 0.45, 0.18, 0.9])
    with pytest.raises(BncoreError, match="at most 1"):
        table_operations.type_cell(work, "Wet", 0, 0, "2")


def test_a_noisy_or_grows_into_a_noisy_max_and_survives_the_switch():
    work = Workspace(Document(sprinkler().set_noisy("Wet", [0.5, 0.8], 0.1)))
    operations.raise_state(work, "Rain", "no")
    operations.add_state(work, "Wet")
    for column, text in [(1, "0.5"), (0, "0.7"), (1, "0.2")]:
        table_operations.type_cell(work, "Wet", 0, column, text)
    causes = work.network.node("Wet").noisy
    assert causes[0][0] == pytest.approx((0.7, 0.2, 0.1))
    table = work.network.cpt("Wet")
    for noisy in (False, True):
        table_operations.set_noisy(work, "Wet", noisy)
    assert work.network.cpt("Wet") == pytest.approx(table) and not work.notice
