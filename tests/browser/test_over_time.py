"""Drawing a process, and following it."""

import pytest

import bncore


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
