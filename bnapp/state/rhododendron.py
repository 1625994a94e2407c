"""Simulated data for the Rhododendron example: a survey, and a second region as a grid."""

import numpy as np

from bnapp.state import examples
from bnapp.state.dataset import Dataset
from bncore.inference import sample_below

NAME = "Rhododendron"
TARGET = "Rhododendron"
_PLOTS = 1500
_COLUMNS = 60
_ROWS = 36
_KILOMETRES = 0.5


def survey() -> Dataset:
    return Dataset.sampled(examples.network(NAME), _PLOTS, seed=1)


def second_region() -> Dataset:
    """A made-up ridge with the wind from the west. Its climate and plants follow the network."""
    east, north = np.meshgrid(np.arange(_COLUMNS) * _KILOMETRES, np.arange(_ROWS) * _KILOMETRES)
    across = east - 14 - 3 * np.sin(north / 3)
    altitude = 700 + (2000 + 500 * np.cos(north / 2.2)) * np.exp(-((across / 7) ** 2))
    slope = 8 + np.degrees(np.arctan(np.hypot(*np.gradient(altitude, 1000 * _KILOMETRES))))
    network = examples.network(NAME)
    terrain = {"Altitude": altitude, "Slope": slope, "Side": 1.0 * (across > 0)}
    known = {name: values.ravel() for name, values in terrain.items()}
    frame = sample_below(network, known, seed=1).round(1)
    frame.insert(0, "East (km)", east.ravel())
    frame.insert(1, "North (km)", north.ravel())
    return Dataset("Simulated second region.csv", frame.to_csv(index=False).encode())
