"""Which positions of a step's sliders are computed beforehand."""

import itertools
import math
from collections.abc import Iterator, Sequence

from bnapp.features.lessons.files import Slider

type Moves = tuple[tuple[int, float], ...]
"""The place and the value of each slider that is not where it started."""

_STRIDES = (1, 2, 5, 10, 20, 25, 50)


def _values(slider: Slider, stride: int) -> Sequence[float]:
    return slider.values or [points / 100 for points in range(0, 101, stride)]


def finest_stride(sliders: Sequence[Slider], most: int) -> int:
    """The points by which probabilities can move, with at most `most` combinations."""
    for stride in _STRIDES:
        # A probability may start between two stops.
        sizes = (len(_values(slider, stride)) + bool(slider.node) for slider in sliders)
        if math.prod(sizes) <= most:
            return stride
    return _STRIDES[-1]


def combinations(
    sliders: Sequence[Slider], starts: Sequence[float], stride: int
) -> Iterator[Moves]:
    """All of them. Those that move fewer sliders come first, since the last may be left out."""
    stops = [
        [(place, value) for value in _values(slider, stride) if value != starts[place]]
        for place, slider in enumerate(sliders)
    ]
    for count in range(len(stops) + 1):
        for moved in itertools.combinations(stops, count):
            yield from itertools.product(*moved)
