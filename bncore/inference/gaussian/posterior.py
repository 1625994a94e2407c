"""Exact inference with continuous nodes, for one set of findings or for a block of rows.

Unknown continuous nodes that share a family form a group. Conditioned for each combination of its
unknown discrete parents, a group leaves a factor over those, and the discrete algebra does the
rest. This costs what a strong junction tree does (Lauritzen 1992), and keeps the true mixtures.

A softmax node with an unknown input has no exact factor. It gets a flat one, which
`sampling.py` corrects.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bncore import limits
from bncore.errors import LimitError
from bncore.inference.blocks import row_blocks
from bncore.inference.compiled import Compiled
from bncore.inference.factors import Factor
from bncore.inference.gaussian.gaussians import Gaussians, Normals
from bncore.inference.kernel.algebra import LOG_SUM, Indices
from bncore.inference.kernel.contraction import Contraction, plan_for
from bncore.inference.kernel.plan import Scope
from bncore.inference.mixture import Mixture
from bncore.model.tables import Array, normalised

_BLOCK_ROWS = 8192
_BLOCK_CELLS = 4_000_000
_BLOCK_COST = 200e6
_BYTES_PER_CELL = 24


class Group(NamedTuple):
    """One discrete node, or linked continuous ones."""

    members: list[int]
    involved: set[int]
    scope: Scope
    """The discrete nodes involved that are unknown in some row. A discrete member comes last."""


def groups_of(
    compiled: Compiled, members: Collection[int], unknown: Collection[int]
) -> list[Group]:
    linked: dict[int, list[int]] = {}
    for node in filter(members.__contains__, compiled.order):
        family = compiled.families[node]
        own = [node]
        for parent in () if family.size else family.inputs:
            if parent in unknown and linked[parent] is not own:
                # Either list has parents first, and neither holds a parent of the other's nodes.
                joined = linked[parent]
                joined += own
                linked.update(dict.fromkeys(own, joined))
                own = joined
        linked.setdefault(node, own)
    place = {node: number for number, node in enumerate(compiled.order)}
    groups = []
    for own in {id(each): each for each in linked.values()}.values():
        own.sort(key=place.__getitem__)
        involved = {*own, *(parent for node in own for parent in compiled.parents[node])}
        scope = (v for v in involved if v in unknown and compiled.families[v].size)
        groups.append(Group(own, involved, tuple(sorted(scope, key=place.__getitem__))))
    return groups


class Layout:
    """What a block of rows would cost, before anything is allocated.

    `opened` nodes count as unknown even where they are known. `links` are the scopes of factors
    that come from outside, and `keep` are discrete nodes that are not summed over.
    """

    def __init__(
        self,
        compiled: Compiled,
        known: Array,
        members: Collection[int],
        opened: Collection[int] = (),
        links: Sequence[Scope] = (),
        keep: Scope = (),
        maximise: bool = False,
    ) -> None:
        self.compiled = compiled
        self.maximise = maximise
        # A chain's helpers must be summed over, so the most probable states do without chains.
        compiled = self.factored = compiled if maximise else compiled.factored
        self.known = compiled.padded(known)
        members = {*members, *(helper for v in members for helper in compiled.helpers.get(v, ()))}
        blank = np.isnan(self.known)
        rows = known.shape[1]
        self.row = len(compiled.sizes)
        self.sizes = (*compiled.sizes, rows)
        self.keep = (self.row, *keep)
        self.groups = groups_of(
            compiled, members, {*np.flatnonzero(blank.any(axis=1)).tolist(), *opened}
        )
        self.scopes = [*(group.scope for group in self.groups), *links]
        self.cells = rows * sum(
            math.prod(compiled.sizes[v] for v in scope) for scope in (*links, keep)
        )
        for group in self.groups:
            unknowns = blank[group.members]
            width = int(unknowns.sum(axis=0).max())
            shared = (unknowns == unknowns[:, :1]).all()
            cases = rows * math.prod(compiled.sizes[v] for v in group.scope)
            switches = math.prod(compiled.sizes[v] for v in group.involved)
            kinds = min(cases, switches) if shared else cases
            self.cells += cases * len(group.involved) + kinds * width**2
        scopes = tuple((self.row, *scope) for scope in self.scopes if scope)
        fits = self.cells * _BYTES_PER_CELL <= limits.QUERY_BYTES
        self.plan = plan_for(scopes, self.sizes, self.keep) if scopes and fits else None
        self.fits_memory = fits and (not scopes or bool(self.plan and self.plan.fits_memory))

    @property
    def is_cheap(self) -> bool:
        plan = self.plan
        quick = not plan or (plan.cost < _BLOCK_COST and plan.peak_cells < _BLOCK_CELLS)
        return self.fits_memory and quick and self.cells < _BLOCK_CELLS


class Posterior:
    """Arrays by case run over the rows, and within each over its group's scope."""

    def __init__(
        self,
        layout: Layout,
        likelihoods: Mapping[int, Array] | None = None,
        links: Sequence[Array] = (),
    ) -> None:
        """A likelihood is [state] or [row, state]; a link's logarithms are [row, combination]."""
        if not layout.fits_memory:
            raise LimitError(
                f"Exact inference would need more than the limit of {limits.QUERY_BYTES / 1e9:g} "
                "GB: too many discrete nodes are unknown together. Observe some, or use "
                "bncore.approximate."
            )
        self.layout = layout
        self.groups = layout.groups
        self.compiled = layout.factored
        self.rows = layout.known.shape[1]
        self.group_of = {node: n for n, group in enumerate(self.groups) for node in group.members}
        self.cases = [self._spread(group) for group in self.groups]
        self.gaussians: dict[int, Gaussians] = {}
        logs = []
        densities = []
        for number, (group, cases) in enumerate(zip(self.groups, self.cases, strict=True)):
            if self.compiled.families[node := group.members[0]].size:
                own = self._discrete(node, cases, (likelihoods or {}).get(node))
                count = np.zeros(len(own))
            else:
                solved = self.gaussians[number] = Gaussians(
                    self.compiled, group.members, cases, self.rows == 1
                )
                own = solved.logs
                count = solved.densities
            logs.append(own.reshape(self.rows, -1))
            densities.append(count.reshape(self.rows, -1))
        logs += [link.copy() for link in links]
        self.log_rows = self._sum(logs, densities + [np.zeros((1, 1))] * len(links))

    def _spread(self, group: Group) -> dict[int, Array]:
        shape = [self.compiled.sizes[variable] for variable in group.scope]
        cases = {v: self.layout.known[v].repeat(math.prod(shape)) for v in group.involved}
        states = np.indices(shape, np.float64).reshape(len(shape), math.prod(shape))
        return cases | {
            v: np.tile(own, self.rows) for v, own in zip(group.scope, states, strict=True)
        }

    def _discrete(self, node: int, cases: dict[int, Array], likelihood: Array | None) -> Array:
        known = self.layout.known[node].repeat(len(cases[node]) // self.rows)
        logs = np.where(
            np.abs(cases[node] - known) > 0, -math.inf, self.compiled.log_probability(node, cases)
        )
        if likelihood is not None:
            by_state = logs.reshape(self.rows, -1, likelihood.shape[-1])
            by_state += LOG_SUM.lift(likelihood)[..., None, :]
        return logs

    def _sum(self, logs: list[Array], densities: list[Array]) -> Array:
        """ln P(row). Where a value has a probability of its own, mere densities count for nothing.

        Each density beyond the fewest is charged more than all else together could make up.
        """
        log_rows = np.zeros(self.rows)
        extras = []
        reach = 50.0
        for own, count in zip(logs, densities, strict=True):
            top = own.max(axis=1)
            log_rows += top
            own -= np.where(top > -math.inf, top, 0)[:, None]
            possible = own > -math.inf
            count = np.broadcast_to(count, own.shape)
            fewest = count.min(axis=1, keepdims=True, where=possible, initial=count.max())
            extras.append((count - fewest) * possible)
            reach += math.log(own.shape[1]) - own.min(where=possible, initial=0)
        charge = 2 * reach
        row = self.layout.row
        sizes = self.layout.sizes
        self.has_point_masses = any(extra.any() for extra in extras)
        self._factors = {
            number: Factor(
                (row, *scope), (own - charge * extra).reshape(-1, *(sizes[v] for v in scope))
            )
            for number, (scope, own, extra) in enumerate(
                zip(self.layout.scopes, logs, extras, strict=True)
            )
            if scope
        }
        if not self._factors:
            return log_rows
        self._summed = Contraction(
            [*self._factors.values()],
            sizes,
            self.layout.keep,
            self.layout.maximise,
            self.layout.plan,
        )
        total = self._summed.total
        if self.has_point_masses:
            total = total + charge * np.round(np.nan_to_num(-total, posinf=0) / charge)
        return np.asarray((log_rows + total.T).T)

    @cached_property
    def shares(self) -> list[Array]:
        """For each group, [row, combination of its scope]. An impossible row's are all 0."""
        possible = (self.log_rows > -math.inf)[:, None]
        shares = [possible.astype(np.float64)] * len(self.layout.scopes)
        if self._factors:
            total = np.where(possible, self._summed.total[:, None], math.inf)
            for (number, own), rest in zip(
                self._factors.items(), self._summed.gradients(), strict=True
            ):
                share = np.exp((own.logs + rest).reshape(self.rows, -1) - total)
                shares[number] = share / np.where(possible, share.sum(axis=1, keepdims=True), 1)
        return shares

    def chances(self, node: int) -> Array:
        """[row, state]."""
        number = self.group_of[node]
        size = self.compiled.sizes[node]
        if node in self.groups[number].scope:
            return normalised(self.shares[number].reshape(self.rows, -1, size).sum(axis=1))
        return np.asarray(self.layout.known[node, :, None] == np.arange(size), dtype=np.float64)

    def mixture(self, node: int) -> Mixture:
        """[row, component]."""
        number = self.group_of[node]
        parts = self.gaussians[number].means(node), self.gaussians[number].sds(node)
        return Mixture(self.shares[number], *(part.reshape(self.rows, -1) for part in parts))

    def best(self) -> Array:
        """After maximising, the rows with their discrete members' most probable states."""
        cases = self.layout.known.copy()
        start = {self.layout.row: np.arange(self.rows)}
        states = self._summed.trace(start) if self._factors else {}
        for node in {variable for group in self.groups for variable in group.scope}:
            cases[node] = states.get(node, 0)
        return np.asarray(cases[: len(self.layout.compiled.families)])

    def draw(
        self, rows: Indices, random: np.random.Generator, normals: Normals | None = None
    ) -> Array:
        """A case for each of these rows, which must be possible, with the members filled in."""
        cases = self.layout.known.take(rows, axis=1)
        row = self.layout.row
        states = self._summed.draw({row: rows}, random) if self._factors else {}
        for node in {variable for group in self.groups for variable in group.scope}:
            cases[node] = states.setdefault(node, np.zeros_like(rows))
        for number, solved in self.gaussians.items():
            chosen = rows
            for variable in self.groups[number].scope:
                chosen = chosen * self.compiled.sizes[variable] + states[variable]
            if solved.root.size:
                for node, values in solved.draw(chosen, normals or random.standard_normal).items():
                    cases[node] = values
        return np.asarray(cases[: len(self.layout.compiled.families)])


def blocks(
    compiled: Compiled, known: Array, members: Collection[int], most_rows: int = _BLOCK_ROWS
) -> Iterator[tuple[Indices, Posterior]]:
    """Solve a table in blocks of rows whose blanks are alike."""
    columns = sorted(members)
    is_discrete = np.array([compiled.families[v].size > 0 for v in columns], dtype=bool)
    planned = row_blocks(
        np.isnan(known[columns]),
        is_discrete,
        most_rows,
        lambda rows: Layout(compiled, known[:, rows], members),
    )
    for rows, layout in planned:
        yield rows, Posterior(layout)
