import pytest
from playwright.sync_api import expect

import bncore


def test_draw_type_explain_away_and_refresh(app):
    app.replace_network(lambda: app.press("New"))
    for name, x, y in [("Flu", 200, 130), ("Cold", 640, 130), ("Fever", 420, 400)]:
        app.add_node(name, x, y)
    for cause in ("Flu", "Cold"):
        app.drag(app.locate(cause), app.locate("Fever"))
    assert app.arcs == {("Flu", "Fever"), ("Cold", "Fever")}
    app.type_table("Flu", "10%", "0,9")
    app.type_table("Cold", "2e-1", "0.8")
    app.type_table("Fever", 0.9, 0.1, 0.8, 0.2, 0.5, 0.5, "1e-2", 0.99)

    app.click("Fever", "yes")
    assert app.belief("Flu", "yes") == pytest.approx(0.082 / (0.082 + 0.9 * 0.108))
    app.click("Cold", "yes")
    assert app.belief("Flu", "yes") == pytest.approx(0.09 / 0.54)
    assert app.view("view.bars.get('Flu').before[0]") > 0.45

    places = app.positions
    app.reload()
    assert (app.positions, len(app.arcs)) == (places, 2)
    assert app.belief("Flu", "yes") == pytest.approx(0.09 / 0.54)


def test_move_rename_delete_undo_redo(app):
    app.press("Zoom out")
    scale, before, arcs = app.view("view.scene.scale"), app.positions, app.arcs
    x, y = app.locate("Rain")
    app.drag((x, y), (x + 70, y - 30))
    assert app.locate("Rain") == pytest.approx((x + 70, y - 30), abs=1.5)
    app.page.mouse.dblclick(*app.locate("Rain"))
    app.page.keyboard.type("Drizzle\n")
    assert ("Cloudy", "Drizzle") in app.settle().arcs
    app.page.keyboard.press("Delete")
    assert "Drizzle" not in app.settle().nodes
    for _ in range(3):
        app.press("Undo")
    assert (app.settle().positions, app.arcs) == (before, arcs)
    app.press("Redo")
    assert app.settle().locate("Rain") == pytest.approx((x + 70, y - 30), abs=1.5)
    assert app.view("view.scene.scale") == scale


def test_an_arc_is_selected_and_deleted(app):
    one, other = app.centre("Cloudy"), app.centre("Rain")
    app.page.mouse.click((one[0] + other[0]) / 2, (one[1] + other[1]) / 2)
    app.press("Delete")
    assert len(app.settle().arcs) == 3 and ("Cloudy", "Rain") not in app.arcs
    assert app.belief("Rain", "yes") == pytest.approx(0.5)


def test_a_cycle_is_refused_and_shown(app):
    app.drag(app.locate("Wet grass"), app.locate("Cloudy"))
    app.see("would form a cycle")
    assert len(app.arcs) == 4 and {"Wet grass", "Cloudy"} < set(app.view("view.cycle"))


def test_an_unfinished_row_is_marked_and_not_used(app):
    app.type_table("Cloudy", "0.2")
    app.see("not used until it sums to 1")
    assert app.belief("Cloudy", "yes") == pytest.approx(0.5)
    app.reload().click("Cloudy")
    expect(app.cell(1, 1)).to_have_value("0.2")
    app.press("Complement")
    assert app.belief("Cloudy", "no") == pytest.approx(0.8)


def test_pasting_a_block_from_a_spreadsheet(app):
    app.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    app.page.evaluate("navigator.clipboard.writeText('0,6\\t0,4\\r\\n0,00001\\t0,99999\\r\\n')")
    app.click("Rain").cell(1, 1).click()
    app.page.keyboard.press("ControlOrMeta+V")
    assert app.belief("Rain", "yes") == pytest.approx(0.300005)


def test_plain_widgets_do_what_the_mouse_does(app):
    app.tab("Forms")
    app.choose("Node", "Wet grass")
    app.page.locator(".st-key-side").get_by_role("button", name="Observe").click()
    app.wait_until("view.findings.size")
    assert app.belief("Rain", "yes") == pytest.approx(0.707928, abs=1e-6)


def test_markup_in_names_stays_text_and_survives_saving(app, tmp_path):
    names = ["<img src=//x.invalid/a>", "![](//x.invalid/b)", "constructor", "007"]
    net = bncore.Network(name=names[1]).add_node(names[0], names, description=names[0])
    for name in names[1:]:
        net = net.add_node(name, names, [names[0]])
    bncore.write_network(net, tmp_path / "odd.bn.json")
    app.open_network(tmp_path / "odd.bn.json").click(names[1], names[0]).click(names[1])
    expect(app.page.get_by_label("Name", exact=True)).to_have_value(names[1])
    app.tab("Formula")
    app.see(f"P({names[1]} | {names[0]})")
    app.tab("Forms")
    app.see("Findings")
    saved = bncore.read_network(app.download("Save", tmp_path))
    assert saved.move(dict.fromkeys(names)) == net
    app.go("Data").press("Sample")
    app.see("10,000 rows")
    app.learn_and_adopt()
    assert app.nodes == names


def test_the_delete_key_works_straight_after_a_click(app):
    app.click("Cloudy").page.keyboard.press("Delete")
    assert "Cloudy" not in app.settle().nodes


def test_a_button_cannot_overtake_the_cell_being_typed(app, tmp_path):
    app.click("Cloudy").cell(1, 1).click()
    app.page.keyboard.type("0.3\n0.7")
    assert '"table": [[0.3, 0.7]]' in app.download("Save", tmp_path).read_text()
    app.click("Wet grass").cell(1, 1).click()
    app.page.keyboard.type("0.3")
    assert app.example("Sprinkler").view("view.data.unfinished") == []
