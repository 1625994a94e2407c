"""The kinds of distribution that a node can have, one to a file. `base` has their interface."""

from bncore.model.distributions.base import Declaration, Distribution, Given, Link
from bncore.model.distributions.decision import Decision
from bncore.model.distributions.dense import Dense
from bncore.model.distributions.gaussian import Gaussian
from bncore.model.distributions.noisy_max import NoisyMax
from bncore.model.distributions.rule import Rule
from bncore.model.distributions.softmax import Softmax
from bncore.model.distributions.table import ProbabilityTable
from bncore.model.distributions.utility import Utility

RULES: tuple[type[Rule], ...] = (NoisyMax,)
"""Those that can stand in place of a table of probabilities."""

__all__ = [
    "RULES",
    "Decision",
    "Declaration",
    "Dense",
    "Distribution",
    "Gaussian",
    "Given",
    "Link",
    "NoisyMax",
    "ProbabilityTable",
    "Rule",
    "Softmax",
    "Utility",
]
