"""Enter findings step by step, and see beliefs evolve."""

from bnapp.features.time import timeline_grid, view
from bnapp.runtime import session
from bnapp.widgets import tabs

TABS = {
    "Beliefs": view.beliefs,
    "Most probable path": view.best_path,
    "Unrolled": view.unrolled,
    "Particles": view.particles,
}

work = session.workspace()
if (ahead := timeline_grid.bar(work)) is not None:
    tabs.show("time", TABS, work, ahead)
