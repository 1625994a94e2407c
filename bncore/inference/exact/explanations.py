"""The most probable states of all nodes or of some, and the runners-up."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bncore import limits
from bncore.inference.factors import Factor
from bncore.inference.kernel.contraction import Contraction
from bncore.model.tables import Array
from bncore.watch import Watch


def summed_out(
    factors: Sequence[Factor], sizes: tuple[int, ...], kept: Collection[int]
) -> list[Factor]:
    """Factors over the kept variables alone. Each connected piece of the rest leaves one."""
    pieces: list[tuple[set[int], list[Factor]]] = []
    result = []
    for factor in factors:
        variables = set(factor.scope).difference(kept)
        members = [factor]
        if not variables:
            result.append(factor)
            continue
        for piece in [piece for piece in pieces if not variables.isdisjoint(piece[0])]:
            variables = variables | piece[0]
            members = piece[1] + members
        pieces = [piece for piece in pieces if variables.isdisjoint(piece[0])]
        pieces.append((variables, members))
    for variables, members in pieces:
        border = tuple(sorted({v for factor in members for v in factor.scope} - variables))
        cells = math.prod(sizes[variable] for variable in border)
        subject = "The table over the nodes that are linked through others"
        limits.check(cells, limits.QUERY_BYTES // 8, subject, "cells", "Ask about fewer nodes.")
        result.append(Factor(border, Contraction(members, sizes, border).total))
    return result


class _Region(NamedTuple):
    """Part of all the assignments: its best one, and a state in which its second best differs."""

    allowed: dict[int, Array]
    best: dict[int, int]
    second: tuple[float, int, int]


def ranked_states(
    factors: Sequence[Factor], sizes: tuple[int, ...], watch: Watch
) -> Iterator[tuple[dict[int, int], float]]:
    """Assignments with their log products, best first (Yanover and Weiss 2003).

    Max-marginals show a region's second best. Taking it splits the region in two, so each further
    assignment costs two propagations however many variables there are.
    """
    variables = sorted({variable for factor in factors for variable in factor.scope})

    def maximised(allowed: dict[int, Array]) -> Contraction:
        watch.check()
        restrictions = [Factor((variable,), allowed[variable]) for variable in variables]
        return Contraction([*factors, *restrictions], sizes, maximise=True)

    def region(allowed: dict[int, Array], best: dict[int, int], found: Contraction) -> _Region:
        watch.check()
        second = -math.inf, 0, 0
        for variable, rest in zip(variables, found.gradients()[len(factors) :], strict=True):
            heights = rest + allowed[variable]
            heights[best[variable]] = -math.inf
            if heights.max() > second[0]:
                second = float(heights.max()), variable, int(heights.argmax())
        return _Region(allowed, best, second)

    allowed = {variable: np.zeros(sizes[variable]) for variable in variables}
    regions: list[_Region] = []
    split = None
    while True:
        found = maximised(allowed)
        best = found.best()
        yield best, float(found.total)
        regions.append(region(allowed, best, found))
        del found
        if split:
            regions.append(region(split.allowed, split.best, maximised(split.allowed)))
        split = regions.pop(max(range(len(regions)), key=lambda n: regions[n].second[0]))
        height, variable, state = split.second
        if height == -math.inf:
            return
        is_state = np.arange(sizes[variable]) == state
        before = split.allowed[variable]
        allowed = split.allowed | {variable: np.where(is_state, before, -math.inf)}
        split.allowed[variable] = np.where(is_state, -math.inf, before)
