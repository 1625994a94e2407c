import pandas as pd
import pytest


@pytest.mark.parametrize("name", ["adult-discretised.csv", "sachs-discrete.tsv"])
def test_upload_learn_adopt_and_observe(app, corpus, name):
    app.go("Data").upload(corpus / "tables" / name)
    app.see("columns in use")
    app.learn_and_adopt()
    parent, child = min(app.arcs)
    state = app.states(child)[0]
    before = app.belief(child, state)
    app.click(parent, app.states(parent)[0])
    assert abs(app.belief(child, state) - before) > 1e-3


def test_hill_climbing_can_be_replayed(app):
    app.go("Learn").press("Try an example: 10,000 simulated patients")
    app.press("Method")
    app.choose("Method", "Hill climbing")
    app.choose("Score", "BIC")
    app.page.keyboard.press("Escape")
    app.press("Learn")
    app.see("Adopt this network")
    app.see("is linked directly to")
    assert not app.settle().page.get_by_role("slider").count()
    app.page.get_by_text("Details", exact=True).click()
    app.see("Hill climbing, BIC")
    app.page.get_by_role("slider").press("Home")
    app.see("Step 0: Start")
    app.page.get_by_role("slider").press("ArrowRight")
    app.see("Step 1: Add")
    assert app.settle().page.locator(".picture").evaluate("e => e.view.scene.edges.length") == 1


def test_titanic_from_file_to_trust_to_predictions(app, corpus, tmp_path):
    app.go("Data").upload(corpus / "tables" / "titanic.csv")
    app.see("8 of 12 columns in use")
    app.see("a blank may itself be evidence")
    app.press("Learn")
    app.see("Adopt this network")
    app.tab("Stability")
    app.page.get_by_label("Resamples").fill("4")
    app.press("Run the bootstrap")
    app.see("Over 4 resamples")
    for tab, sign in [
        ("Test an arc", "more than luck would give"),
        ("Compare", "Likelihood never falls"),
        ("Compare", "Held-out log-likelihood per row"),
        ("Graph", "Adopt this network"),
    ]:
        app.tab(tab)
        app.see(sign)
    app.see("Survived is 1 in 74.2% of the rows where Sex is female")
    app.page.get_by_text("The counts behind each table").click()
    app.see("credible intervals")
    app.press("Adopt this network")
    app.wait_until("view.scene.boxes.has('Survived')")
    assert app.click("Sex", "female").belief("Survived", "1") == pytest.approx(0.74, abs=0.04)

    app.go("Predict").choose("Predict", "Survived")
    app.see("Accuracy")
    scored = pd.read_csv(app.download("Download", tmp_path))
    assert len(scored) == 891 and (scored["predicted Survived"] == scored["Survived"]).mean() > 0.77
    app.tab("Cross-validation")
    app.press("Cross-validate")
    app.see("Always naming the commonest state would get 61.6%")


def test_fitting_a_drawn_graph(app, tmp_path):
    rows = [
        "Cloudy;Sprinkler;Rain;Wet grass",
        *["yes;off;yes;yes"] * 8,
        "no;on;no;",
        "no;off;no;no",
    ]
    (tmp_path / "lawn.csv").write_text("\n".join(rows))
    app.go("Learn").upload(tmp_path / "lawn.csv")
    app.switch("Fit my network to this table")
    app.choose("Prior", "None: maximum likelihood")
    app.press("Fit tables")
    app.press("Use these tables")
    assert app.wait_until("view.data.canUndo").belief("Cloudy", "yes") == pytest.approx(0.8)


def test_a_long_search_can_be_stopped(app, corpus):
    app.open_network(next((corpus / "networks").glob("andes.*")))
    app.go("Data").press("Sample")
    app.see("223 of 223 columns")
    app.press("Learn")
    app.see("Best graph so far")
    app.press("Stop")
    app.see("stopped")


def test_a_bad_table_names_its_cause_and_keeps_the_old_one(app, tmp_path):
    (tmp_path / "bad.csv").write_text('a,b\n1,2\n"3,4\n')
    app.go("Data").press("Sample")
    app.press("Another table")
    app.upload(tmp_path / "bad.csv")
    app.see("row 3 opens a quote")
    app.see("Simulated from Sprinkler")


def test_predict_leads_from_an_unrelated_network_to_the_learned_one(app, tmp_path):
    (table := tmp_path / "pets.csv").write_text("pet,sound\n" + "cat,purr\ndog,bark\n" * 30)
    app.go("Learn").upload(table)
    app.see("60 rows")
    app.settle().go("Predict").see("has no node named after a column of pets.csv")
    app.press("Learn a network from it")
    app.see("Adopt this network")
    app.settle().go("Predict").press("Adopt the network learned from it")
    app.see("Scoring pets.csv with the network on the canvas, pets")
