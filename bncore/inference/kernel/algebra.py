"""The factor algebra: one way to run a plan, in whichever arithmetic the question needs.

`collect` sums the product of all tables. `distribute` walks back and gives, for any tensor, the
sum over everything else; times the tensor itself, that is the joint of its variables and the
findings (Shenoy and Shafer 1990; Darwiche 2003). Nothing is divided, so zeros are harmless.
Shapes are read from the arrays, so an observed variable can be cut to an axis of length one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bncore.inference.kernel.plan import Plan
from bncore.model.categorical import Categorical
from bncore.model.configurations import row_numbers
from bncore.model.tables import Array, log

SAFE_PROBABILITY = 1e-100
"""Above this P(evidence), underflow cannot have mattered, and no rescaling is needed.

Every tensor and every gradient is at most 1, so a cell lost to underflow changes any answer by
under 1e-308. Below it, the work is repeated in logarithms.
"""

Indices = NDArray[np.intp]
Product = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Arithmetic:
    lift: Callable[[Array], Array]
    """From probabilities to this arithmetic's numbers."""
    one: float
    times: Product
    matmul: Product
    """[batch, i, k] by [batch, k, j] to [batch, i, j]."""


def _matmul(left: Array, right: Array) -> Array:
    if left.shape[2] == 1:
        return left * right
    product: Array = left @ right
    return product


def _log_matmul(plus: np.ufunc) -> Product:
    def matmul(left: Array, right: Array) -> Array:
        # In slices of the summed axis, so that memory stays near the size of the result.
        stride = max(1, 2**18 // (left.shape[0] * left.shape[1] * right.shape[2]))
        total: Array | None = None
        for start in range(0, left.shape[2], stride):
            part = slice(start, start + stride)
            terms = plus.reduce(left[:, :, part, None] + right[:, None, part, :], axis=2)
            total = terms if total is None else plus(total, terms, out=total)
        assert total is not None
        return total

    return matmul


SUM = Arithmetic(lambda values: values, 1.0, np.multiply, _matmul)
LOG_SUM = Arithmetic(log, 0.0, np.add, _log_matmul(np.logaddexp))
LOG_MAX = Arithmetic(log, 0.0, np.add, _log_matmul(np.maximum))
POSSIBLE = Arithmetic(np.sign, 1.0, np.multiply, lambda left, right: np.sign(_matmul(left, right)))

_FORWARD = "ikb,kjb->ijb"
_TO_LEFT = "ijb,kjb->ikb"
_TO_RIGHT = "ikb,ijb->kjb"

Operands = tuple[Array, Array, tuple[int, ...], tuple[int, ...]]
"""A step's two inputs as stacks of matrices, and their shapes with one axis per variable."""


def _vector_product(arithmetic: Arithmetic, subscripts: str, left: Array, right: Array) -> Array:
    """A step whose shared axis is last."""
    if arithmetic is SUM:
        return np.einsum(subscripts, left, right)  # type: ignore[no-any-return]
    left_axes = (2, 1, 0) if subscripts == _TO_RIGHT else (2, 0, 1)
    right_axes = (2, 1, 0) if subscripts == _TO_LEFT else (2, 0, 1)
    result = arithmetic.matmul(left.transpose(left_axes), right.transpose(right_axes))
    return result.transpose(1, 2, 0)


def collect(
    plan: Plan, leaves: Sequence[Array], arithmetic: Arithmetic
) -> tuple[Array, list[Operands]]:
    """The plan's answer, and each step's operands for the way back."""
    matmul = arithmetic.matmul
    tensors = dict(enumerate(leaves))
    operands: list[Operands] = []
    number = len(leaves) - 1
    for left_id, right_id, left_axes, right_axes, _, _, shared, summed, shared_last in plan.steps:
        left = tensors.pop(left_id).transpose(left_axes)
        right = tensors.pop(right_id).transpose(right_axes)
        left_shape = left.shape
        right_shape = right.shape
        if shared_last:
            batch = prod(right_shape[-shared:])
            inner = prod(right_shape[:summed])
            left = left.reshape(-1, inner, batch)
            right = right.reshape(inner, -1, batch)
            result = _vector_product(arithmetic, _FORWARD, left, right)
            shape = left_shape[: -shared - summed] + right_shape[summed:]
        else:
            batch = prod(right_shape[:shared])
            inner = prod(right_shape[shared : shared + summed])
            left = left.reshape(batch, -1, inner)
            right = right.reshape(batch, inner, -1)
            result = matmul(left, right)
            shape = left_shape[: len(left_shape) - summed] + right_shape[shared + summed :]
        operands.append((left, right, left_shape, right_shape))
        number += 1
        tensors[number] = result.reshape(shape)
    return tensors[number], operands


def collect_safely(
    plan: Plan,
    leaves_in: Callable[[Arithmetic], Sequence[Array]],
    is_possible: Callable[[], bool] | None = None,
) -> tuple[Array, list[Operands], Arithmetic]:
    """As `collect`, with plain sums; or again in logarithms, if those may have underflowed.

    `is_possible` spares that work where the answer is truly 0, which it then stays.
    """
    answer, operands = collect(plan, leaves_in(SUM), SUM)
    least = answer.item() if answer.size == 1 else answer.min()
    if least > SAFE_PROBABILITY or (least == 0 and is_possible and not is_possible()):
        return answer, operands, SUM
    del operands
    return *collect(plan, leaves_in(LOG_SUM), LOG_SUM), LOG_SUM


def on_paths_to(plan: Plan, wanted: Sequence[int]) -> list[bool]:
    """For each tensor, whether `distribute` must reach it to get to the wanted ones."""
    needed = [False] * len(plan.scopes)
    for tensor in wanted:
        needed[tensor] = True
    for number, step in enumerate(plan.steps, len(plan.leaves)):
        needed[number] = needed[number] or needed[step.left] or needed[step.right]
    return needed


def distribute(
    plan: Plan,
    operands: list[Operands],
    seed: Array,
    arithmetic: Arithmetic,
    needed: Sequence[bool],
) -> Iterator[tuple[int, Array, Array, tuple[int, ...]]]:
    """Yield each needed tensor's number, values, gradient and shape; `operands` is used up.

    `seed` is the gradient of the plan's answer.
    """
    matmul = arithmetic.matmul
    leaf_count = len(plan.leaves)
    number = len(plan.scopes)
    gradients = {number - 1: seed}
    for left_id, right_id, _, _, left_restore, right_restore, _, _, shared_last in reversed(
        plan.steps
    ):
        number -= 1
        left, right, left_shape, right_shape = operands.pop()
        if not needed[number]:
            continue
        if shared_last:
            outer = gradients.pop(number).reshape(left.shape[0], -1, left.shape[2])
        else:
            outer = gradients.pop(number).reshape(left.shape[0], left.shape[1], -1)
        if needed[left_id]:
            if shared_last:
                gradient = _vector_product(arithmetic, _TO_LEFT, outer, right)
            else:
                gradient = matmul(outer, right.mT)
            if left_id >= leaf_count:
                gradients[left_id] = gradient.reshape(left_shape).transpose(left_restore)
            yield left_id, left, gradient, left_shape
        if needed[right_id]:
            if shared_last:
                gradient = _vector_product(arithmetic, _TO_RIGHT, left, outer)
            else:
                gradient = matmul(left.mT, outer)
            if right_id >= leaf_count:
                gradients[right_id] = gradient.reshape(right_shape).transpose(right_restore)
            yield right_id, right, gradient, right_shape


Pick = Callable[[Array, Indices], NDArray[Any]]
"""From weights [context, option] and each trace's context, to each trace's option."""


def largest(weights: Array, contexts: Indices) -> Indices:
    """A `Pick` that gives the most probable states."""
    return np.asarray(weights.argmax(axis=1)[contexts])


def drawing(arithmetic: Arithmetic, random: np.random.Generator) -> Pick:
    """A `Pick` that draws each option in proportion to its weight."""

    def draw(weights: Array, contexts: Indices) -> NDArray[Any]:
        # An impossible context has no weight to share out, and no trace is in it.
        with np.errstate(invalid="ignore"):
            if arithmetic is not SUM:
                weights = np.exp(weights - weights.max(axis=1, keepdims=True))
            return Categorical(weights).sample(contexts, random)

    return draw


def trace_back(
    plan: Plan,
    operands: Sequence[Operands],
    arithmetic: Arithmetic,
    chosen: dict[int, Indices],
    pick: Pick,
) -> dict[int, Indices]:
    """After collecting, settle the variables from the last summed out to the first.

    `chosen` starts with the kept variables' indices, one per trace. At each step, a trace's context
    is what it has already chosen for that step's variables.
    """
    traces = len(next(iter(chosen.values()))) if chosen else 1
    for step, (left, right, *shapes) in zip(reversed(plan.steps), reversed(operands), strict=True):
        if not step.summed:
            continue
        scopes = [plan.scopes[number] for number in step[:2]]
        given: dict[int, NDArray[Any]] = {
            v: chosen[v] for scope in scopes for v in scope if v in chosen
        }
        sizes = [plan.sizes[variable] for variable in given]
        contexts = np.arange(traces)
        if prod(sizes) < traces:
            # Many traces then share each context, so each is worked out once.
            contexts = row_numbers(list(given.values()), sizes, traces)
            every = np.indices(sizes).reshape(len(sizes), prod(sizes))
            given = dict(zip(given, every, strict=True))
        options = []
        for scope, tensor, shape in zip(scopes, (left, right), shapes, strict=True):
            known = [axis for axis, variable in enumerate(scope) if variable in given]
            part = np.moveaxis(tensor.reshape(shape), known, range(len(known)))
            options.append(
                part[tuple(given[scope[axis]] for axis in known)] if known else part[None]
            )
        weights = arithmetic.times(*options)
        picked = pick(weights.reshape(len(weights), -1), contexts)
        summed = [variable for variable in scopes[0] if variable not in chosen]
        chosen.update(zip(summed, np.unravel_index(picked, weights.shape[1:]), strict=True))
    return chosen
