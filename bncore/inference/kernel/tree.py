"""A plan loaded with a network's numbers: findings in, marginals out."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from bncore.inference.findings import Findings
from bncore.inference.kernel import algebra
from bncore.inference.kernel.algebra import POSSIBLE, SUM, Arithmetic
from bncore.inference.kernel.plan import MERGE_CELLS, Plan, Scope
from bncore.model.tables import Array, aligned

_ALL = slice(None)


class _Site(NamedTuple):
    """A tensor from which some variables' marginals are read."""

    variables: Scope
    shape: tuple[int, ...]
    span: slice
    indicator: Array | None
    """For a small tensor: cells by states, so that one product gives all the marginals."""


@dataclass(frozen=True, eq=False)
class Layout:
    """Where findings enter a plan and where marginals leave it. It holds no probabilities."""

    plan: Plan
    members: Scope
    """The nodes whose tables the plan multiplies, in the plan's numbering of tables."""
    targets: Scope

    @cached_property
    def leaves_with(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for number, leaf in enumerate(self.plan.leaves):
            for variable in leaf.scope:
                found.setdefault(variable, []).append(number)
        return found

    @cached_property
    def home(self) -> dict[int, int]:
        """The leaf that holds each node's table."""
        leaves = enumerate(self.plan.leaves)
        return {self.members[table]: number for number, leaf in leaves for table in leaf.tables}

    @cached_property
    def sites(self) -> dict[int, _Site]:
        plan = self.plan
        sizes = self.plan.sizes
        shapes = [tuple(sizes[variable] for variable in scope) for scope in plan.scopes]

        def preference(number: int) -> tuple[int, bool]:
            # Small tensors all cost about the same, so take those that serve most variables.
            cells = math.prod(shapes[number])
            is_ones = number < len(plan.leaves) and not plan.leaves[number].tables
            return (-cells if cells <= MERGE_CELLS else cells), is_ones

        sites = {}
        unread = set(self.targets)
        start = 0
        for number in sorted(range(len(shapes)), key=preference):
            scope = plan.scopes[number]
            shape = shapes[number]
            variables = tuple(variable for variable in scope if variable in unread)
            if not variables:
                continue
            unread.difference_update(variables)
            end = start + sum(sizes[variable] for variable in variables)
            indicator = None
            if math.prod(shape) * (end - start) <= 64 * MERGE_CELLS:
                indicator = _indicator(shape, [scope.index(variable) for variable in variables])
            sites[number] = _Site(variables, shape, slice(start, end), indicator)
            start = end
        return sites

    @cached_property
    def order(self) -> list[int]:
        """The targets in the order in which their marginals are laid out."""
        return [variable for site in self.sites.values() for variable in site.variables]

    @cached_property
    def needed(self) -> list[bool]:
        return algebra.on_paths_to(self.plan, list(self.sites))


def _indicator(shape: tuple[int, ...], axes: Sequence[int]) -> Array:
    width = sum(shape[axis] for axis in axes)
    start = 0
    indicator = np.zeros((math.prod(shape), width))
    for axis in axes:
        by_state = indicator.reshape(math.prod(shape[:axis]), shape[axis], -1, width)
        for state in range(shape[axis]):
            by_state[:, state, :, start + state] = 1
        start += shape[axis]
    return indicator


class Tree:
    """Safe to share between threads: a run writes to nothing that another run reads."""

    def __init__(self, layout: Layout, families: Sequence[Scope], tables: Sequence[Array]) -> None:
        self.layout = layout
        self._families = families
        self._tables = tables
        self._resting: dict[Arithmetic, list[Array]] = {}

    def marginals(self, findings: Findings, out: Array) -> float:
        """Write numbers proportional to the targets' marginals; return ln P(evidence)."""
        layout = self.layout
        plan = self.layout.plan
        cuts = self._cuts(findings)
        answer, operands, arithmetic = algebra.collect_safely(
            plan, partial(self._leaves, findings, cuts), partial(self.possible, findings)
        )
        total = log_total = answer.item()
        if arithmetic is SUM:
            if not total:
                return -math.inf
            log_total = math.log(total)

        sites = layout.sites
        seed = np.array(1 / total if arithmetic is SUM else -log_total)
        walk = algebra.distribute(plan, operands, seed, arithmetic, layout.needed)
        for number, values, gradient, shape in walk:
            if number not in sites:
                continue
            variables, full_shape, span, indicator = sites[number]
            joint = values * gradient if arithmetic is SUM else np.exp(values + gradient)
            if indicator is None:
                _sum_each(joint.reshape(shape), plan, number, variables, cuts, out[span])
                continue
            if shape != full_shape:
                whole = np.zeros(full_shape)
                whole[_index(plan.scopes[number], cuts)] = joint.reshape(shape)
                joint = whole
            joint.ravel().dot(indicator, out[span])
        return log_total

    def possible(self, findings: Findings) -> bool:
        leaves = self._leaves(findings, self._cuts(findings), POSSIBLE)
        return bool(algebra.collect(self.layout.plan, leaves, POSSIBLE)[0].item())

    @staticmethod
    def _cuts(findings: Findings) -> dict[int, slice]:
        return {variable: slice(state, state + 1) for variable, state in findings.states.items()}

    def _leaves(
        self, findings: Findings, cuts: Mapping[int, slice], arithmetic: Arithmetic
    ) -> list[Array]:
        """The leaves with the findings entered. Those that no finding reaches are reused."""
        layout = self.layout
        specs = self.layout.plan.leaves
        if arithmetic not in self._resting:
            self._resting[arithmetic] = [self._leaf(n, arithmetic, ()) for n in range(len(specs))]
        leaves = self._resting[arithmetic].copy()
        for variable in findings.forced:
            if (home := layout.home.get(variable)) is not None:
                leaves[home] = self._leaf(home, arithmetic, findings.forced)
        for variable, weights in findings.likelihoods.items():
            home = layout.home[variable]
            factor = aligned(arithmetic.lift(weights), (variable,), specs[home].scope)
            leaves[home] = arithmetic.times(leaves[home], factor)
        reached = itertools.chain.from_iterable(layout.leaves_with.get(v, ()) for v in cuts)
        for number in set(reached):
            leaves[number] = leaves[number][_index(specs[number].scope, cuts)]
        return leaves

    def _leaf(self, number: int, arithmetic: Arithmetic, forced: Collection[int]) -> Array:
        """The product of a leaf's tables, but for those of nodes set by do()."""
        plan = self.layout.plan
        tables, scope = plan.leaves[number]
        product = np.full([plan.sizes[variable] for variable in scope], arithmetic.one)
        for table in tables:
            node = self.layout.members[table]
            if node not in forced:
                values = arithmetic.lift(self._tables[node])
                product = arithmetic.times(product, aligned(values, self._families[node], scope))
        return np.asarray(product, order="C")


def _index(scope: Scope, cuts: Mapping[int, slice]) -> tuple[slice, ...]:
    return tuple([cuts.get(variable, _ALL) for variable in scope])


def _sum_each(
    joint: Array, plan: Plan, number: int, variables: Scope, cuts: Mapping[int, slice], out: Array
) -> None:
    """Marginals of a large tensor, as matrix-vector products: `sum(axis=…)` is far slower."""
    start = 0
    for variable in variables:
        axis = plan.scopes[number].index(variable)
        before = math.prod(joint.shape[:axis])
        after = math.prod(joint.shape[axis + 1 :])
        partial = np.ones(before) @ joint.reshape(before, -1) if before > 1 else joint
        target = out[start : start + plan.sizes[variable]]
        target[cuts.get(variable, _ALL)] = partial.reshape(-1, after) @ np.ones(after)
        start += plan.sizes[variable]
