"""Continuous nodes, from drawing and from data."""

import pytest

import bncore
from bnapp.runtime import server
from bncore.data import percent


def mean_of(app, node):
    return app.settle().view("view.densities.get(argument).mean", node)


def type_value(app, text):
    app.page.get_by_label("Value", exact=True).fill(text)
    app.page.keyboard.press("Enter")
    return app.settle()


def test_learning_with_numbers_kept_and_observing_a_weight(visit, corpus):
    app = visit("/data")
    app.upload(corpus / "tables" / "auto-mpg.csv")
    app.page.get_by_text("Keep numbers continuous").click()
    app.page.get_by_role("radio", name="Continuous", checked=True).wait_for()
    app.learn_and_adopt()
    assert mean_of(app, "mpg") == pytest.approx(23.5, abs=0.5)
    type_value(app.click("weight"), "4,500").see("could mean two numbers")
    assert mean_of(type_value(app, "4500"), "mpg") == pytest.approx(13, abs=1.5)
    assert mean_of(app.reload().wait_until("view.findings.size"), "weight") == 4500
    app.go("Predict").choose("Predict", "mpg")
    app.see("lie in their 95% interval")


def test_drawing_an_equation_sliding_and_undoing_a_change_of_kind(app, tmp_path):
    app.replace_network(lambda: app.press("New"))
    for name, x in ("X", 200), ("Y", 600):
        app.add_node(name, x, 200).press("Continuous")
        app.wait_until(f"view.densities.has('{name}')")
    app.drag(app.locate("X"), app.centre("Y")).type_table("Y", "1", "-2", "0.5")
    app.see("Y = 1 − 2 × X + noise with sd 0.5")
    app.click("X").page.get_by_label("Slide the value").fill("2")
    assert mean_of(app.wait_until("view.findings.size"), "Y") == pytest.approx(-3)

    app.page.mouse.click(*app.centre("X"))
    type_value(app.click("Y"), "5")
    assert mean_of(app, "X") == pytest.approx(-8 / 4.25)
    app.press("do()", ".editor")
    assert mean_of(app.wait_until("view.findings.get('Y').kind === 'do'"), "X") == 0

    app.press("Discrete")
    app.see("fitted to simulated cases")
    assert len(app.states("Y")) == 5
    app.press("Undo")
    app.wait_until("view.densities.has('Y')")
    assert bncore.read_network(app.download("Save", tmp_path)).coefficients("Y").tolist() == [
        1,
        -2,
        0.5,
    ]


def test_the_mixed_example_is_sampled_binned_and_mapped(app):
    app.example("Rhododendron").see("Sampled (≈)")
    app.go("Predict").press("Or map where a rhododendron would grow")
    app.see("The rows make a grid by East (km) and North (km)")
    app.go("Explain").see("needs discrete nodes")
    app.press("Bin them")
    app.see("Rhododendron, binned")


def test_the_canvas_and_python_print_the_same_percentages(app):
    chances = [0, 1, 1e-9, 0.9995, 0.99949, 0.001, 0.00096, *(n / 1600 for n in range(1600))]
    chances += [10 ** (-n / 17) for n in range(100)]
    printed = app.page.evaluate(
        """async ([address, chances]) => chances.map((await import(address)).percent)""",
        [f"{app.url}/{server.web_address()}/common/percent.js", chances],
    )
    assert printed == list(map(percent, chances))
