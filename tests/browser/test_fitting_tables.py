import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def patients(tmp_path):
    random = np.random.default_rng(0)
    age = random.integers(20, 80, 400)
    ill = np.where(random.random(400) < age / 100, "yes", "no")
    smokes = np.where(random.random(400) < age / 100, "often", "never")
    table = pd.DataFrame({"age": age, "smokes": smokes, "ill": ill})
    table.to_csv(tmp_path / "patients.csv", index=False)
    table.replace({"ill": {"yes": "sick"}}).to_csv(tmp_path / "respelled.csv", index=False)
    return tmp_path / "patients.csv"


def test_a_fitted_network_says_how_sure_it_is_also_after_a_reload(app, patients):
    app.go("Data").upload(patients)
    app.learn_and_adopt().reload()
    app.tab("How sure")
    app.choose("Belief in", "ill")
    app.see(f"yes: {app.belief('ill', 'yes'):.1%} (")
    app.click("age", app.states("age")[0])
    app.see(f"yes: {app.belief('ill', 'yes'):.1%} (")
    app.press("do()")
    app.click("smokes", "often").see("rests on directions that the data did not settle")


def test_predictions_are_not_judged_on_half_the_answers(app, patients):
    app.go("Data").upload(patients)
    app.learn_and_adopt()
    app.go("Predict").choose("Predict", "ill")
    accuracy = app.page.get_by_role("heading", name="Accuracy")
    expected = accuracy.inner_text()
    app.press("Score another table")
    app.upload(patients.with_name("respelled.csv"))
    app.see('What is "sick"?')
    assert not app.settle().page.get_by_role("heading", name="Accuracy").count()
    app.choose("It stands for", "yes")
    assert accuracy.inner_text() == expected


def test_a_second_fit_follows_the_data_page(app, patients):
    app.go("Data").upload(patients)
    app.learn_and_adopt()
    app.go("Data").page.get_by_label("Cut points").fill("50")
    app.page.keyboard.press("Enter")
    app.settle().go("Learn").switch("Fit my network to this table")
    app.press("Fit tables")
    app.see('took their states from the table: "age"')
    app.press("Use these tables")
    app.wait_until("view.scene.boxes.get('age').states.length === 2")
    app.go("Data").page.get_by_role("radio", name="Leave out").click()
    app.settle().go("Learn").switch("Fit my network to this table")
    app.press("Fit tables")
    app.see('no column in the table: "age"')


def test_a_rule_waits_while_its_column_is_left_out(app, patients):
    def forbid(parent):
        app.settle().go("Learn").page.locator(".st-key-knowledge-menu button").first.click()
        app.choose("From", parent)
        app.press("Forbid")
        app.see("Prior knowledge (1)")
        app.page.keyboard.press("Escape")

    app.go("Data").upload(patients)
    app.see("3 of 3 columns in use")
    forbid("age")
    app.go("Data").page.get_by_role("radio", name="Leave out").click()
    app.see("2 of 3 columns in use")
    forbid("smokes")
    app.go("Data").page.get_by_role("radio", name="Bins").click()
    app.see("3 of 3 columns in use")
    app.go("Learn").see("Prior knowledge (2)")
