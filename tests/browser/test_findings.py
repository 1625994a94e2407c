import pytest

import bncore


def test_sprinkler_explains_away_and_retracts(app):
    app.see("Click “yes” under Wet grass")
    assert app.click("Wet grass", "yes").belief("Sprinkler", "on") == pytest.approx(0.429764, 1e-5)
    app.see("P(evidence) = 0.6471")
    assert app.click("Rain", "yes").belief("Sprinkler", "on") == pytest.approx(0.194499, 1e-5)
    assert app.click("Rain", "yes").belief("Sprinkler", "on") == pytest.approx(0.429764, 1e-5)
    app.press("Clear")
    assert app.belief("Sprinkler", "on") == pytest.approx(0.3)


def test_do_rule_out_and_likelihood(app):
    app.press("do()")
    app.click("Sprinkler", "on")
    assert app.view("view.scene.edges.get(argument).color.opacity", '["Cloudy", "Sprinkler"]') < 1
    app.press("Rule out")
    assert app.click("Wet grass", "no").belief("Rain", "yes") == pytest.approx(0.523810, 1e-5)
    app.press("Clear")
    app.click("Cloudy").page.get_by_text("Finding and likelihood").click()
    app.page.get_by_label("Likelihood of no").fill("0.25")
    app.page.keyboard.press("Enter")
    assert app.belief("Cloudy", "yes") == pytest.approx(0.8)


def test_impossible_findings_are_named_and_the_last_beliefs_stay(app):
    app.click("Sprinkler", "off").click("Rain", "no")
    cloudy = app.belief("Cloudy", "yes")
    app.click("Wet grass", "yes")
    for _ in range(2):
        app.see("Sprinkler = off; Rain = no; Wet grass = yes")
        assert app.belief("Cloudy", "yes") == pytest.approx(cloudy)
        app.reload()


def test_no_quick_click_is_lost(app):
    spots = [app.locate(node, "yes") for node in ("Rain", "Cloudy", "Wet grass")]
    for click in range(40):
        app.page.mouse.click(*spots[click % 3])
    assert app.settle().view("[...view.findings.keys()]") == ["Cloudy", "Wet grass"]
    for _ in range(39):
        app.page.keyboard.press("ControlOrMeta+Z")
    assert app.settle().view("[[...view.findings.keys()], view.data.canUndo]") == [["Rain"], True]


def test_open_alarm_and_observe(app, corpus):
    path = corpus / "networks" / "alarm.bif"
    app.open_network(path).click("BP", "LOW")
    expected = bncore.Engine(bncore.read_network(path)).query({"BP": "LOW"})["CO"]["LOW"]
    assert app.belief("CO", "LOW") == pytest.approx(expected)
    app.tab("Formula")
    app.see("509")
    app.press("Undo")
    app.press("Undo")
    app.wait_until("view.scene.boxes.has('Rain')")


def test_hundreds_of_nodes_open_compact_and_can_be_found(app, corpus):
    app.open_network(next((corpus / "networks").glob("pigs.*")))
    assert app.view("view.scene.compact") and len(app.nodes) == 441
    node = app.nodes[200]
    app.page.get_by_label("Find a node").fill(node)
    app.page.keyboard.press("Enter")
    app.press("Compact")
    assert app.settle().click(node, "1").belief(node, "1") == 1
