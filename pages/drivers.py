"""Choose a column of the current table, and see what goes with it."""

from bnapp.features.drivers import view
from bnapp.features.sharing import menu
from bnapp.runtime import session
from bnapp.widgets import table_source, text

work = session.workspace()
purpose = "Bring a table, and see what drives one of its columns"
if dataset := table_source.require(work, purpose, view.example_button, asks_for_target=False):
    with text.refusals():
        view.show(work, dataset, menu.report_menu)
