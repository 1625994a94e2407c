"""What a learned graph says, in a few sentences."""

from collections.abc import Iterator

import numpy as np

from bnapp.drawing import figures
from bnapp.state import targets
from bncore import Network, infer
from bncore.errors import counted
from bncore.inference import additive_terms, arc_strengths
from bncore.learning import Fitted
from bncore.model import Array

_FEWEST_ROWS = 10
_STRONGEST = 3


def _pair_counts(fitted: Fitted, neighbour: str, target: str) -> Array | None:
    """With the neighbour's states down and the target's across. None if they were not counted."""
    network = fitted.network
    child = target if neighbour in network.parents(target) else neighbour
    if not network.node(child).tabular or child not in fitted.counts:
        return None
    family = [*network.parents(child), child]
    axes = family.index(neighbour), family.index(target)
    counts = np.moveaxis(fitted.counts[child], axes, (0, 1))
    return counts.reshape(*counts.shape[:2], -1).sum(axis=-1)


def _contrast(fitted: Fitted, neighbour: str, target: str) -> tuple[float, str] | None:
    """How far the share of the target's telling state varies with a neighbour, also in words."""
    counts = _pair_counts(fitted, neighbour, target)
    if counts is None:
        return None
    totals = counts.sum(axis=1)
    common = np.flatnonzero(totals >= _FEWEST_ROWS)
    if len(common) < 2:
        return None
    states = fitted.network.states(target)
    overall = dict(zip(states, counts.sum(axis=0).tolist(), strict=True))
    state = targets.state(overall, overall)
    shares = counts[common, states.index(state)] / totals[common]
    ends = [shares.argmax(), shares.argmin()]
    most, least = (fitted.network.states(neighbour)[row] for row in common[ends])
    high, low = figures.percents(shares[ends].tolist())
    words = (
        f"{target} is {state} in {high} of the rows where {neighbour} is {most}, and in {low} "
        f"where it is {least}."
    )
    return float(np.ptp(shares)), words


def _about_effects(network: Network, target: str) -> Iterator[str]:
    beliefs = infer(network)
    terms = sorted(additive_terms(network, target), key=lambda term: -term.spread(beliefs))
    if alone := [term.parents[0] for term in terms if len(term.parents) == 1]:
        others = counted(len(network.nodes) - 1, "other column")
        yield f"{target} is predicted from {len(alone)} of {others}."
        yield f"The prediction moves most with {figures.listed(alone[:_STRONGEST])}."
    if pairs := [" with ".join(term.parents) for term in terms if len(term.parents) == 2]:
        yield f"Some columns act together: {'; '.join(pairs[:_STRONGEST])}."


def _about_target(fitted: Fitted, target: str) -> Iterator[str]:
    network = fitted.network
    if network.node(target).additive:
        yield from _about_effects(network, target)
        return
    neighbours = [*network.parents(target), *network.children(target)]
    if not neighbours:
        return
    # Over time, a family's counts also have axes for the previous step.
    found = {} if network.is_temporal else {n: _contrast(fitted, n, target) for n in neighbours}
    contrasts = {name: each for name, each in found.items() if each and each[0]}
    neighbours.sort(key=lambda name: -contrasts.get(name, (0, ""))[0])
    yield f"{target} is linked directly to {figures.listed(neighbours, 5)}."
    if contrasts:
        yield contrasts[neighbours[0]][1]


def _about_arcs(network: Network) -> Iterator[str]:
    strengths = arc_strengths(network)
    if len(strengths) > _STRONGEST:
        strongest = sorted(strengths, key=strengths.__getitem__, reverse=True)[:_STRONGEST]
        yield f"The strongest links are {figures.listed(map(' – '.join, strongest))}."
    if carried := dict.fromkeys(child for _, child in network.lagged_arcs):
        yield f"The previous step bears on {figures.listed(carried, 5)}."
    linked = {name for arc in (*network.arcs, *network.lagged_arcs) for name in arc}
    if not linked:
        yield "No link was found between any two columns."
    elif alone := [name for name in network.nodes if name not in linked]:
        yield f"No link was found for {figures.listed(alone, 5)}."
    if dashed := len(network.unconfirmed_arcs):
        yield f"The data do not settle the direction of {counted(dashed, 'dashed arc')}."


def sentences(fitted: Fitted, target: str) -> list[str]:
    return [*_about_target(fitted, target), *_about_arcs(fitted.network)]
