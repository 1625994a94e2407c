"""Predict one node for each row of a table, and measure how well that goes."""

from bnapp import session, tabs, text, workers
from bnapp.views import predicting

TABS = {"Score a table": predicting.score_table, "Cross-validation": predicting.cross_validation}

workers.get_ready()
work = session.workspace()
text.heading(work.document.title)
tabs.show("predict", TABS, work)
