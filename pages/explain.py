"""Ask why a belief is what it is, and what would change it."""

from bnapp.features.explain import combinations, comparisons, influence, sensitivity
from bnapp.runtime import session
from bnapp.widgets import question, tabs

TABS = {
    "Why": influence.show,
    "Best explanation": combinations.best_explanation,
    "Joint probability": combinations.joint,
    "What to observe next": sensitivity.to_findings,
    "Sensitivity": sensitivity.to_parameters,
    "See or do": comparisons.see_or_do,
    "Scenarios": comparisons.scenarios,
}

work = session.workspace()
if question.bar(work):
    tabs.show("explain", TABS, work)
