"""Copies of a model with no time and no continuous nodes. Its findings follow it there."""

import math
from collections.abc import Collection
from typing import Any

from bncore.errors import quoted
from bncore.inference.compiled import Compiled
from bncore.inference.findings import Evidence, encode_findings, likelihood_of
from bncore.model.distributions import Additive
from bncore.model.network import Network
from bncore.model.node import Node
from bncore.model.scenario import Observation, Scenario
from bncore.portability.program import page_plan, products_of
from bncore.temporal.slices import at_step, unroll
lazy from bncore.learning.continuous.recasting import discretise, in_bins

_BINS = (8, 6, 5, 4, 3)
_FEWEST_BINS = 2
_ESTIMABLE_CELLS = 5_000
"""A binned table is fitted to a sample, which needs some cases for each cell."""
_BINNED_PRODUCTS = 5_000_000

# Roughly the canvas's pixels. Whoever draws the boxes spreads them further if they need it.
_STATE_HEIGHT = 20
_ROW_GAP = 74
_LETTER_WIDTH = 8
_COLUMN_GAP = 130
_SHORTEST_NAME = 7


def scenario_of(net: Network, evidence: Evidence | None, do: Evidence | None) -> Scenario:
    """The findings, checked, and each as a state, a likelihood by state or a number."""
    encode_findings(net, {name: n for n, name in enumerate(net.nodes)}, evidence, do)

    def plain(findings: Evidence | None) -> dict[str, Any]:
        pairs = ((net.node(name), found) for name, found in (findings or {}).items())
        return {node.name: _observation(node, found) for node, found in pairs}

    return Scenario(plain(evidence), plain(do))


def _observation(node: Node, finding: object) -> Observation:
    if node.continuous:
        return node.value_of(finding)
    if isinstance(finding, str) or not isinstance(finding, Collection):
        return node.state_of(finding)
    return dict(zip(node.states, likelihood_of(node, finding).tolist(), strict=True))


def at_first_step(net: Network, findings: Evidence | None) -> dict[str, Any]:
    """Findings that name no step are for the first."""
    return {
        at_step(net.node(name), 0) if name in net else name: found
        for name, found in (findings or {}).items()
    }


def unrolled(net: Network, steps: int) -> Network:
    """With a column for each step and a row for each node. Its scenarios are for the first step."""
    copy = unroll(net, steps).describe(description=net.description)
    order = list(map(net.node, net.topological_order()))
    names = [name for node in order for name in (at_step(node, steps - 1), *node.states)]
    width = _LETTER_WIDTH * max(_SHORTEST_NAME, *map(len, names)) + _COLUMN_GAP
    # Every other row stands aside, so that an arc that skips a row passes behind no box.
    rows = {node.name: row for row, node in enumerate(order)}
    arcs = net.arcs + net.lagged_arcs
    stagger = width * 0.6 * any(abs(rows[child] - rows[parent]) > 1 for parent, child in arcs)
    positions = {}
    top = 0.0
    for row, node in enumerate(order):
        height = _STATE_HEIGHT * (len(node.states) or _BINS[0]) + _ROW_GAP
        for step in range(steps):
            column = (steps - 1) / 2 if node.static else step
            across = column * (width + stagger) + row % 2 * stagger
            positions[at_step(node, step)] = (across, top + height / 2)
        top += height
    for name, scenario in net.scenarios.items():
        evidence = at_first_step(net, scenario.evidence)
        copy = copy.add_scenario(name, evidence, at_first_step(net, scenario.do))
    target = net.target and at_step(net.node(net.target), steps - 1)
    return copy.move(positions).set_target(target)


def binned(net: Network, findings: Scenario) -> tuple[Network, Scenario, str]:
    """With bins in place of continuous nodes; the findings in those bins; and a note of it."""
    bins = next((count for count in _BINS if _affords(net, count)), _FEWEST_BINS)
    copy = discretise(net, bins=bins)
    names = net.continuous_nodes
    verb = "is" if len(names) == 1 else "are"
    note = (
        f"Approximate: {quoted(names, 4)} {verb} continuous in the model, and cut here into "
        f"up to {bins} bins of about equal probability, with tables fitted to a sample. A "
        "number that is entered counts as its whole bin."
    )
    return copy, in_bins(findings, copy), note


def _affords(net: Network, bins: int) -> bool:
    compiled = Compiled.of(net.without_decisions()).factored
    sizes = [family.size or bins for family in compiled.families]
    scopes = []
    for family, scope in zip(compiled.families, compiled.scopes, strict=True):
        if isinstance(family.distribution, Additive):
            continue
        is_fitted = family.inputs or not family.size
        if is_fitted and math.prod(sizes[variable] for variable in scope) > _ESTIMABLE_CELLS:
            return False
        scopes.append(scope)
    plan = page_plan(scopes, sizes)
    return plan is not None and products_of(plan) <= _BINNED_PRODUCTS
