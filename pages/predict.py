"""Predict one node for each row of a table, and measure how well that goes."""

from bnapp.features.predict import cross_validation, predictions
from bnapp.runtime import session, workers
from bnapp.widgets import tabs, text

TABS = {"Score a table": predictions.show, "Cross-validation": cross_validation.show}

workers.get_ready()
work = session.workspace()
text.heading(work.document.title)
tabs.show("predict", TABS, work)
