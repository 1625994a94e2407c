"""Upload or simulate a table, see how it was read, and decide what its columns become."""

import streamlit as st

from bnapp import session, text
from bnapp.views import columns, table_source

work = session.workspace()
if dataset := table_source.require(work, "Bring a table, with one row per case"):
    table_source.header(work, dataset)
    if account := dataset.table.account():
        more = f" See “How it was read” for {len(account) - 2} more." if len(account) > 2 else ""
        text.small(" ".join(account[:2]) + more)
    profile, rows, reading = st.tabs(
        ["Columns", "Rows", "How it was read"], key="data-tab", on_change="rerun"
    )
    if profile.open:
        with profile:
            columns.show(dataset)
    if rows.open:
        with rows:
            table_source.rows(dataset)
    if reading.open:
        with reading:
            table_source.how_it_was_read(dataset)
