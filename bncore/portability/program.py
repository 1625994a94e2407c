"""A network's tables and their plan as JSON, which assets/web/viewer/engine.js runs.

`nodes` counts the network's nodes. They are the first variables, and the links of their chains
follow. Each variable has an entry in `sizes`, in `families` (its parents, then itself) and in
`tables` (flat, with the last axis changing fastest). Tensors are numbered: the tables, the
constant 1, and then the result of each of the `steps`. A step is two tensors to multiply, and the
variables to keep. An influence diagram also has `decisions`, from first to last, and `utilities`.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from bncore import limits
from bncore.errors import LimitError
from bncore.inference.compiled import Compiled
from bncore.inference.kernel.plan import Plan, Scope, make_plan
from bncore.model.network import Network
from bncore.model.node import Node
from bncore.portability.diagrams import ChanceForm, chance_form

Program = dict[str, Any]

_STEP_PRODUCTS = 100
"""What a step costs beside its multiplications. It tells in a diagram's many passes."""
_HOPELESS_COST = 3e9
"""In the units of `Plan.cost`. No luckier order would bring such a plan within the limits."""


class Planned(NamedTuple):
    """A network that is within the limits, before any table is written out."""

    form: ChanceForm
    compiled: Compiled
    plan: Plan
    products: int
    """The multiplications that an update takes, going forwards."""

    @classmethod
    def of(cls, net: Network) -> Planned:
        form = chance_form(net)
        compiled = Compiled.discrete(form.network).factored
        cells = list(map(compiled.cells, compiled.scopes))
        if sum(cells) > limits.PAGE_TABLE_CELLS:
            largest = max(range(len(net.nodes)), key=cells.__getitem__)
            raise _too_many_cells(net.node(compiled.names[largest]))
        plan = page_plan(compiled.scopes, compiled.sizes)
        if plan is None or plan.peak_cells > limits.PAGE_CELLS:
            raise LimitError("An update would need too much of a browser's memory.")
        products = form.passes * (products_of(plan) + _STEP_PRODUCTS * len(plan.steps))
        if products > limits.PAGE_PRODUCTS:
            raise LimitError(
                f"An update would take {products:,} multiplications; the limit is "
                f"{limits.PAGE_PRODUCTS:,}."
            )
        return cls(form, compiled, plan, products)

    def program(self) -> Program:
        compiled = self.compiled
        program = {
            "nodes": len(compiled.names),
            "sizes": list(compiled.sizes),
            "families": list(map(list, compiled.scopes)),
            "tables": [table.ravel().tolist() for table in compiled.tables()],
            "steps": self._steps(),
        }
        if self.form.utilities:
            program["decisions"] = self.form.decisions
            program["utilities"] = self.form.utilities
        return program

    def _steps(self) -> list[list[Any]]:
        plan = self.plan
        one = len(self.compiled.sizes)
        numbers = [leaf.tables[0] if leaf.tables else one for leaf in plan.leaves]
        numbers += range(one + 1, one + 1 + len(plan.steps))
        kept = plan.scopes[len(plan.leaves) :]
        return [
            [numbers[step.left], numbers[step.right], list(scope)]
            for step, scope in zip(plan.steps, kept, strict=True)
        ]


def _too_many_cells(largest: Node) -> LimitError:
    cause = (
        f"Its tables have over {limits.PAGE_TABLE_CELLS:,} cells, and the largest is that of "
        f'"{largest.name}".'
    )
    if largest.additive:
        cause += ' That node is additive; learned with a method such as "tan", it would be small.'
    return LimitError(cause)


def page_plan(families: Sequence[Scope], sizes: Sequence[int]) -> Plan | None:
    """Merged cliques spare NumPy some calls, but would only make more work for plain loops."""
    return make_plan(families, sizes, merge_cells=0, give_up_above=_HOPELESS_COST)


def products_of(plan: Plan) -> int:
    """The multiplications in one pass. A plain loop's time follows this, and not `Plan.cost`."""
    walked = ({*plan.scopes[step.left], *plan.scopes[step.right]} for step in plan.steps)
    return sum(math.prod(plan.sizes[variable] for variable in scope) for scope in walked)
