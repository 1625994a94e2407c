import base64
import csv
import gzip
import io
import itertools
import runpy

import pandas as pd
import pytest
from oracles import joint, marginal, sprinkler

from bnapp.drawing.tables import beliefs_frame, long_frame
from bnapp.features.network import table_operations
from bnapp.features.sharing.report import report
from bnapp.features.sharing.script import script
from bnapp.state import examples, link, opening, operations
from bnapp.state.document import Document
from bnapp.state.workspace import Workspace
from bncore import BncoreError, LimitError, write_network
from bncore.data.writing import to_csv
from bncore.formats import dump_network
from bncore.model.scenario import Scenario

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


def test_a_link_past_a_limit_is_refused():
    with pytest.raises(LimitError, match="limit is 150,000"):
        link.decode("A" * 150_001)
    with pytest.raises(LimitError, match="limit is 2,000"):
        link.decode(link.encode(Document(sprinkler(), timeline=(Scenario(),) * 2001)))


def beliefs_csv(document):
    return pd.read_csv(io.BytesIO(to_csv(beliefs_frame(Workspace(document)))))


def test_the_beliefs_csv_agrees_with_brute_force():
    net, evidence, do = sprinkler(), {"Wet": "yes"}, {"Sprinkler": "no"}
    rows, table = beliefs_csv(Document(net, evidence, do)), joint(net, evidence, do)
    assert [*zip(rows.node, rows.state, strict=True)] == [
        (node, state) for node in net.nodes for state in net.states(node)
    ]
    expected = [p / table.sum() for node in net.nodes for p in marginal(table, net, node)]
    assert rows.probability.tolist() == pytest.approx(expected, abs=1e-12)


def test_the_beliefs_csv_has_the_textbook_figures_over_time_and_for_decisions():
    two_days = (Scenario({"Umbrella": "yes"}),) * 2
    rows = beliefs_csv(Document(examples.network("Umbrella world"), timeline=two_days))
    assert rows["P(Rain = yes)"].tolist() == pytest.approx([0.883, 0.883], abs=5e-4)
    rows = beliefs_csv(examples.document("Oil wildcatter")).set_index("node")["expected utility"]
    assert rows["(total)"] == pytest.approx(22.5)
    assert rows["Test"].tolist() == pytest.approx([22.5, 20])


@pytest.mark.parametrize("name", [examples.FIRST, "Umbrella world", "Take an umbrella"])
def test_no_export_holds_a_formula_or_markup(name):
    net = examples.network(name).describe(MARKUP, MARKUP)
    for node, sign in zip(net.nodes, itertools.cycle("=+-@")):
        for state in net.states(node):
            net = net.rename_state(node, state, f"{sign}A1{MARKUP}{state}")
        net = net.describe_node(node, MARKUP).rename_node(node, f"{sign}A1{MARKUP}{node}")
    work = Workspace(Document(net))
    for frame in (beliefs_frame(work), long_frame(net)):
        rows = csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig")))
        named = [cell for row in rows for cell in row if "A1" in cell]
        assert named and all(cell.startswith(("'", "P(")) for cell in named)
    assert "<script" not in report(work) + dump_network(net, "net.xdsl").text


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
    causes = work.network.node("Wet").noisy.causes
    assert causes[0][0] == pytest.approx((0.7, 0.2, 0.1))
    table = work.network.cpt("Wet")
    for noisy in (False, True):
        table_operations.set_noisy(work, "Wet", noisy)
    assert work.network.cpt("Wet") == pytest.approx(table) and not work.notice
