"""Influence diagrams: what to do, and what is worth finding out."""

lazy from bncore.decisions.information import Sweep
lazy from bncore.decisions.policy import Policy, tied_with_best
lazy from bncore.decisions.solution import Outcomes, Policies, Solution, decide

__all__ = ["Outcomes", "Policies", "Policy", "Solution", "Sweep", "decide", "tied_with_best"]
