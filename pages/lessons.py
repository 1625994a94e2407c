"""A course that runs on the real engine, and a teacher's own lessons."""

import streamlit as st

from bnapp.features.lessons import gestures, teaching, view
from bnapp.runtime import session

course = gestures.course()
shelf = gestures.shelf()
if not teaching.keep(shelf):
    st.caption("Opening your lesson…")
elif "make" in st.query_params:
    teaching.maker_page(session.workspace(), shelf, st.query_params["make"])
elif "answers" in st.query_params:
    teaching.answers_page()
else:
    view.follow_address(course)
    if course.name:
        view.step(session.workspace(), course)
    else:
        view.index(course)
