"""The counting kernel under every score, independence test and fit.

A search asks for the counts of some columns' configurations against every other column at once.
With few configurations, each is an AND of bit sets over the rows, tallied by a population count.
With many, one pass over the distinct rows adds each to its configuration's counts.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bncore.data.cases import BLANK, Cases, Codes
from bncore.model.tables import Array

Counts = NDArray[Any]
"""Whole numbers if the rows have no weights, otherwise floats."""
Words = NDArray[np.uint64]

_BLOCK_WORDS = 2**15  # One block of intermediate words stays in the processor's cache.
_CACHE_BYTES, _MOST_BYTES = 12_000_000, 400_000_000
# Rough nanoseconds. They only choose between ways of counting that give the same result.
_WORD_COST, _ROW_COST, _BYTE_COST, _BINCOUNT_COST, _PASS_COST = 1.6, 4.0, 0.03, 2.5, 15_000
_SETUP_COST, _SETUP_COST_PER_CELL = 2e6, 4.0
_FEW_CELLS = 32


class Counter:
    """Counts over cases. `table` passes over rows with blanks; the other methods allow none."""

    def __init__(self, cases: Cases) -> None:
        self.codes, self.weights = cases.codes, cases.weights
        self.sizes, self.rows, self.total = cases.sizes, cases.rows, cases.total
        self.starts = np.cumsum([0, *self.sizes[:-1]])
        self._patience = _SETUP_COST + _SETUP_COST_PER_CELL * self.codes.size
        self._has_blanks = self.codes.min(axis=1, initial=0) == BLANK

    def table(self, columns: Sequence[int]) -> Array:
        """The contingency table, with an axis per column."""
        shape = [self.sizes[column] for column in columns]
        cells, weights = _configurations(self.codes, self.sizes, columns)[0], self.weights
        if partial := [column for column in columns if self._has_blanks[column]]:
            complete = (self.codes[partial] != BLANK).all(axis=0)
            cells, weights = cells[complete], None if weights is None else weights[complete]
        return np.bincount(cells, weights, math.prod(shape)).astype(np.float64).reshape(shape)

    def joint(self, columns: Sequence[int]) -> Counts:
        """The count of each configuration of the columns; empty ones may be left out."""
        if self._bit_sets and math.prod(map(self.sizes.__getitem__, columns)) <= _FEW_CELLS:
            return self._bit_sets.joint(columns)
        return self._distinct_rows.joint(columns)

    def extended(self, columns: Sequence[int]) -> Counts:
        """[configuration, state]: `joint`, split by the states of every column in turn.

        Column c has the states from `starts[c]`.
        """
        cells = math.prod(map(self.sizes.__getitem__, columns))
        if bits := self._bit_sets:
            cost = bits.cost(cells)
            # Finding the distinct rows takes time, so first bit sets must have wasted as much.
            if cost <= self._patience:
                self._patience -= cost * (cells > 2)
                return bits.extended(columns)
            if cost <= self._distinct_rows.cost:
                return bits.extended(columns)
        return self._distinct_rows.extended(columns)

    def labels(self, columns: Sequence[int]) -> tuple[NDArray[np.intp], int]:
        """A number for each row's configuration, counting only those that occur; and how many."""
        labels, count = renumbered(*_configurations(self.codes, self.sizes, columns))
        return labels.astype(np.intp), count

    @cached_property
    def _distinct_rows(self) -> _DistinctRows:
        return _DistinctRows(self)

    @cached_property
    def _bit_sets(self) -> _BitSets | None:
        """None where they are of no use: for many different weights, or very many states."""
        words = -(-self.rows // 64)
        if self.weights is not None and len(np.unique(self.weights)) > 3 * words + 4:
            return None
        return _BitSets(self) if 8 * words * sum(self.sizes) <= _MOST_BYTES else None


class _BitSets:
    """A set of rows for each state. Rows of equal weight share machine words."""

    def __init__(self, cases: Counter) -> None:
        self.sizes, self.starts, self.total = cases.sizes, cases.starts, cases.total
        self.weighted = cases.weights is not None
        places: NDArray[np.intp] | slice = slice(cases.rows)
        # Single precision holds whole numbers exactly up to 2²⁴.
        self.word_weights: NDArray[Any] = np.ones(
            -(-cases.rows // 64), np.float32 if cases.rows < 2**24 else np.float64
        )
        if cases.weights is not None:
            values, groups, members = np.unique(
                cases.weights, return_inverse=True, return_counts=True
            )
            spans = -(-members // 64)
            self.word_weights = values.repeat(spans)
            padding = (64 * spans - members).cumsum() - (64 * spans - members)
            places = groups.argsort(kind="stable").argsort() + padding[groups]
        self.sets = np.empty((sum(self.sizes), len(self.word_weights)), dtype=np.uint64)
        padded = np.full(64 * len(self.word_weights), BLANK, dtype=np.int16)
        for start, size, codes in zip(self.starts, self.sizes, cases.codes, strict=True):
            padded[places] = codes
            for state in range(size):
                self.sets[start + state] = np.packbits(padded == state).view(np.uint64)
        self.all_rows = np.packbits(padded != BLANK).view(np.uint64)[None]
        self.last_states = self.starts + self.sizes - 1
        self.counted = np.delete(np.arange(len(self.sets)), self.last_states)
        self.counted_sets = self.sets[self.counted]
        self.totals = self._tally(self.counted_sets)

    def cost(self, cells: int) -> float:
        return _WORD_COST * min(cells - 1, 2**40) * max(self.counted_sets.size, 1)

    def joint(self, columns: Sequence[int]) -> Counts:
        return self._tally(self._masks(columns))

    def extended(self, columns: Sequence[int]) -> Counts:
        masks = self._masks(columns)
        if len(masks) * self.sets.size <= _BLOCK_WORDS // 2:
            return self._tally(masks[:, None] & self.sets)
        # The last configuration follows by subtraction, and so does each column's last state.
        own = self._tally(masks)
        counts = np.zeros((len(masks), len(self.sets)), dtype=own.dtype)
        counts[:-1, self.counted] = crossed = self._crossed(masks[:-1], own.dtype)
        counts[-1, self.counted] = self.totals - crossed.sum(axis=0)
        counts[:, self.last_states] = own[:, None] - np.add.reduceat(counts, self.starts, axis=1)
        if self.weighted:
            counts[counts < 1e-13 * self.total] = 0  # Rounding left by the subtractions.
        return counts

    def _masks(self, columns: Sequence[int]) -> Words:
        """A bit set for each configuration."""
        masks = self.all_rows
        for place, column in enumerate(columns):
            states = self.sets[self.starts[column] :][: self.sizes[column]]
            masks = (masks[:, None] & states).reshape(-1, states.shape[1]) if place else states
        return masks

    def _crossed(self, masks: Words, kind: np.dtype[Any]) -> Counts:
        sets = self.counted_sets
        counts = np.empty((len(masks), len(sets)), kind)
        set_step = max(1, min(len(sets), _BLOCK_WORDS // sets.shape[1]))
        mask_step = max(1, _BLOCK_WORDS // (set_step * sets.shape[1]))
        for first_set in range(0, len(sets), set_step):
            across = slice(first_set, first_set + set_step)
            for first_mask in range(0, len(masks), mask_step):
                down = slice(first_mask, first_mask + mask_step)
                counts[down, across] = self._tally(masks[down, None] & sets[across])
        return counts

    def _tally(self, sets: Words) -> Counts:
        ones = np.bitwise_count(sets).reshape(-1, sets.shape[-1])
        # A matrix-vector product is several times faster than a sum along the last axis.
        counts: Counts = ones.astype(self.word_weights.dtype) @ self.word_weights
        counts = counts.reshape(sets.shape[:-1])
        return counts if self.weighted else counts.astype(np.int64)


class _DistinctRows:
    """Each different row once, with its weight."""

    def __init__(self, cases: Counter) -> None:
        self.sizes, self.starts = cases.sizes, cases.starts
        groups, count = cases.labels(range(len(self.sizes)))
        examples = np.empty(count, np.intp)
        examples[groups] = np.arange(cases.rows)
        self.codes = cases.codes.take(examples, axis=1)
        self.kind = (
            np.float64 if cases.weights is not None else np.min_scalar_type(max(cases.rows, 256))
        )
        self.weights = np.bincount(groups, cases.weights).astype(np.float64)
        row_bytes = sum(self.sizes) * np.dtype(self.kind).itemsize
        byte_cost = _BYTE_COST * (1 if count * row_bytes < _CACHE_BYTES else 2.5)
        whole_rows, by_column = _ROW_COST + byte_cost * row_bytes, _BINCOUNT_COST * len(self.sizes)
        self.by_column = count * row_bytes > _MOST_BYTES or by_column < whole_rows
        self.cost = _PASS_COST + count * (by_column if self.by_column else whole_rows)
        self._adders: dict[int, Any] = {}

    def joint(self, columns: Sequence[int]) -> Counts:
        return np.bincount(self._labels(columns)[0], self.weights).astype(self.kind)

    def extended(self, columns: Sequence[int]) -> Counts:
        labels, count = self._labels(columns)
        if self.by_column:
            scaled = {size: labels.astype(np.intp) * size for size in set(self.sizes)}
            parts = [
                np.bincount(scaled[size] + codes, self.weights, count * size).reshape(count, size)
                for size, codes in zip(self.sizes, self.codes, strict=True)
            ]
            return np.concatenate(parts, axis=1).astype(self.kind)
        from scipy.sparse import csc_array

        # Each column of this sparse matrix sends one row, times its weight, to its configuration.
        marks, weights, places = self._spelled_out
        if count not in self._adders:
            self._adders[count] = csc_array((weights, labels, places), (count, len(marks)))
        adder = self._adders[count]
        adder.indices = labels.astype(adder.indptr.dtype, copy=False)
        counts: Counts = adder @ marks
        adder.indices = places[:-1]  # So that the matrices hold no arrays of their own.
        return counts

    def _labels(self, columns: Sequence[int]) -> tuple[NDArray[Any], int]:
        labels, count = _configurations(self.codes, self.sizes, columns)
        return (labels, count) if count <= _FEW_CELLS else renumbered(labels, count)

    @cached_property
    def _spelled_out(self) -> tuple[Counts, Counts, NDArray[np.int32]]:
        """[row, state]: 1 where the row has the state. Narrow numbers are added many at a time."""
        places = np.arange(len(self.weights) + 1, dtype=np.int32)
        marks = np.zeros((len(self.weights), sum(self.sizes)), self.kind)
        for first in range(0, len(marks), 2**12):
            part = slice(first, first + 2**12)
            np.put_along_axis(marks[part], self.codes[:, part].T + self.starts, 1, axis=1)
        return marks, self.weights.astype(self.kind), places


def _configurations(
    codes: Codes, sizes: Sequence[int], columns: Sequence[int]
) -> tuple[NDArray[Any], int]:
    """A number for each row's configuration, and a bound on those numbers."""
    cells = math.prod(map(sizes.__getitem__, columns))
    kind: Any = np.int16 if cells < 2**15 else np.int64
    labels, count = np.zeros(codes.shape[1], kind), 1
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
    labels, occurs = labels.astype(np.intp, copy=False), np.zeros(count, dtype=bool)
    occurs[labels] = True
    numbers = occurs.cumsum(dtype=np.int32) - 1
    return numbers.take(labels), int(numbers[-1]) + 1
