"""Simulated customers of the made-up business in the Subscriptions example."""

import pandas as pd

import bncore
from bnapp.state import examples
from bnapp.state.dataset import Dataset

TARGET = "Cancelled"
ROWS = 3000


def customers() -> pd.DataFrame:
    """Rounded as a business would keep them."""
    frame = bncore.sample(examples.network("Subscriptions"), ROWS, seed=0)
    for name in ("Age", "Months as customer"):
        frame[name] = frame[name].round().clip(lower=1).astype(int)
    frame["Monthly fee"] = frame["Monthly fee"].round(2)
    return frame


def dataset() -> Dataset:
    example = Dataset("Simulated subscribers.csv", customers().to_csv(index=False).encode())
    example.target = TARGET
    return example
