"""The report's copy of the Drivers page. It holds no row of data but one that the user chose."""

from collections.abc import Iterator

from bnapp.drawing import driver_words as words
from bnapp.drawing.charts import drivers as charts
from bnapp.drawing.charts.vector import side_by_side
from bnapp.state.dataset import Dataset
from bnapp.state.workspace import Workspace
from bnapp.widgets.text import html_tag
from bncore import BncoreError, Drivers, Network


def _row(dataset: Dataset, found: Drivers, network: Network, number: int) -> Iterator[str]:
    yield html_tag("h3", words.ROW)
    try:
        why = dataset.explain_row(network, number, found)
    except BncoreError as error:
        yield html_tag("aside", str(error))
        return
    yield html_tag("p", words.about_row(found, why))
    if why.contributions:
        yield charts.row(found, why, number)


def part(work: Workspace) -> Iterator[str]:
    """Nothing, unless the table's column to explain is in the network."""
    dataset = work.dataset
    if not (dataset and dataset.target and dataset.target in work.network):
        return
    try:
        found = dataset.drivers()
    except BncoreError as error:
        yield html_tag("aside", str(error))
        return
    yield html_tag("h2", words.title(found))
    yield html_tag("p", f"From {dataset.name}. {words.headline(found)}")
    yield from (html_tag("aside", words.giveaway(*each)) for each in found.giveaways.items())
    yield from (html_tag("aside", note) for note in words.notes(found))
    if columns := charts.columns(found):
        yield html_tag("h3", words.RANKED) + html_tag("p", words.key(found))
        yield side_by_side([charts.ranking(found), *columns])
    yield html_tag("p", words.by_chance(found))
    yield html_tag("h3", words.SEGMENTS) + html_tag("p", words.about_segments(found))
    yield side_by_side(charts.segments(found))
    if (number := dataset.settings.explained_row) is not None:
        yield from _row(dataset, found, work.network, number)
    yield html_tag("h3", words.CAVEATS)
    yield from (html_tag("p", each) for each in words.caveats(found, work.network))
