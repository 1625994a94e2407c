"""Predict one node for each row of a table, and measure how well that goes."""

import streamlit as st

from bnapp import session, text
from bnapp.views import predicting

work = session.workspace()
score, validate = st.tabs(
    ["Score a table", "Cross-validation"], key="predict-tab", on_change="rerun"
)
if score.open:
    with score, text.refusals():
        predicting.score_table(work)
if validate.open:
    with validate, text.refusals():
        predicting.cross_validation(work)
