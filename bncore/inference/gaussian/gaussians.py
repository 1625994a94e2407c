"""Conditioning linked Gaussian nodes on what is known, for many cases at once.

Each case's unknown values are mean + root · z, with z standard normal. Every known value updates
both by Potter's square-root form of the Kalman step. Nothing is inverted, so a standard deviation
of 0 needs no special matrix: it leaves an equation that either tells something new, or is already
settled, and then holds or fails.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from bncore.inference.compiled import Compiled
from bncore.inference.kernel.algebra import Indices
from bncore.model.distributions.gaussian import log_density
from bncore.model.tables import Array

Normals = Callable[[tuple[int, int]], Array]
"""A source of noise, [case, dimension]."""

_ROUNDING = 1e-12


def _kinds(columns: Sequence[np.ndarray], count: int) -> tuple[Indices, Indices]:
    """One case of each distinct kind, and each case's kind."""
    if not (varied := [column for column in columns if column.min() != column.max()]):
        return np.zeros(1, dtype=np.intp), np.zeros(count, dtype=np.intp)
    rows = np.column_stack(varied).astype(np.int16)
    keys = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


class Gaussians:
    """`members` come parents first. Every discrete parent is known in `cases`.

    Cases with the same unknowns and discrete parents are of one kind, and share their root.
    """

    def __init__(
        self, compiled: Compiled, members: Sequence[int], cases: Mapping[int, Array], distinct: bool
    ) -> None:
        self.cases = cases
        count = len(cases[members[0]])
        blank: np.ndarray = np.isnan(np.array([cases[node] for node in members]))
        switches = {switch for node in members for switch in compiled.families[node].switches}
        first, self.kind = (
            (np.arange(count),) * 2
            if distinct
            else _kinds([*blank, *(cases[s] for s in switches)], count)
        )
        blank = blank[:, first]
        kinds = np.arange(len(first))
        width = int(blank.sum(axis=0).max())
        # A known value's slot is a spare one at the end, which stays zero.
        self.slots: dict[int, Indices] = dict(
            zip(members, np.where(blank, blank.cumsum(axis=0) - 1, width), strict=True)
        )
        self.mean = np.zeros((count, width + 1))
        self.root = np.zeros((len(first), width + 1, width))
        self._scale = np.zeros((len(first), width + 1))
        """How large each unknown's sd would be if no terms cancelled."""
        self.logs, self.densities = np.zeros((2, count))
        self._known = {
            node: np.where(np.isnan(column), 0, column) for node, column in cases.items()
        }

        for node, unknown in zip(members, blank, strict=True):
            family = compiled.families[node]
            own = family.gaussian.coefficients(family.given(cases, count)).T
            own = np.broadcast_to(own, (count, own.shape[1]))
            centre = own[:, 0].copy()
            size = np.abs(own[:, 0])
            loading = np.zeros((len(first), width))
            scale = np.zeros(len(first))
            sd = own[first, -1]
            for weight, parent in zip(own.T[1:], family.inputs, strict=False):
                term = weight * self.means(parent)
                centre = centre + term
                size = size + np.abs(term)
                if parent in self.slots:
                    loading += weight[first, None] * self.root[kinds, self.slots[parent]]
                    scale += np.abs(weight[first]) * self._scale[kinds, self.slots[parent]]
            if unknown.any():
                self._introduce(self.slots[node], centre, loading, sd, scale)
            if not unknown.all():
                loading[np.linalg.norm(loading, axis=1) <= _ROUNDING * scale] = 0
                value = self._known[node]
                self._observe(~unknown, value - centre, size + np.abs(value), loading, sd)

    def _introduce(
        self, slots: Indices, centre: Array, loading: Array, sd: Array, scale: Array
    ) -> None:
        kinds = np.arange(len(slots))
        spare = self.root.shape[2]
        self.mean[np.arange(len(centre)), slots[self.kind]] = centre
        self.root[kinds, slots] = loading
        self._scale[kinds, slots] = scale + sd
        self.root[kinds, slots, np.minimum(slots, spare - 1)] = sd
        self.mean[:, spare] = self.root[:, spare] = self._scale[:, spare] = 0

    def _observe(
        self, seen: np.ndarray, gap: Array, size: Array, loading: Array, sd: Array
    ) -> None:
        total = np.hypot(np.linalg.norm(loading, axis=1), sd)
        self.logs += np.where(seen[self.kind], log_density(gap, total[self.kind], size), 0)
        self.densities += (seen & (total > 0))[self.kind]
        if loading.any():
            divisor = np.where(total > 0, total, 1)[:, None]
            direction = loading * seen[:, None] / divisor
            pull = (self.root @ direction[..., None])[..., 0]
            self.mean += (pull / divisor)[self.kind] * gap[:, None]
            self.root -= (pull / (1 + sd[:, None] / divisor))[..., None] * direction[:, None]

    def means(self, node: int) -> Array:
        """In each case; the value itself where it is known."""
        if node not in self.slots:
            return self._known[node]
        unknown: Array = self.mean[np.arange(len(self.kind)), self.slots[node][self.kind]]
        return self._known[node] + unknown

    def roots(self, node: int) -> Array:
        """[kind, source of noise]."""
        if node not in self.slots:
            return np.zeros_like(self.root[:, 0])
        return np.asarray(self.root[np.arange(len(self.root)), self.slots[node]])

    def sds(self, node: int) -> Array:
        sds = np.linalg.norm(self.roots(node), axis=1)
        scales = self._scale[np.arange(len(sds)), self.slots[node]]
        sds[sds <= _ROUNDING * scales] = 0
        return np.asarray(sds[self.kind])

    def draw(self, chosen: Indices, normals: Normals) -> dict[int, Array]:
        """The members' values, once for each of the chosen cases."""
        noise = normals((len(chosen), self.root.shape[2]))
        kinds = self.kind[chosen]
        return {
            node: self.means(node)[chosen] + np.einsum("cz,cz->c", self.roots(node)[kinds], noise)
            for node in self.slots
        }
