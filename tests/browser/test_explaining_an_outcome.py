"""From an upload to a page and a report on what drives one column."""

import numpy as np
import pytest

from bnapp.state import subscriptions

pytestmark = pytest.mark.slow

MARKUP = "<img src=x>"


def report_of(app, folder):
    app.press("Report")
    path = app.download("Download", folder)
    app.page.keyboard.press("Escape")
    return path.read_text("utf-8")


def test_from_a_table_to_a_report(app, tmp_path):
    table = subscriptions.customers()[["Contract", "Cancelled"]].head(300)
    table = table.rename(columns={"Contract": MARKUP})
    table.insert(0, "Gone", np.where(table["Cancelled"] == "yes", "gone", "here"))
    table.to_csv(tmp_path / "customers.csv", index=False)
    rate = (table["Cancelled"] == "yes").mean()
    app.click("Rain", "yes").press("Open")
    app.upload(tmp_path / "customers.csv")
    app.press("Show its drivers")
    app.see(f"Cancelled = yes in {rate:.1%} of 300 cases")
    app.press("Leave it out")
    app.see(f"It goes most with {MARKUP}")
    app.see("Row 2: from")
    assert "Row 2" not in report_of(app, tmp_path)

    app.choose("State", "no")
    app.page.get_by_label("Row of the file").fill("7")
    app.page.keyboard.press("Enter")
    app.see("Row 7: from")
    app.reload().see("Row 7: from")
    report = report_of(app, tmp_path)
    for words in (f"Cancelled = no in {1 - rate:.1%}", "Row 7: from", "method assumes", "bn-still"):
        assert words in report
    assert MARKUP not in report

    app.press("See the network")
    app.wait_until("view.scene.boxes.has('Cancelled')").press("Open")
    app.see("Sprinkler")
