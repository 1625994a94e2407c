"""Cut points that people can read, and labels for the bins between them."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from bncore.data.literals import number_text
from bncore.model.tables import Array


def date_text(seconds: float) -> str:
    """Seconds since 1970 as an ISO date, with only as much of the time as is needed."""
    moment = np.datetime64(round(seconds * 1e6), "us")
    text = str(np.datetime_as_string(moment, unit="auto"))
    return text.replace("T", " ")


def roundest(low: float, high: float, dates: bool) -> float:
    """The simplest number, or moment, above `low` and not above `high`."""
    if dates:
        for unit in ("Y", "M", "D", "h", "m", "s"):
            moment = np.datetime64(math.floor(high), "s").astype(f"datetime64[{unit}]")
            if (cut := float(moment.astype("datetime64[s]").astype(np.int64))) > low:
                return cut
        return high
    if low < 0 <= high:
        return 0.0
    top = math.floor(math.log10(max(abs(low), abs(high))))
    for power, step in itertools.product(range(top, max(top - 15, -300), -1), (10, 5)):
        grain = step * 10.0 ** (power - 1)
        for rounding in (math.ceil, math.floor):
            cut = float(number_text(rounding((low / 2 + high / 2) / grain) * grain))
            if low < cut <= high:
                return cut
    return high


def quantile_cuts(
    values: Array, weights: Array, bins: int, dates: bool, leeway: float = 0.06
) -> list[float]:
    """Cuts giving bins of about equal weight. `values` are distinct and rising.

    After a value too common to split, the remaining bins share what is left. A cut may miss its
    exact place by `leeway` of a bin, for the sake of a rounder number.
    """
    below = weights.cumsum()[:-1]
    total = weights.sum()
    cuts = []
    start = 0
    for remaining in range(bins, 1, -1):
        if start >= len(below):
            break
        done = below[start - 1] if start else 0
        share = (total - done) / remaining
        nearest = start + int(np.abs(below[start:] - done - share).argmin())
        first = max(start, int(below.searchsorted(below[nearest] - leeway * share)))
        last = int(below.searchsorted(below[nearest] + leeway * share, "right"))
        low, high = values[min(first, nearest)], values[max(last, nearest + 1)]
        if nearest == start and weights[start] >= share and not dates:
            # A value that fills a bin, such as a zero that means "none", keeps it to itself.
            low, high = values[start], values[start + 1]
            high = low + 1 if not (values % 1).any() else high
        cuts.append(roundest(float(low), float(high), dates))
        start = int(values.searchsorted(cuts[-1]))
    return cuts


def width_cuts(values: Array, bins: int, dates: bool) -> list[float]:
    width = values[-1] / bins - values[0] / bins
    # In halves, since the whole span may be too large for a float.
    exact = [2 * float(values[0] / 2 + width / 2 * step) for step in range(1, bins) if width]
    return sorted({roundest(cut - width / 200, cut + width / 200, dates) for cut in exact})


def labels(cuts: Sequence[float], whole_numbers: bool, dates: bool) -> list[str]:
    if not cuts:
        return ["any"]
    if dates:
        texts = list(map(date_text, cuts))
        middle = [f"{low} to <{high}" for low, high in itertools.pairwise(texts)]
        return [f"before {texts[0]}", *middle, f"from {texts[-1]}"]

    def between(low: float, high: float) -> str:
        if not whole_numbers or low % 1 or high % 1:
            return f"{number_text(low)} to <{number_text(high)}"
        return number_text(low) + ("" if high - low == 1 else f" to {number_text(high - 1)}")

    middle = list(itertools.starmap(between, itertools.pairwise(cuts)))
    return [f"< {number_text(cuts[0])}", *middle, f"≥ {number_text(cuts[-1])}"]
