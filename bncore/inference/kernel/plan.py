"""Planning: from the scopes of some tables to a flat list of pairwise products.

The plan follows a junction tree, but a clique's table is never built. Its factors and incoming
messages are multiplied two at a time, and each variable is summed out inside the product that
sees it last. Such a product is one batched matrix multiplication. A plan holds no probabilities.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bncore import limits
from bncore.errors import LimitError
from bncore.graph.triangulation import Elimination, Heuristic, eliminate, moral_graph

Scope = tuple[int, ...]

MERGE_CELLS = 512
"""Up to this size a NumPy call costs more than its arithmetic, so cliques are merged."""

# Rough nanoseconds for a collect and distribute pass. They only rank plans and share out effort.
_STEP_COST = 8_000
_CELL_COST = 4.0
_MULTIPLY_COST = 0.2
_PLANNING_COST_PER_VARIABLE = 60_000
_HOPELESS_CELLS = 2**38
_HEURISTICS: tuple[Heuristic, ...] = ("weighted-fill", "size", "fill")
_MOST_TRIALS = 24


class Leaf(NamedTuple):
    """The product of some input tables, or all ones if there are none."""

    tables: tuple[int, ...]
    scope: Scope


class Step(NamedTuple):
    """out[shared, left, right] = Σ_summed A[shared, left, summed] · B[shared, summed, right].

    With `shared_last`, the shared axes come last in all three instead: many tiny matrix products
    are slow, and are better run as a few long vector products.
    """

    left: int
    right: int
    left_axes: Scope
    right_axes: Scope
    left_restore: Scope
    right_restore: Scope
    shared: int
    summed: int
    shared_last: bool


@dataclass(frozen=True)
class Plan:
    """Tensors are numbered: the leaves, then each step's result. The last one is the answer."""

    sizes: Sequence[int]
    leaves: tuple[Leaf, ...]
    steps: tuple[Step, ...]
    scopes: tuple[Scope, ...]
    """Each tensor's axes, in the order that the step using it puts them."""
    cost: float
    peak_cells: int

    @property
    def fits_memory(self) -> bool:
        return 8 * self.peak_cells <= limits.QUERY_BYTES


@dataclass(eq=False)
class _Tensor:
    variables: frozenset[int]
    cells: int
    tables: tuple[int, ...] = ()
    operands: tuple[_Tensor, _Tensor] | None = None


@dataclass(eq=False)
class _Clique:
    variables: frozenset[int]
    tables: list[int] = field(default_factory=list)
    children: list[_Clique] = field(default_factory=list)

    def absorb(self, other: _Clique) -> None:
        self.variables |= other.variables
        self.tables += other.tables
        self.children += other.children


def make_plan(
    scopes: Sequence[Scope],
    sizes: Sequence[int],
    keep: Scope = (),
    merge_cells: int = MERGE_CELLS,
    most_trials: int = _MOST_TRIALS,
    give_up_above: float = math.inf,
) -> Plan | None:
    """The cheapest plan found to sum the product of tables down to `keep`; None if hopeless.

    The dearer the best plan so far, the more elimination orders are tried. With `merge_cells` at
    zero, every table is a leaf of its own.
    """
    moral = moral_graph(
        [variable for variable in scope if variable not in keep] for scope in scopes
    )
    trial_cost = _PLANNING_COST_PER_VARIABLE * len(moral)
    best: _Products | None = None
    for trial in range(most_trials):
        if trial >= len(_HEURISTICS) and (best is None or best.cost > give_up_above):
            break
        # A plan is made once and run many times, so it is worth a few runs' time.
        if best is not None and trial * trial_cost > 4 * best.cost:
            break
        most_cells = _HOPELESS_CELLS if best is None else best.cost / _MULTIPLY_COST
        seed = trial if trial >= len(_HEURISTICS) else None
        heuristic = _HEURISTICS[trial % len(_HEURISTICS)]
        elimination = eliminate(moral, sizes, heuristic, min(most_cells, _HOPELESS_CELLS), seed)
        if elimination is not None:
            products = _Products(scopes, sizes, keep, merge_cells, elimination)
            if best is None or products.cost < best.cost:
                best = products
    return best.plan() if best else None


def within_limit(plan: Plan | None) -> Plan:
    if plan is None or not plan.fits_memory:
        needs = f"{8 * plan.peak_cells / 1e9:,.1f} GB" if plan else "far more memory"
        raise LimitError(
            f"Exact inference here needs {needs}; the limit is {limits.QUERY_BYTES / 1e9:g} GB. "
            "Use an approximate method, or remove some arcs."
        )
    return plan


class _Products:
    """The tree of pairwise products that one elimination order gives, and its cost."""

    def __init__(
        self,
        scopes: Sequence[Scope],
        sizes: Sequence[int],
        keep: Scope,
        merge_cells: int,
        elimination: Elimination,
    ) -> None:
        self.scopes = scopes
        self.sizes = sizes
        self.merge_cells = merge_cells
        self.keep = frozenset(keep)
        order = [*(variable for variable, _ in elimination), *keep]
        self.rank = {variable: rank for rank, variable in enumerate(order)}
        self.cost = 0.0
        self.results: list[_Tensor] = []

        cliques = [self._junction_tree(elimination)]
        for clique in cliques:
            cliques.extend(clique.children)
        factors = {clique: self._fused(clique.tables) for clique in cliques}
        self.uses = Counter(
            variable
            for tensors in factors.values()
            for tensor in tensors
            for variable in tensor.variables
        )
        messages: dict[_Clique, list[_Tensor]] = {}
        for clique in reversed(cliques):
            own = [self._without_private(tensor) for tensor in factors[clique]]
            incoming = [message for child in clique.children for message in messages.pop(child)]
            messages[clique] = self._combined(own + incoming)
        self.answer = next(iter(messages[cliques[0]]), _Tensor(frozenset(), 1))

    def _cells(self, variables: Iterable[int]) -> int:
        return math.prod(map(self.sizes.__getitem__, variables))

    def _junction_tree(self, elimination: Elimination) -> _Clique:
        """One clique per eliminated variable, with small neighbours and siblings merged."""
        cliques = [_Clique(neighbours | {variable}) for variable, neighbours in elimination]
        root = _Clique(frozenset())

        def first_eliminated(variables: Iterable[int]) -> _Clique:
            rank = min(map(self.rank.__getitem__, variables), default=len(cliques))
            return cliques[rank] if rank < len(cliques) else root

        for table, scope in enumerate(self.scopes):
            first_eliminated(scope).tables.append(table)
        for clique, (_, neighbours) in zip(cliques, elimination, strict=True):
            self._merge_children(clique)
            first_eliminated(neighbours).children.append(clique)
        self._merge_children(root)
        return root

    def _merge_children(self, clique: _Clique) -> None:
        children = clique.children
        clique.children = []
        apart: list[_Clique] = []
        for child in sorted(children, key=lambda child: self._cells(child.variables)):
            for host in (clique, *apart[-3:]):
                if self._cells(host.variables | child.variables) <= self.merge_cells:
                    host.absorb(child)
                    break
            else:
                apart.append(child)
        clique.children += apart

    def _fused(self, tables: list[int]) -> list[_Tensor]:
        """Multiply tables ahead of time wherever the product stays small or does not grow."""
        fused: list[_Tensor] = []
        for table in sorted(tables, key=lambda table: -self._cells(self.scopes[table])):
            scope = frozenset(self.scopes[table])
            for tensor in fused[-8:]:
                cells = self._cells(scope | tensor.variables)
                if self.merge_cells and cells <= max(self.merge_cells, tensor.cells):
                    tensor.variables |= scope
                    tensor.cells = cells
                    tensor.tables += (table,)
                    break
            else:
                fused.append(_Tensor(scope, self._cells(scope), (table,)))
        return fused

    def _without_private(self, tensor: _Tensor) -> _Tensor:
        """Sum out what no other tensor has, as a product with ones."""
        private = frozenset(v for v in tensor.variables - self.keep if self.uses[v] == 1)
        if not private:
            return tensor
        self.uses.update(private)
        return self._product(tensor, _Tensor(private, self._cells(private)))

    def _remaining(self, left: _Tensor, right: _Tensor) -> frozenset[int]:
        last_seen = [v for v in left.variables & right.variables - self.keep if self.uses[v] == 2]
        return (left.variables | right.variables).difference(last_seen)

    def _combined(self, tensors: list[_Tensor]) -> list[_Tensor]:
        """Multiply down to at most one tensor, taking the pair with the smallest result first."""
        waiting = sorted(tensors, key=lambda tensor: -tensor.cells)
        in_hand: list[_Tensor] = []
        while len(in_hand) + len(waiting) > 1:
            while waiting and len(in_hand) < 5:
                in_hand.append(waiting.pop())
            pairs = list(itertools.combinations(in_hand, 2))
            left, right = pairs[0] if len(pairs) == 1 else min(pairs, key=self._pair_cost)
            in_hand = [tensor for tensor in in_hand if tensor not in (left, right)]
            in_hand.append(self._product(left, right))
        return in_hand + waiting

    def _pair_cost(self, pair: tuple[_Tensor, _Tensor]) -> int:
        return self._cells(self._remaining(*pair))

    def _product(self, left: _Tensor, right: _Tensor) -> _Tensor:
        remaining = self._remaining(left, right)
        self.uses.subtract(left.variables & right.variables)
        result = _Tensor(remaining, self._cells(remaining), operands=(left, right))
        self.results.append(result)
        self.cost += (
            _STEP_COST
            + _CELL_COST * (left.cells + right.cells + result.cells) / 2
            + _MULTIPLY_COST * self._cells(left.variables | right.variables)
        )
        return result

    def plan(self) -> Plan:
        pairs = [result.operands for result in self.results if result.operands]
        leaves = [tensor for pair in pairs for tensor in pair if not tensor.operands]
        tensors = (leaves or [self.answer]) + self.results
        number = {tensor: index for index, tensor in enumerate(tensors)}
        produced: dict[_Tensor, Scope] = {}
        consumed: dict[_Tensor, Scope] = {}
        steps = []

        def ordered(variables: frozenset[int]) -> Scope:
            return tuple(sorted(variables, key=self.rank.__getitem__))

        def permutation(source: Scope, target: Scope) -> Scope:
            return tuple(map(source.index, target))

        for result, (left, right) in zip(self.results, pairs, strict=True):
            both = left.variables & right.variables
            shared = ordered(both & result.variables)
            summed = ordered(both - result.variables)
            left_only = ordered(left.variables - both)
            right_only = ordered(right.variables - both)
            shared_last = (
                self._cells(shared) >= 32 and self._cells(left_only + summed + right_only) <= 100
            )
            before, after = ((), shared) if shared_last else (shared, ())
            consumed[left] = before + left_only + summed + after
            consumed[right] = before + summed + right_only + after
            produced[result] = before + left_only + right_only + after
            # A leaf is built in the order in which it is used, and needs no transposing.
            left_from = produced.get(left, consumed[left])
            right_from = produced.get(right, consumed[right])
            steps.append(
                Step(
                    number[left],
                    number[right],
                    permutation(left_from, consumed[left]),
                    permutation(right_from, consumed[right]),
                    permutation(consumed[left], left_from),
                    permutation(consumed[right], right_from),
                    len(shared),
                    len(summed),
                    shared_last,
                )
            )
        consumed[self.answer] = produced.get(self.answer, ordered(self.answer.variables))
        cells = [tensor.cells for tensor in tensors]
        return Plan(
            self.sizes,
            tuple(Leaf(leaf.tables, consumed[leaf]) for leaf in leaves or [self.answer]),
            tuple(steps),
            tuple(consumed[tensor] for tensor in tensors),
            self.cost,
            # Every operand is kept for the way back, where a few gradients are alive at once.
            sum(cells) + 4 * max(cells),
        )
