"""GeNIe's noisy-MAX and noisy-adder nodes, which give a row for each state of each parent."""

from xml.etree.ElementTree import Element

import numpy as np

from bncore.errors import BncoreError
from bncore.formats.assembly import Sketch
from bncore.formats.markup import numbers_of
from bncore.model import tables
from bncore.model.distributions import NoisyMax
from bncore.model.tables import Array


def _parameters(sketch: Sketch, element: Element, name: str, parents: list[str]) -> list[Array]:
    """Each parent's rows, and then the leak's one."""
    sizes = [len(sketch.states(parent)) for parent in parents]
    states = sketch.states(name)
    numbers = numbers_of(element, "parameters", name)
    row_count = sum(sizes) + 1
    if not numbers.size or numbers.size != row_count * len(states):
        raise BncoreError(f'The parameters of "{name}" do not fit its parents\' states.')
    labels = {"cause": list(map(str, range(row_count)))}
    rows = numbers.reshape(row_count, -1)
    rows = tables.checked_table(name, states, labels, rows, tables.FILE_TOLERANCE)
    return np.split(rows, np.cumsum(sizes, dtype=int))


def noisy_max(sketch: Sketch, element: Element, name: str, parents: list[str]) -> NoisyMax:
    """Each parent's rows come in the order of its `strengths`."""
    *parts, leak = _parameters(sketch, element, name, parents)
    sizes = list(map(len, parts))
    strengths = numbers_of(element, "strengths", name)
    if not len(strengths):
        return NoisyMax(parts, leak[0])
    orders = np.split(strengths, np.cumsum(sizes, dtype=int))[:-1]
    if [sorted(order) for order in orders] != [list(range(size)) for size in sizes]:
        raise BncoreError(f'The noisy-MAX strengths of "{name}" do not fit its parents\' states.')
    ordered = [part[order.argsort()] for part, order in zip(parts, orders, strict=True)]
    return NoisyMax(ordered, leak[0])


def _distinguished(element: Element, name: str, parts: list[Array]) -> list[int]:
    """Each parent's idle state, whose row is certain of the node's own distinguished state."""
    listed = numbers_of(element, "dstates", name).tolist()
    if len(listed) == len(parts) + 1 and all(number.is_integer() for number in listed):
        places = list(map(int, listed))
        # The schema does not say at which end the node's own stands, but the rows show it.
        for own, *idle in (places, [places[-1], *places[:-1]]):
            if all(
                0 <= state < len(part) and 0 <= own < part.shape[1] and part[state, own] == 1
                for part, state in zip(parts, idle, strict=True)
            ):
                return idle
    raise BncoreError(
        f'The distinguished states of the noisy adder "{name}" do not fit its parameters. '
        "In GeNIe, change it to a general chance node."
    )


def adder_table(sketch: Sketch, element: Element, name: str, parents: list[str]) -> Array:
    """Each row is the weighted mean of the leak and of the parents that are not idle."""
    function = element.get("function", "average")
    if function != "average":
        raise BncoreError(
            f'"{name}" is a noisy adder with the function "{function}", and only the average can '
            "be opened. In GeNIe, change it to a general chance node."
        )
    *parts, leak = _parameters(sketch, element, name, parents)
    tables.check_shape(name, [*map(len, parts), leak.size])
    weights = numbers_of(element, "weights", name)
    if len(weights) != len(parts) + 1 or not ((weights >= 0) & np.isfinite(weights)).all():
        raise BncoreError(f'"{name}" needs a weight of 0 or more for each parent, and the leak.')
    weights = weights / (weights.max() or 1)
    total = weights[-1] * leak[0]
    for part, weight, idle in zip(
        parts, weights, _distinguished(element, name, parts), strict=False
    ):
        share = weight * part
        share[idle] = 0
        total = total[..., None, :] + share
    # With every parent idle the leak is all there is, even if its weight is 0.
    total = np.where(total.any(axis=-1, keepdims=True), total, leak[0])
    return tables.normalised(total)
