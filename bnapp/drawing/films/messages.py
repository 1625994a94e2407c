"""Pearl's messages, on their way along the arcs."""

import contextlib

from bnapp.drawing import figures
from bnapp.drawing.films.film import (
    Film,
    Frame,
    Panel,
    bars_of,
    cut_short,
    error_panel,
    on_network,
    token,
)
from bnapp.state.document import Document
from bncore import Beliefs, Engine, LimitError, Network
from bncore.errors import counted
from bncore.inference import Message, Period, Propagation, propagate
from bncore.watch import Arc

_TONES = {"π": "down", "λ": "up"}
_PHASES = {"collect": "collecting towards the root", "distribute": "distributing from the root"}
_MOST_STATES_LISTED = 8
_MEANINGS = {
    "π": "π is a parent's belief, from everything but the child that it is sent to.",
    "λ": "λ says how well each of a parent's states fits the findings on the child's side.",
}


def _arc(message: Message) -> Arc:
    ends = message.sender, message.receiver
    return ends if message.kind == "π" else ends[::-1]


def _panel(network: Network, messages: list[Message]) -> Panel:
    def values(message: Message) -> str:
        pairs = zip(network.states(_arc(message)[0]), message.values, strict=True)
        listed = [f"{state}\u00a0{value:.3g}" for state, value in pairs]
        if len(listed) > _MOST_STATES_LISTED:
            listed[_MOST_STATES_LISTED:] = ["…"]
        return ", ".join(listed)

    rows = ([m.kind, f"{m.sender} to {m.receiver}", values(m)] for m in messages)
    return cut_short("Messages", ["", "", "About the parent"], rows, len(messages))


def _frame(network: Network, period: Period, title: str) -> Frame:
    messages = period.messages
    meanings = [_MEANINGS[kind] for kind in _MEANINGS if any(m.kind == kind for m in messages)]
    return Frame(
        f"{title}: {counted(len(messages), 'message')}. {' '.join(meanings)}",
        "" if period.phase == "parallel" else period.phase.title(),
        bars=period.beliefs,
        nodes={name: {"selected": True} for name in period.beliefs},
        arcs={_arc(m): {"tone": _TONES[m.kind]} for m in messages},
        tokens=[token(_arc(m), m.kind == "π", _TONES[m.kind], m.kind, m.values) for m in messages],
        panels=[_panel(network, messages)],
    )


def _titles(run: Propagation) -> list[str]:
    titles = []
    sweep = 1
    before = "collect"
    for number, period in enumerate(run.periods, 1):
        if before == "distribute" and period.phase == "collect":
            sweep += 1
        before = period.phase
        if period.phase == "parallel":
            titles.append(f"Time period {number}")
        elif run.loop:
            titles.append(f"Sweep {sweep}, {_PHASES[period.phase]}")
        else:
            titles.append(_PHASES[period.phase].capitalize())
    return titles


def _opening(document: Document, run: Propagation) -> Frame:
    around = dict.fromkeys(name for arc in run.loop for name in arc)
    shape = (
        f"This graph is not a polytree: there is a loop through {figures.listed(around)}. A "
        "message can come round it and be counted twice, so this is loopy propagation, which is "
        "approximate."
        if run.loop
        else "This graph is a polytree: one path at most joins any two nodes. Propagation is exact."
    )
    start = (
        "The findings have just arrived, and no other node has heard of them."
        if document.evidence
        else "No node has heard from its parents yet."
    )
    if document.do and document.evidence:
        start += " A do() is no finding: it has already changed the network."
    loop = {arc: {"tone": "error"} for arc in run.loop}
    return Frame(f"{shape}\n\n{start} Press Play.", bars=run.start, arcs=loop)


def _ending(run: Propagation, exact: Beliefs | None) -> Frame:
    sent = counted(sum(len(period.messages) for period in run.periods), "message")
    if run.beliefs.approximation is None:
        return Frame(f"Equilibrium after {sent}. These beliefs are exact.", "Result")
    caption = (
        f"Equilibrium after {sent}."
        if run.beliefs.approximation.converged
        else f"It did not converge: after {sent}, beliefs were still changing."
    )
    if exact is None:
        return Frame(f"{caption} The exact answer is over the memory limit.", "Result")
    error = run.beliefs.distance(exact)
    caption += (
        f" The largest error is {figures.points(error)}."
        if error > 1e-9
        else " With these findings the loops do no harm: it agrees with the exact answer."
    )
    return Frame(caption, "Result", panels=[error_panel(run.beliefs, exact, "Loopy")])


def film(document: Document, schedule: str) -> Film:
    network = document.network
    exact = None
    with contextlib.suppress(LimitError):
        exact = Engine(network).query(document.evidence, document.do)
    run = propagate(network, document.evidence, document.do, schedule)
    periods = (_frame(network, *each) for each in zip(run.periods, _titles(run), strict=True))
    marks = bars_of(exact) if run.loop and exact else {}
    legend = [("down", "π, to a child"), ("up", "λ, to a parent")]
    if marks:
        legend.append(("mark", "exact answer"))
    return on_network(
        document,
        [_opening(document, run), *periods, _ending(run, exact)],
        stretch=1.1,
        marks=marks,
        approximate=bool(run.loop),
        legend=legend,
        restarts=True,
    )
