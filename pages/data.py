"""Upload or simulate a table, see how it was read, and decide what its columns become."""

from bnapp import session, tabs, text
from bnapp.views import columns, table_source

TABS = {
    "Columns": columns.show,
    "Rows": table_source.rows,
    "How it was read": table_source.how_it_was_read,
}

work = session.workspace()
if dataset := table_source.require(work, "Bring a table, with one row per case"):
    table_source.header(work, dataset)
    if account := dataset.table.account():
        more = f" See “How it was read” for {len(account) - 2} more." if len(account) > 2 else ""
        text.small(" ".join(account[:2]) + more)
    tabs.show("data", TABS, dataset)
