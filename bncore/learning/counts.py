"""The counting kernel under every score, independence test and fit.

Each state of each column is a bit set over the rows. A configuration of some columns is an AND of
bit sets, and one population count then tallies it against every other column at once. Rows of
equal weight share machine words, so weighted rows are counted the same way.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bncore.data.cases import BLANK, Cases
from bncore.model.tables import Array

Counts = NDArray[Any]
"""Whole numbers if the rows have no weights, otherwise floats."""
Words = NDArray[np.uint64]

_BLOCK_WORDS = 2**15  # One block of intermediate words stays in the processor's cache.
_WORDS_PER_ROW = 2.5  # Words that can be counted in the time that bincount takes for one row.
_MOST_BIT_SET_BYTES = 400_000_000


class Counter:
    """Counts over cases. `table` passes over rows with blanks; the other methods allow none."""

    def __init__(self, cases: Cases) -> None:
        self.codes, self.weights = cases.codes, cases.weights
        self.sizes, self.rows, self.total = cases.sizes, cases.rows, cases.total
        self.starts = np.cumsum([0, *self.sizes[:-1]])
        self._has_blanks = self.codes.min(axis=1, initial=0) == BLANK

    def table(self, columns: Sequence[int]) -> Array:
        """The contingency table, with an axis per column."""
        shape = [self.sizes[column] for column in columns]
        cells, weights = np.zeros(self.rows, dtype=np.intp), self.weights
        for column in columns:
            cells *= self.sizes[column]
            cells += self.codes[column]
        if partial := [column for column in columns if self._has_blanks[column]]:
            complete = (self.codes[partial] != BLANK).all(axis=0)
            cells, weights = cells[complete], None if weights is None else weights[complete]
        return np.bincount(cells, weights, math.prod(shape)).astype(np.float64).reshape(shape)

    def joint(self, columns: Sequence[int]) -> Counts:
        """The count of each configuration of the columns; empty ones may be left out."""
        masks = self._masks(columns, _WORDS_PER_ROW * self.rows)
        if masks is not None:
            return self._tally(np.bitwise_count(masks))
        return np.bincount(self.labels(columns)[0], self.weights)

    def extended(self, columns: Sequence[int]) -> Counts:
        """[configuration, state]: `joint`, split by the states of every column in turn.

        Column c has the states from `starts[c]`.
        """
        per_set = len(self.sizes) / max(1, sum(self.sizes) - len(self.sizes))
        masks = self._masks(columns, _WORDS_PER_ROW * self.rows * per_set)
        if masks is None:
            labels, count = self.labels(columns)
            scaled = {size: labels * size for size in set(self.sizes)}
            parts = (
                np.bincount(scaled[size] + codes, self.weights, count * size).reshape(count, size)
                for size, codes in zip(self.sizes, self.codes, strict=True)
            )
            return np.concatenate(list(parts), axis=1)

        # Each column's last state follows by subtraction, and so does the last configuration.
        sets, is_counted, last_states, totals = self._counted_sets
        own = self._tally(np.bitwise_count(masks))
        counts = np.zeros((len(masks), len(is_counted)), dtype=own.dtype)
        counts[:-1, is_counted] = self._crossed(masks[:-1], sets)
        counts[-1, is_counted] = totals - counts[:-1].sum(axis=0)[is_counted]
        counts[:, last_states] = own[:, None] - np.add.reduceat(counts, self.starts, axis=1)
        if self.weights is not None:
            counts[counts < 1e-13 * self.total] = 0  # Rounding left by the subtractions.
        return counts

    def labels(self, columns: Sequence[int]) -> tuple[NDArray[np.intp], int]:
        """A number for each row's configuration, counting only those that occur; and how many."""
        labels, count = np.zeros(self.rows, dtype=np.intp), 1
        for place, column in enumerate(columns, 1):
            labels *= self.sizes[column]
            labels += self.codes[column]
            count *= self.sizes[column]
            if place == len(columns) or count > self.rows:
                labels, count = renumbered(labels, count)
        return labels, count

    def _masks(self, columns: Sequence[int], most_words: float) -> Words | None:
        """A bit set per configuration that occurs, or None if they pass `most_words`."""
        if self._bit_sets is None:
            return None
        sets, masks, _ = self._bit_sets
        for place, column in enumerate(columns):
            states = sets[self.starts[column] :][: self.sizes[column]]
            if masks.size * len(states) > 2 * most_words:
                return None
            masks = (masks[:, None] & states).reshape(-1, sets.shape[1]) if place else states
            if len(masks) > 8:
                masks = masks[masks.any(axis=1)]
        return masks if masks.size <= most_words else None

    def _crossed(self, masks: Words, sets: Words) -> Counts:
        counts = np.empty((len(masks), len(sets)), np.int64 if self.weights is None else np.float64)
        set_step = max(1, min(len(sets), _BLOCK_WORDS // sets.shape[1]))
        mask_step = max(1, _BLOCK_WORDS // (set_step * sets.shape[1]))
        for first_set in range(0, len(sets), set_step):
            across = slice(first_set, first_set + set_step)
            for first_mask in range(0, len(masks), mask_step):
                down = slice(first_mask, first_mask + mask_step)
                counts[down, across] = self._tally(
                    np.bitwise_count(masks[down, None] & sets[across])
                )
        return counts

    def _tally(self, ones: NDArray[np.uint8]) -> Counts:
        """From the ones in each word to a count per bit set."""
        assert self._bit_sets
        word_weights = self._bit_sets[2]
        # A matrix-vector product is several times faster than a sum along the last axis.
        counts: Counts = ones.reshape(-1, ones.shape[-1]).astype(word_weights.dtype) @ word_weights
        counts = counts.reshape(ones.shape[:-1])
        return counts.astype(np.int64) if self.weights is None else counts

    @cached_property
    def _bit_sets(self) -> tuple[Words, Words, NDArray[Any]] | None:
        """Every state's set, the set of all rows, and each word's weight; None if of no use."""
        places: NDArray[np.intp] | slice = slice(self.rows)
        words = -(-self.rows // 64)
        # Single precision holds whole numbers exactly up to 2²⁴.
        word_weights: NDArray[Any] = np.ones(words, np.float32 if self.rows < 2**24 else np.float64)
        if self.weights is not None:
            values, groups, members = np.unique(
                self.weights, return_inverse=True, return_counts=True
            )
            spans = -(-members // 64)
            if spans.sum() > 4 * words + 4:
                return None
            words, word_weights = int(spans.sum()), values.repeat(spans)
            padding = (64 * spans - members).cumsum() - (64 * spans - members)
            places = groups.argsort(kind="stable").argsort() + padding[groups]
        if 8 * words * sum(self.sizes) > _MOST_BIT_SET_BYTES:
            return None
        sets = np.empty((sum(self.sizes), words), dtype=np.uint64)
        padded = np.full(64 * words, BLANK, dtype=np.int16)
        for start, size, codes in zip(self.starts, self.sizes, self.codes, strict=True):
            padded[places] = codes
            for state in range(size):
                sets[start + state] = np.packbits(padded == state).view(np.uint64)
        return sets, np.packbits(padded != BLANK).view(np.uint64)[None], word_weights

    @cached_property
    def _counted_sets(self) -> tuple[Words, NDArray[np.bool_], NDArray[np.intp], Counts]:
        assert self._bit_sets
        last_states = self.starts + self.sizes - 1
        is_counted = np.ones(sum(self.sizes), dtype=bool)
        is_counted[last_states] = False
        sets = self._bit_sets[0][is_counted]
        return sets, is_counted, last_states, self._tally(np.bitwise_count(sets))


def renumbered(labels: NDArray[np.intp], count: int) -> tuple[NDArray[np.intp], int]:
    """Labels below `count`, renumbered from 0 without gaps."""
    if count > 16 * len(labels):
        distinct, dense = np.unique(labels, return_inverse=True)
        return dense, len(distinct)
    occurs = np.zeros(count, dtype=bool)
    occurs[labels] = True
    numbers = occurs.cumsum() - 1
    return numbers[labels], int(numbers[-1]) + 1
