"""Drawing a decision, and seeing what it hangs on."""


def best(app):
    shown = app.settle().view("view.utilities.get('Umbrella')")
    return app.states("Umbrella")[shown["best"].index(True)], shown["texts"]


def test_draw_the_umbrella_decision_and_see_it_flip_with_the_forecast(app):
    app.replace_network(lambda: app.press("New"))
    app.add_node("Rain", 200, 120).add_node("Forecast", 600, 120)
    app.add_node("Umbrella", 600, 380).press("Decision")
    app.see("There is no utility node")
    app.add_node("Comfort", 200, 380).press("Utility")
    app.wait_until("view.scene.boxes.get('Comfort').role === 'utility'")
    for parent, child in (
        ("Rain", "Forecast"),
        ("Forecast", "Umbrella"),
        ("Rain", "Comfort"),
        ("Umbrella", "Comfort"),
    ):
        app.drag(app.locate(parent), app.centre(child))
    app.type_table("Rain", "0.3", "0.7").type_table("Forecast", "0.6", "0.4", "0.1", "0.9")
    app.type_table("Comfort", "70", "0", "20", "100").see("Expected utility 77")
    assert best(app.click("Forecast", "yes")) == ("yes", ["56", "28"])
    assert best(app.click("Forecast", "no")) == ("no", ["28", "84"])
    app.click("Umbrella", "yes").see("Expected utility 28")
    app.drag(app.locate("Comfort"), app.centre("Rain")).see("cycle")


def test_the_decisions_page_and_an_open_order(visit):
    app = visit("/decisions").ask_about("Oil wildcatter")
    app.see("If Result is diffuse, choose “don't”.")
    for tab, words in (
        ("Risk", "runs from -80 to 190"),
        ("Value of information", "is worth 32.5"),
        ("Sensitivity", "at 0.458"),
    ):
        app.tab(tab)
        app.see(words)
    app.go("Network").wait_until("true").click("Result", "open").see("which is not decided yet")
    app.click("Result", "open").click("Drill").page.get_by_text("Parents", exact=True).click()
    app.press("Remove the arc from Result")
    app.go("Decisions").see("Which is decided first")
    app.choose("First", "Test")
    app.press("Draw that arc")
    app.tab("Policy")
    app.see("Expected utility 20")
    app.go("Explain").press("Open a copy that follows the best policy")
    app.see("as decided")
