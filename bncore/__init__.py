"""Bayesian networks: build them, query them, and learn them from tables."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from bncore.data.options import Column
from bncore.errors import (
    BncoreError,
    BncoreWarning,
    CycleError,
    ImpossibleEvidenceError,
    LimitError,
)
from bncore.formats import read_network, write_network
from bncore.inference.beliefs import Beliefs
from bncore.inference.engine import Engine
from bncore.inference.interventions import intervention_caveat
from bncore.inference.sampling import approximate, sample
from bncore.learning.watch import Watch
from bncore.model.network import Network, Node

if TYPE_CHECKING:
    from bncore.data.reading import read_table
    from bncore.learning.comparison import compare
    from bncore.learning.evaluation import cross_validate
    from bncore.learning.independence import permutation_test
    from bncore.learning.parameters import fit
    from bncore.learning.prediction import predict
    from bncore.learning.stability import bootstrap
    from bncore.learning.structure import learn

__all__ = [
    "Beliefs",
    "BncoreError",
    "BncoreWarning",
    "Column",
    "CycleError",
    "Engine",
    "ImpossibleEvidenceError",
    "LimitError",
    "Network",
    "Node",
    "Watch",
    "approximate",
    "bootstrap",
    "compare",
    "cross_validate",
    "fit",
    "intervention_caveat",
    "learn",
    "permutation_test",
    "predict",
    "read_network",
    "read_table",
    "sample",
    "write_network",
]

# These need pandas, which takes longer to import than most queries take to answer.
_ON_FIRST_USE = {
    "bootstrap": "bncore.learning.stability",
    "compare": "bncore.learning.comparison",
    "cross_validate": "bncore.learning.evaluation",
    "fit": "bncore.learning.parameters",
    "learn": "bncore.learning.structure",
    "permutation_test": "bncore.learning.independence",
    "predict": "bncore.learning.prediction",
    "read_table": "bncore.data.reading",
}


def __getattr__(name: str) -> object:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'bncore' has no attribute {name!r}")
    return getattr(import_module(_ON_FIRST_USE[name]), name)


def __dir__() -> list[str]:
    return __all__
