"""Predict one node for each row of a table, and measure how well that goes."""

from bnapp import session, tabs
from bnapp.views import predicting

TABS = {"Score a table": predicting.score_table, "Cross-validation": predicting.cross_validation}

tabs.show("predict", TABS, session.workspace())
