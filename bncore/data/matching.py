"""Lining a table up with an existing network: columns with nodes, and values with states."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from bncore import limits
from bncore.data.cases import BLANK, Cases, as_numbers, weights_of
from bncore.data.cells import SAY_WHICH, TextColumn, with_decimal_point
from bncore.data.columns import level_names
from bncore.data.options import Reading
from bncore.data.reading import check_frame, doubt_about
from bncore.errors import BncoreError, quoted
from bncore.model.network import Network
from bncore.model.node import UNSET, Node

_UNKNOWN = -2
_MOST_SPELLINGS = 200
"""Of the texts in a column of numbers, so many are checked for meaning a blank."""


@dataclass(frozen=True, eq=False)
class Matched:
    cases: Cases
    """One column per node, in the network's order. Unknown values are blanks here."""
    strangers: dict[int, str]
    """For each row with a value that is no state: what is wrong with it."""


def _folded(text: str) -> str:
    return " ".join(text.split()).casefold()


def columns_for(net: Network, table: pd.DataFrame) -> dict[str, int]:
    """The place of each node's column, for the nodes that have one. Case and padding may differ."""
    check_frame(table)
    named = {str(name): place for place, name in reversed(list(enumerate(table.columns)))}
    loosely = {_folded(name): place for name, place in named.items() if name not in net}
    places = {node: named.get(node, loosely.get(_folded(node))) for node in net.nodes}
    return {node: place for node, place in places.items() if place is not None}


def match(
    net: Network, table: pd.DataFrame, weights: str | None = None, ignore: str | None = None
) -> Matched:
    """`ignore` names a node whose column is not looked at."""
    net.check_no_decisions()
    places = columns_for(net, table)
    if not places.keys() - {ignore}:
        exception = f' other than "{ignore}"' if ignore in places else ""
        raise BncoreError(
            f"No column is named after a node{exception}. "
            f"The columns are {quoted(map(str, table.columns), 5)}; "
            f"the nodes are {quoted(net.nodes, 5) or 'none'}."
        )
    codes = np.full((len(net.nodes), len(table)), BLANK, dtype=np.int16)
    strangers: dict[int, str] = {}
    numbers = {name: np.full(len(table), np.nan) for name in net.continuous_nodes}
    for number, node in enumerate(map(net.node, net.nodes)):
        if node.name == ignore or (place := places.get(node.name)) is None:
            continue
        values = _column_for(node, table, place)
        codes[number] = _states(node, values)
        if node.continuous:
            numbers[node.name] = np.where(codes[number] == 0, _numbers(values), np.nan)
        rows = np.flatnonzero(codes[number] == _UNKNOWN)
        for row, value in zip(rows.tolist(), values.iloc[rows], strict=True):
            problem = (
                f'Row {row + 1}: "{value}" is not a state of "{node.name}" '
                f"({quoted(node.states, 6)})."
                if node.states
                else f'Row {row + 1}: "{node.name}" is continuous, and cannot take "{value}".'
            )
            strangers.setdefault(row, problem)
        codes[number, rows] = BLANK
    nodes = list(map(net.node, net.nodes))
    states, codings = tuple(n.states for n in nodes), tuple(n.coding for n in nodes)
    cases = Cases(tuple(net.nodes), states, codings, codes, weights_of(table, weights), numbers)
    return Matched(cases, strangers)


def _column_for(node: Node, table: pd.DataFrame, place: int) -> pd.Series:
    """Where a node needs numbers or dates, text is not read by a guess that the reader refused."""
    values = table.iloc[:, place]
    doubt = doubt_about(table, values.name)
    if not (doubt and (node.continuous or (node.coding and node.coding.bins))):
        return values
    if doubt.endswith(SAY_WHICH):
        raise BncoreError(f'In "{values.name}", {doubt}.')
    is_comma = table.attrs["decimal"] == ","
    return values.map(with_decimal_point, na_action="ignore") if is_comma else values


def with_states_from(net: Network, table: pd.DataFrame, cases: Cases) -> tuple[Network, list[str]]:
    """Give nodes the states of their columns where the drawn ones are only placeholders.

    That is where no value fits, or where some do not and the table was never filled in. Returns
    the network and the nodes changed.
    """
    changed = {}
    for name, place in columns_for(net, table).items():
        node, values = net.node(name), table.iloc[:, place]
        found = _states(node, values)
        unknown = (found == _UNKNOWN).any()
        untouched = not node.table[..., :-1].any() if node.continuous else np.ptp(node.table) == 0
        if unknown and values.name in cases.names and (found.max() < 0 or untouched):
            column = cases.take_columns([str(values.name)])
            changed[name] = replace(node, states=column.states[0], coding=column.codings[0])
    nodes = [changed.get(name, net.node(name)) for name in net.nodes]
    reset = [
        n
        if changed.keys().isdisjoint([n.name, *n.parents, *n.lagged])
        else replace(n, table=UNSET, later=None)
        for n in nodes
    ]
    return net.with_nodes(reset) if changed else net, list(changed)


def _typed(texts: list[str], blanks: tuple[str, ...] | None) -> pd.Series:
    column = TextColumn(pa.array(texts, pa.string()).dictionary_encode())
    return column.typed(Reading(separator=","), blanks).values


def _numbers(values: pd.Series) -> NDArray[np.float64]:
    """NaN for a blank, and infinity for what is no number."""
    if values.dtype.kind in "iufb":
        return as_numbers(values)
    codes, levels = pd.factorize(values)
    texts = level_names(pd.Index(levels).astype(object))
    numbers = np.append(
        pd.to_numeric(pd.Series(texts, dtype="str"), errors="coerce").to_numpy(float), np.nan
    )
    left = np.flatnonzero(np.isnan(numbers[:-1]))
    for place in left[:_MOST_SPELLINGS]:
        numbers[place] = np.nan if pd.isna(_typed([texts[place], "0.5"], None).iloc[0]) else np.inf
    numbers[left[_MOST_SPELLINGS:]] = np.inf
    return np.asarray(numbers[codes])


def _states(node: Node, values: pd.Series) -> NDArray[np.int16]:
    """A value is a state as it is spelled, or else by case, by number, by its bin or its pool."""
    if node.continuous:
        numbers = _numbers(values)
        return np.select(
            [np.isnan(numbers), np.abs(numbers) > limits.NUMBER], [BLANK, _UNKNOWN], 0
        ).astype(np.int16)
    index = {state: number for number, state in enumerate(node.states)}
    blank = index[node.coding.blank] if node.coding and node.coding.blank else BLANK
    if values.dtype.kind in "iufM":
        numbers = as_numbers(values)
        found = _by_number(node, numbers, values.dtype.kind == "M")
        return np.where(np.isnan(numbers), blank, found).astype(np.int16)

    codes, levels = pd.factorize(values)
    texts = level_names(pd.Index(levels).astype(object))
    loosely = {_folded(state): number for state, number in reversed(index.items())}
    if node.coding and node.coding.pool:
        loosely = dict.fromkeys(map(_folded, node.coding.pooled), index[node.coding.pool]) | loosely
    lookup = np.array([*(index.get(t, loosely.get(_folded(t), _UNKNOWN)) for t in texts), blank])
    left = np.flatnonzero(lookup == _UNKNOWN)
    numbers = pd.to_numeric(
        pd.Series([texts[i] for i in left], dtype="str"), errors="coerce"
    ).to_numpy(float)
    lookup[left] = np.where(np.isnan(numbers), _UNKNOWN, _by_number(node, numbers, False))
    if len(left := np.flatnonzero(lookup == _UNKNOWN)):
        # Among numbers "NA" is a blank, so the node's own kind decides how the rest is read.
        numeric = (node.coding and node.coding.bins) or _typed(
            list(node.states), ()
        ).dtype.kind != "O"
        probe = ["0.5"] if numeric and not (node.coding and node.coding.dates) else []
        typed = _typed([texts[i] for i in left] + probe, None).iloc[: len(left)]
        if typed.dtype.kind != "O":
            lookup[left] = _by_number(node, as_numbers(typed), typed.dtype.kind == "M")
        lookup[left[typed.isna().to_numpy()]] = blank
    return lookup.astype(np.int16)[codes]


def _by_number(node: Node, numbers: NDArray[np.float64], dates: bool) -> NDArray[np.intp]:
    coding, index = node.coding, {state: number for number, state in enumerate(node.states)}
    if coding and coding.bins and coding.dates == dates:
        of_bin = np.array([index.get(state or "", _UNKNOWN) for state in coding.bins])
        return of_bin[np.searchsorted(coding.cuts, numbers, "right")]
    if coding and coding.pool:
        index = dict.fromkeys(coding.pooled, index[coding.pool]) | index
    spelled = _typed(list(index), None)
    known = (
        as_numbers(spelled)
        if spelled.dtype.kind != "O"
        else pd.to_numeric(pd.Series(list(index)), errors="coerce").to_numpy(float)
    )
    targets = pd.Series(list(index.values()), known)
    targets = targets[targets.index.notna() & ~targets.index.duplicated()]
    return np.append(targets.to_numpy(np.intp), _UNKNOWN)[
        targets.index.get_indexer(pd.Index(numbers))
    ]
