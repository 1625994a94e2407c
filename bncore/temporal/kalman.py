"""The Kalman filter and the Rauch-Tung-Striebel smoother, in square-root form.

They serve when every discrete node is observed throughout. A step's vector holds the previous
values that matter and then all its own continuous nodes, as mean + root · noise.
"""

import math
from typing import NamedTuple

import numpy as np

from bncore import limits
from bncore.inference.compiled import Compiled
from bncore.inference.gaussian.sampling import blocked
from bncore.inference.mixture import Mixture
from bncore.model.distributions.gaussian import EQUAL
from bncore.model.tables import Array
from bncore.temporal.slices import Slices, Steps, check_size
from bncore.watch import Watch

_ROUNDING = 1e-12


class Normal(NamedTuple):
    mean: Array
    root: Array


def suits(slices: Slices, known: Array, starts: np.ndarray) -> bool:
    """`known` is from `Slices.pairs`."""
    discrete = [v for v, size in enumerate(slices.sizes) if size]
    own = range(slices.count)
    return (
        any(not slices.sizes[v] for v in slices.carried)
        and not np.isnan(known[discrete]).any()
        and not blocked(slices.first, known[:, starts], own)
        and not blocked(slices.later, known[:, ~starts], own)
    )


class Kalman:
    def __init__(
        self, slices: Slices, steps: Steps, watch: Watch, last: Array | None = None
    ) -> None:
        self.slices = slices
        self.steps = steps
        self.watch = watch
        self.known = slices.pairs(steps, last)
        self.count = len(steps.starts)
        carried = [v for v in slices.carried if not slices.sizes[v]]
        self.own = [v for v, size in enumerate(slices.sizes) if not size]
        self.places = {
            v: place
            for place, v in enumerate([*map(slices.before.__getitem__, carried), *self.own])
        }
        self.carried = [self.places[v] for v in carried]
        size = len(self.places)
        limits.check(
            48 * self.count * size**2,
            limits.QUERY_BYTES,
            "Smoothing",
            "bytes",
            "Use fewer steps, or a Tracker.",
        )
        self.means = np.empty((self.count, size))
        self.roots = np.empty((self.count, size, size))
        self._can_grow = False
        self._systems: dict[tuple[bool, bytes], tuple[Array, Array]] = {}

    def _system(self, first: bool, step: int, switches: Array) -> tuple[Array, Array]:
        """The vector is shift + spread · (the previous values, then standard noise)."""
        if (key := (first, switches.tobytes())) not in self._systems:
            compiled = self.slices.first if first else self.slices.later
            known = self.known[:, step : step + 1]
            shift = np.zeros(len(self.places))
            spread = np.eye(len(self.places))
            for node in (v for v in compiled.order if v in self.own):
                family = compiled.families[node]
                place = self.places[node]
                row = family.gaussian.rows[compiled.row_numbers(node, known)[0]]
                parents = [self.places[parent] for parent in family.inputs]
                shift[place] = row[0] + row[1:-1] @ shift[parents]
                spread[place] = row[-1] * spread[place] + row[1:-1] @ spread[parents]
            self._systems[key] = shift, spread
            self._can_grow |= bool(
                np.abs(spread[self.carried, : len(self.carried)]).sum(axis=1).max() > 1
            )
        return self._systems[key]

    def _discrete_logs(self) -> Array:
        logs = np.zeros(self.count)
        slices = self.slices
        models: list[tuple[Compiled, np.ndarray]] = [
            (slices.first, self.steps.starts),
            (slices.later, ~self.steps.starts),
        ]
        for node in (v for v, size in enumerate(slices.sizes) if size):
            for compiled, steps in models:
                logs[steps] += compiled.log_probability(node, self.known[:, steps])
        return logs

    def forward(self, start: Normal | None = None, offset: int = 0) -> tuple[Normal, Array]:
        """Fills `means` and `roots`. Returns what is carried on, and ln P(findings so far)."""
        width = len(self.carried)
        logs = self._discrete_logs()
        carried = nothing = Normal(np.zeros(width), np.zeros((width, width)))
        switches = self.known[
            [v for v, family in enumerate(self.slices.later.families) if family.size]
        ].T.copy()
        values = self.known[self.own].T.tolist()
        carried = start or nothing
        for step, first in enumerate(self.steps.starts.tolist()):
            carried = nothing if first else carried
            shift, spread = self._system(first, step, switches[step])
            mean = self.means[step]
            root = self.roots[step]
            mean[:] = shift + spread[:, :width] @ carried.mean
            root[:] = spread
            root[:, :width] = spread[:, :width] @ carried.root
            if self._can_grow:
                check_size(np.append(mean, root), step + offset)
            least = _ROUNDING**2 * np.einsum("ij,ij->i", root, root)
            for place, value in enumerate(values[step], width):
                if not math.isnan(value):
                    logs[step] += _observe(mean, root, place, value, least[place])
            if logs[step] == -math.inf:
                raise self.slices.impossible(self.steps, step, offset)
            root[np.einsum("ij,ij->i", root, root) <= least] = 0
            carried = Normal(
                mean[self.carried], np.transpose(np.linalg.qr(root[self.carried].T, "r"))
            )
            if not step % 256:
                self.watch.check()
                self.watch.report(step / self.count, "Going forwards")
        return carried, logs.cumsum()

    def filtered(self) -> tuple[Array, Array]:
        """Each step's means and covariances."""
        return self.means, self.roots @ self.roots.swapaxes(1, 2)

    def smoothed(self) -> tuple[Array, Array]:
        """Later findings reach a step only through what it carries, so all is regressed on that."""
        width = len(self.carried)
        onward = self.roots[:, self.carried]
        lengths = np.linalg.norm(onward, axis=2, keepdims=True)
        lengths[lengths == 0] = 1
        gains = self.roots @ np.linalg.pinv(onward / lengths, _ROUNDING) / lengths.swapaxes(1, 2)
        left = self.roots - gains @ onward
        (means, covariances) = self.filtered()
        rest = left @ left.swapaxes(1, 2)
        means = means.copy()
        for step in np.flatnonzero(~self.steps.starts[1:])[::-1].tolist():
            gain = gains[step]
            means[step] += gain @ (means[step + 1, :width] - means[step, self.carried])
            covariances[step] = rest[step] + gain @ covariances[step + 1, :width, :width] @ gain.T
        return means, covariances

    def beliefs(self, means: Array, covariances: Array) -> list[Array | Mixture]:
        sds = np.sqrt(np.maximum(covariances.diagonal(0, 1, 2), 0))
        ones = np.ones((self.count, 1))
        return [
            1.0 * (self.known[v, :, None] == np.arange(size))
            if size
            else Mixture(ones, means[:, [self.places[v]]], sds[:, [self.places[v]]])
            for v, size in enumerate(self.slices.sizes)
        ]


def _observe(mean: Array, root: Array, place: int, value: float, least: float) -> float:
    """Condition on one entry, in place, and return its log density."""
    loading = root[place]
    gap = value - float(mean[place])
    if (variance := float(loading @ loading)) <= least:
        return 0.0 if abs(gap) <= EQUAL * (abs(value) + abs(mean[place])) else -math.inf
    gain = root @ loading / variance
    mean += gain * gap
    root -= gain[:, None] * loading
    mean[place] = value
    root[place] = 0
    return -0.5 * (gap * gap / variance + math.log(math.tau * variance))
