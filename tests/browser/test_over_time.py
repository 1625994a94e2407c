"""Drawing a process, and following it."""

import re

import pytest
from playwright.sync_api import expect

import bncore
from bncore.model.time_step import TimeStep


def chart(app, expression):
    app.settle()
    return app.page.locator(".js-plotly-plot").first.evaluate(f"({{data}}) => {expression}")


def test_draw_a_lagged_arc_enter_findings_and_read_the_chart(app, tmp_path):
    app.replace_network(lambda: app.press("New"))
    app.add_node("Rain", 300, 150).add_node("Umbrella", 300, 380)
    app.drag(app.locate("Rain"), app.centre("Umbrella"))
    app.type_table("Umbrella", "0.9", "0.1", "0.2", "0.8").click("Rain")
    app.drag(
        app.at(**app.view("view.scene.network.canvasToDOM(view.gestures.handle)")),
        app.centre("Rain"),
    )
    app.see("P(Rain | Rain (t−1))")
    app.type_table("Rain", "0.7", "0.3", "0.3", "0.7")
    saved = bncore.read_network(app.download("Save", tmp_path))
    assert saved.lagged_arcs == [("Rain", "Rain")] and saved.cpt("Rain").tolist() == [0.5, 0.5]

    app.click("Umbrella", "yes").go("Time").see('findings on "Umbrella" are not used')
    app.press("Copy them to step 1")
    app.press("Umbrella = yes at step 2")
    app.see("Log-likelihood = -1.04555")
    app.reload().see("Log-likelihood = -1.04555")
    app.page.locator(".js-plotly-plot .scatterlayer .trace").first.wait_for()
    filtered, smoothed = chart(app, "data.map(trace => [...(trace.y._inputArray ?? trace.y)])")
    assert (filtered[0], smoothed[0]) == pytest.approx((0.818182, 0.883357), abs=1e-6)
    app.page.get_by_role("spinbutton", name="Steps").fill("1")
    app.page.keyboard.press("Enter")
    app.see("That took away 1 finding after step 1")


def test_impossible_steps_paths_particles_and_learning(visit):
    app = visit("/time").ask_about("Machine wear")
    app.press("Bearing = failing at step 2")
    app.press("Bearing = sound at step 4")
    app.see("The findings at step 4 are impossible")
    app.press("Bearing = sound at step 4")
    for tab, words in (
        ("Most probable path", "this is the most probable"),
        ("Unrolled", "The first 5 steps"),
        ("Particles", "off the exact answer"),
    ):
        app.tab(tab)
        app.see(words)
    app.go("Data").press("Sample")
    app.see("200 sequences in steps of 1")
    app.press("Learn")
    app.see("Adopt this network")
    app.press("Adopt this network")
    app.wait_until("view.scene.graph.edges.filter(({arc}) => arc.lagged).length === 2").go("Time")
    app.tab("Beliefs")
    app.see("Log-likelihood")
    app.press("Load findings")
    app.press("Replace the findings")
    app.see("Steps 1–20 of 53")


def values(app, node, steps):
    cells = (app.page.get_by_label(f"{node} at step {step}", exact=True) for step in steps)
    return [cell.input_value() for cell in cells]


def test_the_grid_is_typed_into_like_a_table_also_on_a_phone(visit):
    app = visit("/time").ask_about("Tracked object")
    keyboard = app.page.keyboard
    app.page.get_by_label("Radar at step 17", exact=True).click()
    # This runs through the forecast and over the end of the page.
    keyboard.type("1\n2")
    keyboard.press("Tab")
    keyboard.type("3\n44\n55\n66\n")
    app.see("Steps 21–25 of 25")
    assert values(app.settle(), "Radar", [21, 22, 23]) == ["55", "66", ""]
    keyboard.press("ControlOrMeta+Z")
    app.see("Steps 21–24 of 24")
    app.press("First steps")
    assert values(app.settle(), "Radar", range(17, 21)) == ["1", "2", "3", "44"]

    app.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    app.page.evaluate("navigator.clipboard.writeText('7\\n\\n9\\n')")
    app.page.get_by_label("Radar at step 1", exact=True).click()
    keyboard.press("ArrowRight")
    keyboard.press("ControlOrMeta+V")
    assert values(app.settle(), "Radar", range(1, 5)) == ["1.2", "7", "", "9"]

    app.page.set_viewport_size({"width": 390, "height": 844})
    last = app.page.get_by_label("Radar at step 20", exact=True)
    last.click()
    for part in last, app.page.get_by_role("rowheader", name="Radar"):
        expect(part).to_be_in_viewport(ratio=0.95)
    assert last.bounding_box()["width"] >= 40


def test_a_dated_mixed_table_shows_its_dates_and_a_sampled_forecast(app, tmp_path):
    net = bncore.Network().add_node("Storm").add_lagged_arc("Storm", "Storm")
    net = net.add_continuous_node("Pressure", parents=["Storm"])
    net = net.add_lagged_arc("Pressure", "Pressure", [[999.8, 0, 0.5]] * 2)
    bncore.write_network(net.set_time_step(TimeStep("day")), tmp_path / "storm.bn.json")
    days = [f"2024-02-{day},yes,{980 + day}" for day in (25, 26)]
    (tmp_path / "days.csv").write_text("\n".join(["Day,Storm,Pressure", *days]))
    app.open_network(tmp_path / "storm.bn.json").go("Data").upload(tmp_path / "days.csv")
    app.see("2 rows")
    app.go("Time").press("Load findings")
    app.press("Replace the findings")
    app.see("The forecast (≈) is approximate")
    app.reload().see("The forecast (≈) is approximate")
    dates = [f"2024-02-{day}" for day in range(25, 30)]
    expect(app.page.locator(".grid thead th")).to_have_text(["Time", *dates])
    expect(app.page.locator(".xtick").first).to_have_text(dates[0])
    saved = app.go("Network").download("Save", tmp_path)
    app.open_network(saved).go("Time").see(dates[-1])
    forecast = app.page.get_by_label("Pressure at step 3", exact=True)
    expect(forecast).to_have_attribute("placeholder", re.compile(r"^≈999\.[78]"))
