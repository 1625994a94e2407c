"""What an exhibit is given, and what it gives back."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from pydantic import Field

from bnapp.drawing.films.film import Film, Panel
from bnapp.state.document import Document
from bncore.model import Array

Rows = Annotated[int, Field(ge=10, le=100_000)]
Seed = Annotated[int, Field(ge=0)]
CHART_HEIGHT = 440


@dataclass(frozen=True, eq=False)
class Shown:
    document: Document
    """The model that the text's probabilities are about, and that opens in the workbench."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """What the text may name in braces."""
    film: Film | None = None
    table: Panel | None = None
    chart: Callable[[], None] | None = None
    stacked: bool = False
    """Whether the chart or table is low enough to go under the film, and not beside it."""
    baseline: Mapping[str, Array | None] | None = None
    """Where the film is a canvas of beliefs: the earlier bars, for its before-marks."""
    moving_facts: Collection[str] = ()
    """Those facts that a click on that canvas can change."""
    moving_figures: bool = False
    """Whether such a click can change the chart or the table."""


class Stage(NamedTuple):
    document: Document
    earlier: Shown | None
    """What was shown before the step's action; None until that is taken."""
    round: int
    """How often an endless step has been asked."""
