"""How results show themselves in a notebook, without the core knowing who draws them."""

from collections.abc import Callable, Collection
from functools import cache
lazy from importlib.metadata import entry_points

type Bundle = dict[str, str]
"""One thing in several forms, by MIME type."""


@cache
def _displays() -> list[Callable[[object], Bundle]]:
    return [entry.load() for entry in entry_points(group="bncore.display", name="notebook")]


class Displayed:
    """Has Jupyter's hook. Nothing is looked up or imported until a notebook calls that."""

    def _repr_mimebundle_(
        self, include: Collection[str] | None = None, exclude: Collection[str] | None = None
    ) -> Bundle:
        """Jupyter itself adds the repr as plain text, and applies `include` and `exclude`."""
        try:
            displays = _displays()
        except ImportError:
            return {}
        return displays[0](self) if displays else {}
