IS_PRESENTING = "getComputedStyle(document.body).getPropertyValue('--bn-type') > 1"


def chosen(app, label):
    return app.page.get_by_role("combobox", name=label, exact=True).input_value()


def test_a_reload_keeps_what_was_learned_and_what_was_asked(app, visit):
    app.go("Data").press("Sample")
    app.see("10,000 rows")
    app.go("Learn").press("Learn")
    app.see("Adopt this network")
    app.tab("Stability")
    app.page.get_by_label("Resamples").fill("2")
    app.press("Run the bootstrap")
    app.see("Over 2 resamples")
    app.tab("Test an arc")
    app.choose("Parent", "Sprinkler")
    app.choose("Child", "Rain")
    app.see("no more than luck could give")
    app.go("Predict").tab("Cross-validation")
    app.choose("Predict", "Rain")
    app.page.get_by_label("Folds").fill("2")
    app.press("Cross-validate")
    app.see("Always naming the commonest state")
    app.go("Explain").choose("Target", "Rain")
    app.page.get_by_text("Present", exact=True).click()
    app.page.wait_for_function(IS_PRESENTING)

    app.reload().page.wait_for_function(IS_PRESENTING)
    assert chosen(app, "Target") == "Rain"
    app.go("Predict").tab("Cross-validation")
    app.see("Always naming the commonest state")
    assert chosen(app, "Predict") == "Rain"
    app.go("Learn").see("Adopt this network")
    app.tab("Stability")
    app.see("Over 2 resamples")
    app.tab("Test an arc")
    app.see("no more than luck could give")
    assert (chosen(app, "Parent"), chosen(app, "Child")) == ("Sprinkler", "Rain")

    # A tab that only looks at the work does not turn the other one into a copy.
    app.go("Network")
    visit("/explain", beside=app).choose("Target", "Cloudy")
    app.page.bring_to_front()
    app.click("Rain", "yes")
    assert not app.page.get_by_text("goes on as a copy").count()
