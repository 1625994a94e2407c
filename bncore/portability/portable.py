"""From any network to one that a web page can update by itself."""

from dataclasses import replace
from typing import NamedTuple

from bncore.arguments import as_whole
from bncore.calls import checked
from bncore.decisions.diagram import Diagram
from bncore.errors import BncoreError, LimitError, counted
from bncore.inference.findings import Evidence
from bncore.model.network import Network
from bncore.model.scenario import Observation
from bncore.portability.additive import with_chains
from bncore.portability.copies import at_first_step, binned, scenario_of, unrolled
from bncore.portability.parts import part_for
from bncore.portability.program import Planned, Program
from bncore.temporal.slices import at_step

_DEFAULT_STEPS = 5


class Portable(NamedTuple):
    """What `portable` made."""

    network: Network
    """What to draw: unrolled, binned or cut down as needed."""
    evidence: dict[str, Observation]
    """Each a state, or a likelihood by state."""
    do: dict[str, str | float]
    program: Program
    """Plain JSON. Its nodes are in the order of `network.nodes`."""
    notes: list[str]
    """What was approximated or left out."""

    def __repr__(self) -> str:
        return "\n".join([f"<Portable: {counted(len(self.network.nodes), 'node')}>", *self.notes])


@checked
def portable(
    net: Network,
    evidence: Evidence | None = None,
    do: Evidence | None = None,
    *,
    steps: int | None = None,
    target: str | None = None,
) -> Portable:
    """A network's tables and a plan for them, which a live page runs without Python.

    A network over time is unrolled to `steps`, by default 5. Its findings name a step, as in
    "Rain [2]", or else are for the first. Continuous nodes are cut into bins. With a `target`, only
    the part that bears on it is kept: its ancestors, those of the findings, and as many of the
    nodes near it as stay quick. A model that is too large raises LimitError.

    >>> net = bncore.read_network("assets/examples/umbrella-world.bn.json")
    >>> bncore.portable(net, {"Umbrella [2]": "yes"}, steps=2).network.nodes
    ['Rain [1]', 'Umbrella [1]', 'Rain [2]', 'Umbrella [2]']
    """
    notes = []
    is_temporal = net.is_temporal
    if is_temporal and not net.is_diagram:
        steps = _DEFAULT_STEPS if steps is None else as_whole(steps, "steps", least=1)
        evidence = at_first_step(net, evidence)
        do = at_first_step(net, do)
        if target is not None and target in net:
            target = at_step(net.node(target), steps - 1)
        net = unrolled(net, steps)
        notes.append(f"The model runs over time, and is unrolled here to {counted(steps, 'step')}.")
    elif steps is not None and not is_temporal:
        raise BncoreError("This network does not run over time, so leave out the steps.")
    findings = scenario_of(net, evidence, do)
    target = None if target is None else net.node(target).name
    source = net
    if net.continuous_nodes:
        net, findings, note = binned(net, findings)
        notes.append(note)
    net, chain_notes = with_chains(net, source)
    notes += chain_notes
    if net.is_diagram:
        Diagram(net, findings.evidence, findings.do)  # It refuses what `decide` would.
    if target is not None:
        whole = net
        part = part_for(whole, target, [*findings.evidence, *findings.do])
        net = _without_lost_scenarios(part, whole).set_target(target)
        if len(net.nodes) < len(whole.nodes):
            notes.append(
                f"These are {len(net.nodes):,} of the model’s {len(whole.nodes):,} nodes: the part "
                f'that bears most on "{target}". Leaving out the others changes no belief here.'
            )
    try:
        program = Planned.of(net).program()
    except LimitError as error:
        raise LimitError(_refusal(error, target, is_temporal)) from None
    net = net.with_nodes(replace(net.node(name), experience=None) for name in net.nodes)
    return Portable(net.with_origin(None), findings.evidence, findings.do, program, notes)


def _without_lost_scenarios(part: Network, whole: Network) -> Network:
    """A scenario that has lost some of its findings would no longer be what its name says."""
    kept = part.scenarios
    for name, scenario in whole.scenarios.items():
        if kept[name] != scenario:
            part = part.remove_scenario(name)
    return part


def _refusal(cause: LimitError, target: str | None, is_temporal: bool) -> str:
    if target is None:
        subject = "This model"
        advice = "Name a target, to export the part that bears on it."
    else:
        subject = f'Even the part that bears on "{target}"'
        advice = "Choose a target with fewer ancestors, or retract some findings."
    if is_temporal:
        advice += " Or unroll fewer steps."
    return f"{subject} is too large for a live page. {cause} {advice}"
