"""Numbering the configurations that some variables take in many cases, last variable fastest."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def row_numbers(
    states: Sequence[NDArray[np.int16]], sizes: Sequence[int], cases: int
) -> NDArray[np.intp]:
    """Each case's row in a table, from an array of states for each of the table's variables."""
    if not states:
        return np.zeros(cases, np.intp)
    rows = states[0].astype(_narrowest(math.prod(sizes)))
    for own, size in zip(states[1:], sizes[1:], strict=True):
        rows *= size
        rows += own
    return rows.astype(np.intp, copy=False)


def _narrowest(cells: int) -> Any:
    """Narrow numbers are several times quicker to multiply."""
    return np.int16 if cells < 2**15 else np.int64


def configurations(
    codes: NDArray[np.int16], sizes: Sequence[int], columns: Sequence[int]
) -> tuple[NDArray[Any], int]:
    """From states as [variable, case]: a number for each case, and a bound on those numbers.

    The number is the case's row in a table over the columns, if 64 bits can hold that.
    """
    kind = _narrowest(math.prod(map(sizes.__getitem__, columns)))
    labels = np.zeros(codes.shape[1], kind)
    count = 1
    for column in columns:
        if count * sizes[column] >= 2**63:
            labels, count = renumbered(labels, count)
            labels = labels.astype(kind)
        labels *= sizes[column]
        labels += codes[column]
        count *= sizes[column]
    return labels, count


def renumbered(labels: NDArray[Any], count: int) -> tuple[NDArray[Any], int]:
    """Labels below `count`, renumbered from 0 without gaps."""
    if count > 16 * len(labels):
        distinct, dense = np.unique(labels, return_inverse=True)
        return dense, len(distinct)
    labels = labels.astype(np.intp, copy=False)
    occurs = np.zeros(count, dtype=bool)
    occurs[labels] = True
    numbers = occurs.cumsum(dtype=np.int32) - 1
    return numbers.take(labels), int(numbers[-1]) + 1
