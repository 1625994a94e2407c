"""From a table with dates to a threshold, the scored table and the report."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
LATE = "<b>late</b>"


def test_dates_costs_download_and_report(visit, tmp_path):
    random = np.random.default_rng(0)
    days = pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(0, 700, 120), "D")
    is_late = random.random(120) < np.where(days.year > 2022, 0.7, 0.1)
    table = pd.DataFrame({"sent": days, "parcel": np.where(is_late, LATE, "on time")})
    table.to_csv(tmp_path / "parcels.csv", index=False)
    app = visit("/data")
    app.upload(tmp_path / "parcels.csv")
    app.see("Take from each date")
    app.settle().press("Age")
    app.page.get_by_label("Age on").wait_for()
    app.settle().press("Show its drivers")
    app.page.get_by_role("button", name="Report").wait_for()

    app.settle().go("Predict").see("Logistic regression: accuracy")
    miss = app.settle().page.get_by_label("A miss costs")
    miss.fill("9")
    miss.press("Enter")
    app.see("Threshold 10.0%")
    app.reload().see("Threshold 10.0%")
    scored = pd.read_csv(app.settle().download("Download, flagged from 10.0%", tmp_path))
    assert (scored["predicted parcel"] == LATE).equals(scored[f"P(parcel = {LATE})"] >= 0.1)

    app.go("Data")
    expect(app.page.get_by_label("Age on")).to_have_value(f"{days.max():%Y-%m-%d}", timeout=30_000)

    app.go("Network").press("Share")
    app.page.set_content(app.download("Report (HTML)", tmp_path).read_text("utf-8"))
    for words in "Threshold 10.0%", "Logistic regression", "Lift", f"Flagging parcel = {LATE}":
        app.see(words)
    assert app.page.locator("svg polyline").count() > 5
    assert not app.page.locator("b", has_text="late").count()
