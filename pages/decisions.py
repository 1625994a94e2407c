"""See what to do, how it may turn out, and what is worth finding out first."""

from bnapp.features.decisions import view
from bnapp.runtime import session
from bnapp.widgets import tabs

TABS = {
    "Policy": view.policies,
    "Risk": view.risk,
    "Value of information": view.information,
    "Sensitivity": view.sensitivity,
}

work = session.workspace()
if solution := view.bar(work):
    tabs.show("decisions", TABS, work, solution)
