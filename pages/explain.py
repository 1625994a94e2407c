"""Ask why a belief is what it is, and what would change it."""

from bnapp import session, tabs
from bnapp.views import combinations, comparing, question, why

TABS = {
    "Why": why.why,
    "Best explanation": combinations.best_explanation,
    "Joint probability": combinations.joint,
    "What to observe next": why.what_next,
    "Sensitivity": why.sensitivity,
    "See or do": comparing.see_or_do,
    "Scenarios": comparing.scenarios,
}

work = session.workspace()
if question.bar(work):
    tabs.show("explain", TABS, work)
