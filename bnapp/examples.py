"""The networks in assets/examples."""

from __future__ import annotations

from functools import cache

import bncore
from bnapp import paths
from bnapp.document import Document

FIRST = "Sprinkler"
HINTS = {
    "Sprinkler": "Click “yes” under Wet grass, then “yes” under Rain, and watch Sprinkler.",
    "Burglary": "Click “yes” under Call, then “yes” under Radio: the quake explains it away.",
    "ABC": "A and B are independent. Observe C, then A, and B moves after all.",
    "Asia": "Observe a patient's symptoms and history, and watch the three diseases.",
    "Alarm": "Observe BP = LOW and look for its causes. Scroll to zoom; drag to pan.",
    "Monty Hall": "Pick a door, let the host open another, and see where the prize is.",
    "Rhododendron": "Click on a curve to observe a value, or select its node to type one.",
}
QUESTIONS = {
    "Sprinkler": ({"Wet grass": "yes", "Rain": "yes"}, "Sprinkler"),
    "Burglary": ({"Call": "yes", "Radio": "yes"}, "Burglary"),
    "ABC": ({"C": "1"}, "A"),
    "Asia": ({"Dyspnoea": "yes", "Abnormal X-ray": "yes", "Visit to Asia": "yes"}, "Lung cancer"),
    "Alarm": ({"BP": "LOW", "CVP": "HIGH", "HRBP": "HIGH"}, "HYPOVOLEMIA"),
    "Monty Hall": ({"Your pick": "door 1", "Host opens": "door 3"}, "Prize"),
}
"""The findings and the target with which each opens on the analysis pages."""


@cache
def network(name: str) -> bncore.Network:
    return bncore.read_network(paths.EXAMPLES / f"{name.lower().replace(' ', '-')}.bn.json")


def document(name: str) -> Document:
    return Document(network(name), hint=HINTS[name], disposable=True)
