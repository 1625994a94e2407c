import struct


def test_a_link_gives_a_copy_beside_ones_own_work(app, visit, tmp_path):
    app.example("Asia")
    app.click("Dyspnoea", "yes")
    app.press("Share")
    address = app.page.get_by_label("Link", exact=True).input_value()
    picture = app.download("Picture (PNG)", tmp_path).read_bytes()
    assert min(struct.unpack(">II", picture[16:24])) > 1200
    page = app.download("Report (HTML)", tmp_path).read_text("utf-8")
    assert "data:image/png" in page and "Dyspnoea = yes" in page and "http" not in page[:900]

    app.page.keyboard.press("Escape")
    app.tab("Beliefs")
    app.page.get_by_test_id("stDataFrame").hover()
    app.page.get_by_role("button", name="Search").wait_for()
    # Streamlit's own export does not guard against formulas.
    assert not app.page.get_by_role("button", name="Download as CSV").count()

    student = visit()
    student.add_node("Mine", 40, 40)
    student.page.goto(address)
    student.wait_until("view.scene.boxes.has('Smoker')")
    assert student.belief("Smoker", "yes") == app.belief("Smoker", "yes")
    assert "#" not in student.page.url
    student.press("Open")
    student.see("5 nodes")
    assert "Smoker" in visit("/#" + address.partition("#")[2]).nodes
