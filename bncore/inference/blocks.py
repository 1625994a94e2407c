"""Rows with blanks are solved in blocks, each with one plan for the blanks of all its rows."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from bncore.inference.kernel.algebra import Indices


class Planned(Protocol):
    @property
    def is_cheap(self) -> bool: ...


def row_blocks[Block: Planned](
    blank: NDArray[np.bool_],
    is_discrete: NDArray[np.bool_],
    most_rows: int,
    plan: Callable[[Indices], Block],
) -> Iterator[tuple[Indices, Block]]:
    """Some rows at a time, with their plan. `blank` is [column, row].

    Rows with the same blanks go side by side. A block that is dear is halved, since fewer rows have
    fewer uncertain columns; a single row is given whatever it costs.
    """
    count = blank.shape[1]
    blanks = blank.sum(axis=1)
    # Discrete blanks cost most, so they sort first, the rarest foremost.
    columns = np.lexsort([blanks, ~is_discrete])
    is_varied = (blanks > 0) & (blanks < count)
    patterns = np.packbits(blank[columns[is_varied[columns]]], axis=0)
    order = np.lexsort(patterns[::-1]) if len(patterns) else np.arange(count)
    waiting = [order[start : start + most_rows] for start in range(0, count, most_rows)]
    while waiting:
        rows = waiting.pop()
        block = plan(rows)
        if block.is_cheap or len(rows) == 1:
            yield rows, block
        else:
            waiting += np.array_split(rows, 2)
