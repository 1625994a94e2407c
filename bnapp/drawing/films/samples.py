"""A sampler's first few samples, drawn node by node."""

from collections.abc import Iterator

from bnapp.drawing import figures
from bnapp.drawing.films.film import Film, Frame, Look, Panel, on_network, token
from bnapp.state.document import Document
from bncore.data import percent
from bncore.inference import Draw, Sample, first_samples

_COUNT = 5
_IDEAS = {
    "forward": "Each node is drawn from the row of its table that its parents' states pick out. "
    "A belief is the share of the samples in which a state comes up.",
    "rejection": "Each node is drawn from the row of its table that its parents' states pick out. "
    "A sample that disagrees with a finding is thrown away.",
    "likelihood-weighting": "Each node is drawn from the row of its table that its parents' states "
    "pick out. An observed node is not drawn: the sample is weighted by its chance instead.",
    "gibbs": "Start from any state that fits the findings, and redraw each node in turn given all "
    "the others. Nodes that bind each other too tightly to move alone are redrawn together.",
}


def _settings(states: dict[str, str]) -> str:
    return figures.listed(f"{node} = {state}" for node, state in states.items())


def _caption(document: Document, method: str, draw: Draw, case: dict[str, str]) -> str:
    if draw.chances is None:
        together = " together" if len(draw.states) > 1 else ""
        return (
            f"Redraw {figures.listed(draw.states)}{together}, given the rest: "
            f"{_settings(draw.states)}."
        )
    ((node, state),) = draw.states.items()
    if node in document.do:
        return f"{node} is forced to {state}, whatever its parents are."
    parents = {parent: case[parent] for parent in document.network.parents(node)}
    given = f" given {_settings(parents)}" if parents else ""
    chance = percent(draw.chances[document.network.states(node).index(state)])
    if isinstance(document.evidence.get(node), str) and method != "rejection":
        return (
            f"{node} is observed as {state}, which has a chance of {chance}{given}. The weight is "
            f"multiplied by {draw.factor:.4g}."
        )
    drawn = f"Draw {node}{given}: {state}, which had a chance of {chance}."
    if draw.factor == 0:
        return f"{drawn} The finding rejects this sample."
    if draw.factor != 1:
        return f"{drawn} Its finding multiplies the weight by {draw.factor:.4g}."
    return drawn


def _frames(document: Document, method: str, samples: list[Sample]) -> Iterator[Frame]:
    network = document.network
    yield Frame(
        f"{_IDEAS[method]}{figures.scale_note(document)}\n\nPress Play to see the first "
        f"{len(samples)} samples."
    )
    rows: list[list[str]] = []
    fixed = {*document.do, *(document.observed if method != "rejection" else ())}

    def panels(weight: str = "") -> list[Panel]:
        listed = list(rows)
        if weight:
            listed.append([str(len(rows) + 1), "…", weight])
        return [Panel("Samples", ["", "Drawn", "Weight"], listed)]

    def looks(case: dict[str, str]) -> dict[str, Look]:
        return {n: {"picked": network.states(n).index(state)} for n, state in case.items()}

    for number, sample in enumerate(samples, 1):
        case = dict(sample.start)
        weight = 1.0
        chapter = f"Sample {number}"
        blank = dict.fromkeys(network.nodes)
        for draw in sample.draws:
            case = case | draw.states
            weight = weight * draw.factor
            node = next(iter(draw.states))
            drawn = draw.chances is not None and node not in document.do
            arcs = [(parent, node) for parent in network.parents(node) if drawn]
            now = {"selected": True, "alarmed": draw.factor == 0}
            yield Frame(
                _caption(document, method, draw, case),
                chapter,
                bars=blank | {node: draw.chances},
                nodes={
                    n: look | now if n in draw.states else look for n, look in looks(case).items()
                },
                arcs={arc: {"tone": "down"} for arc in arcs},
                tokens=[token(arc, True, "down", case[arc[0]][:16]) for arc in arcs],
                panels=panels(f"{weight:.4g}".replace("e-0", "e-")),
            )
            blank = {}
        total = figures.from_log(sample.log_weight)
        rows.append(
            [str(number), _settings({n: s for n, s in case.items() if n not in fixed}), total]
        )
        caption = "is thrown away" if total == "0" else f"counts with a weight of {total}"
        yield Frame(f"{chapter} {caption}.", chapter, nodes=looks(case), panels=panels())


def film(document: Document, method: str, seed: int) -> Film:
    samples = first_samples(document.network, document.evidence, document.do, method, _COUNT, seed)
    frames = list(_frames(document, method, samples))
    hint = "Bars show the row that a node was drawn from; the ring marks its state"
    if method == "gibbs":
        hint = "The ring marks each node's present state"
    return on_network(document, frames, hint=hint)
