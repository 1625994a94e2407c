"""A network's numbers, laid out for people and for spreadsheets."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from bnapp import table_edits
from bncore import Network
from bncore.model.node import later_name
from bncore.model.tables import Array


class Table(NamedTuple):
    name: str
    labels: dict[str, tuple[str, ...]]
    columns: list[str]
    numbers: Array

    def rows(self) -> Iterator[tuple[tuple[str, ...], Array]]:
        return zip(itertools.product(*self.labels.values()), self.numbers, strict=True)


def tables_of(network: Network) -> Iterator[Table]:
    for node in map(network.node, network.nodes):
        if node.role == "decision":
            continue
        for name in [node.name, *[later_name(node.name)] * bool(node.later)]:
            columns = list(table_edits.column_labels(table_edits.family(network, name)))
            numbers = table_edits.rows_of(network, name)[:, : len(columns)]
            yield Table(name, table_edits.row_labels(network, name), columns, numbers)


def long_frame(network: Network) -> pd.DataFrame:
    """One line for each number."""
    lines = []
    for table in tables_of(network):
        for states, row in table.rows():
            given = ", ".join(map(" = ".join, zip(table.labels, states, strict=True)))
            lines += [(table.name, given, *cell) for cell in zip(table.columns, row, strict=True)]
    return pd.DataFrame(lines, columns=["node", "given", "entry", "value"])
