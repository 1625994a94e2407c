"""Bayesian networks: build them, query them, and learn them from tables."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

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
from bncore.inference.sampling import approximate, sample
from bncore.model.network import Network, Node

if TYPE_CHECKING:
    from bncore.data.reading import read_table
    from bncore.learning.parameters import fit
    from bncore.learning.structure import learn

__all__ = [
    "Beliefs",
    "BncoreError",
    "BncoreWarning",
    "CycleError",
    "Engine",
    "ImpossibleEvidenceError",
    "LimitError",
    "Network",
    "Node",
    "approximate",
    "fit",
    "learn",
    "read_network",
    "read_table",
    "sample",
    "write_network",
]

# These need pandas, which takes longer to import than most queries take to answer.
_ON_FIRST_USE = {
    "fit": "bncore.learning.parameters",
    "learn": "bncore.learning.structure",
    "read_table": "bncore.data.reading",
}


def __getattr__(name: str) -> object:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'bncore' has no attribute {name!r}")
    return getattr(import_module(_ON_FIRST_USE[name]), name)


def __dir__() -> list[str]:
    return __all__
