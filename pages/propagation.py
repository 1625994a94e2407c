"""Watch the inference algorithms work on the current network and findings."""

from bnapp.features.propagation import animations, approximations
from bnapp.runtime import session
from bnapp.widgets import question, tabs

TABS = {
    "Messages": animations.pearl,
    "Junction tree": animations.junction_tree,
    "Elimination": animations.variable_elimination,
    "Sampling": animations.sampling,
    "Approximate": approximations.one_engine,
    "Race": approximations.race,
}

work = session.workspace()
if question.bar(work):
    tabs.show("propagation", TABS, work)
