"""What is common to the kinds that store a few numbers, from which a table follows."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from bncore import limits
from bncore.errors import LimitError
from bncore.model import tables
from bncore.model.categorical import sample_each
from bncore.model.distributions.base import Declaration, Distribution, Given
from bncore.model.distributions.table import ProbabilityTable
from bncore.model.tables import Array


class Rule(Distribution):
    """Beside storing and checking its numbers, a kind has only to give its `probabilities`.

    It overrides `factors` to spare inference the full table, and those edits that it can follow.
    Any other edit leaves a plain table.
    """

    title: ClassVar[str]
    """What users call it."""

    @abstractmethod
    def checked(self, declaration: Declaration) -> Self:
        """Itself, if its numbers are sound and fit that node."""

    @abstractmethod
    def probabilities(self, states: Sequence[NDArray[Any]]) -> Array:
        """[…, state], given arrays of the parents' states that broadcast together."""

    @property
    def fits_table(self) -> bool:
        cells = math.prod(self.parent_sizes) * self.size
        return cells <= limits.TABLE_CELLS and len(self.parent_sizes) <= limits.PARENTS

    @property
    def table(self) -> Array:
        """It is made anew each time, so that no network holds on to it."""
        if not self.fits_table:
            raise LimitError(
                f"This needs the full table of a {self.title} node, which is too large."
            )
        probabilities = self.probabilities(np.indices(self.parent_sizes, sparse=True))
        return tables.frozen(np.broadcast_to(probabilities, (*self.parent_sizes, self.size)).copy())

    def tabulated(self) -> ProbabilityTable:
        return ProbabilityTable.of(self.table)

    @property
    def free_parameters(self) -> int:
        return self.stored_cells

    @property
    def is_blank(self) -> bool:
        return False

    def _by_case(self, given: Given) -> Array:
        """[state, case]."""
        return np.broadcast_to(self.probabilities(given.states), (given.cases, self.size)).T

    def sample(self, given: Given, random: np.random.Generator) -> NDArray[Any]:
        return sample_each(self._by_case(given), random)

    def log_probability(self, found: NDArray[Any], given: Given) -> Array:
        states = found.astype(np.intp)[None]
        return tables.log(np.take_along_axis(self._by_case(given), states, 0).ravel())

    def check_size(self, name: str, parent_sizes: Sequence[int]) -> None:
        tables.check_shape(name, (*filter(None, parent_sizes), self.size))

    def depends_on(self, place: int) -> bool:
        return self.tabulated().depends_on(place)

    def with_parent(self, size: int) -> Distribution:
        return self.tabulated().with_parent(size)

    def without_parent(self, place: int, belief: Array | None) -> Distribution:
        return self.tabulated().without_parent(place, belief)

    def with_parent_order(self, places: Sequence[int]) -> Distribution:
        return self.tabulated().with_parent_order(places)

    def with_parent_states(self, place: int, sources: Sequence[int]) -> Distribution:
        return self.tabulated().with_parent_states(place, sources)

    def with_states(self, sources: Sequence[int | None]) -> Distribution:
        return self.tabulated().with_states(sources)
