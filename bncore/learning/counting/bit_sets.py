"""Counting by ANDs of bit sets, for few configurations."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bncore.data.encode.cases import BLANK, Cases
from bncore.model.tables import Counts

Words = NDArray[np.uint64]

_BLOCK_WORDS = 2**15  # One block of intermediate words stays in the processor's cache.
_WORD_COST = 1.6


class BitSets:
    """A set of rows for each state. Rows of equal weight share machine words."""

    def __init__(self, cases: Cases, starts: NDArray[np.intp]) -> None:
        self.sizes = cases.sizes
        self.starts = starts
        self.total = cases.total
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

    # Only whole numbers go in, but OpenBLAS's AVX-512 kernel for five single-precision columns
    # also adds up leftovers from the stack, in lanes that it discards, which can raise these flags.
    @np.errstate(invalid="ignore", over="ignore")
    def _tally(self, sets: Words) -> Counts:
        ones = np.bitwise_count(sets).reshape(-1, sets.shape[-1])
        # A matrix-vector product is several times faster than a sum along the last axis.
        counts: Counts = ones.astype(self.word_weights.dtype) @ self.word_weights
        counts = counts.reshape(sets.shape[:-1])
        return counts if self.weighted else counts.astype(np.int64)
