"""Ranks of values that may be tied and weighted."""

import numpy as np

from bncore.model.tables import Array


def standard_ranks(values: Array, weights: Array) -> Array:
    """Mid-ranks, moved and scaled to a mean of 0 and a variance of 1. All 0 if none differ."""
    _, places = np.unique(values, return_inverse=True)
    counts = np.bincount(places, weights)
    if np.count_nonzero(counts) < 2:
        return np.zeros(len(values))
    shares = counts / counts.sum()
    middles = shares.cumsum() - shares / 2 - 0.5
    scaled: Array = middles / np.sqrt(shares @ middles**2)
    return scaled[places]
