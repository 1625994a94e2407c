"""What is common to the kinds that store a few numbers, and never the table that follows."""

from abc import abstractmethod
from typing import ClassVar, Self

from bncore import limits
from bncore.errors import LimitError
from bncore.model import tables
from bncore.model.distributions.base import Declaration, Distribution
from bncore.model.tables import Array


class Compact(Distribution):
    title: ClassVar[str]
    """What users call it."""

    @abstractmethod
    def checked(self, declaration: Declaration) -> Self:
        """Itself, if its numbers are sound and fit that node."""

    @abstractmethod
    def _full_table(self) -> Array: ...

    @property
    def fits_table(self) -> bool:
        return self.table_cells <= limits.TABLE_CELLS and len(self.parent_sizes) <= limits.PARENTS

    @property
    def table(self) -> Array:
        """It is made anew each time, so that no network holds on to it."""
        if not self.fits_table:
            raise LimitError(
                f"This needs the full table of a node that is {self.title}, which is too large."
            )
        return tables.frozen(self._full_table())

    @property
    def free_parameters(self) -> int:
        return self.stored_cells

    @property
    def is_blank(self) -> bool:
        return False
