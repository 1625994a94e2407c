"""The operations of the Time page."""

import itertools
from collections.abc import Iterable
from dataclasses import replace

from bnapp.state import table_edits
from bnapp.state.document import MOST_STEPS, without
from bnapp.state.workspace import Notice, Workspace
from bncore import BncoreError
from bncore.errors import counted
from bncore.model import Calendar, Scenario


def set_timeline(work: Workspace, steps: Iterable[Scenario]) -> None:
    work.commit(replace(work.document, timeline=tuple(steps)))


def start_afresh(work: Workspace, steps: Iterable[Scenario], calendar: Calendar | None) -> None:
    work.commit(replace(work.document, timeline=tuple(steps), calendar=calendar))
    work.first_step_shown = 0


def set_length(work: Workspace, count: int) -> None:
    timeline = work.document.timeline
    with work.acting():
        set_timeline(work, (timeline + (Scenario(),) * count)[:count])
        if lost := sum(len(step.evidence) for step in timeline[count:]):
            text = (
                f"That took away {counted(lost, 'finding')} after step {count:,}. Undo goes back."
            )
            work.notice = Notice(text, "warning")


def copy_findings(work: Workspace) -> None:
    """From the canvas to the first step."""
    document = work.document
    first, *later = document.timeline
    seen = {node: document.evidence[node] for node in document.observed}
    set_timeline(work, [Scenario(first.evidence | seen), *later])


def _set(work: Workspace, findings: Iterable[tuple[str, int, str | float | None]]) -> None:
    """For a node and a step, a finding or None."""
    steps = list(work.document.timeline)
    for node, step, finding in findings:
        if not 0 <= step < MOST_STEPS:
            raise BncoreError(f"The timeline has at most {MOST_STEPS:,} steps.")
        # A finding in the forecast makes the timeline that long.
        steps += [Scenario()] * (step + 1 - len(steps))
        others = without(steps[step].evidence, node)
        steps[step] = Scenario(others if finding is None else others | {node: finding})
    set_timeline(work, steps)


def observe_at(work: Workspace, node: str, step: int, state: str) -> None:
    """Observe a state at one step, or retract it if it is observed already."""
    work.network.node(node).state_index(state)
    again = any(
        each.evidence.get(node) == state for each in work.document.timeline[step : step + 1]
    )
    _set(work, [(node, step, None if again else state)])


def _value(work: Workspace, node: str, text: str) -> float | None:
    return work.network.node(node).value_of(text) if text.strip() else None


def set_value_at(work: Workspace, node: str, step: int, text: str) -> None:
    _set(work, [(node, step, _value(work, node, text))])


def paste_at(work: Workspace, node: str, step: int, text: str) -> None:
    """A row of the block for each continuous node from this one on. One column is a series."""
    block = table_edits.block_of(text)
    if all(len(line) == 1 for line in block):
        block = [[cell for (cell,) in block]]
    nodes = list(itertools.dropwhile(node.__ne__, work.network.continuous_nodes))
    if len(block) > len(nodes):
        raise BncoreError(
            f"The pasted block has {counted(len(block), 'row')}; from here there is room for "
            f"{len(nodes)}. Copy a row for each node, or one column."
        )
    findings = [
        (name, step + offset, _value(work, name, cell))
        for name, line in zip(nodes, block, strict=False)
        for offset, cell in enumerate(line)
    ]
    _set(work, findings)


def view_steps(work: Workspace, first: int) -> None:
    work.first_step_shown = first


OPERATIONS = (
    observe_at,
    set_value_at,
    paste_at,
    view_steps,
)
