"""Variable elimination, factor by factor."""

from collections.abc import Sequence

from bnapp.drawing import figures, graphs
from bnapp.drawing.films.film import Film, Frame, Look, Panel, cut_short, table_panel
from bnapp.state.document import Document
from bncore.errors import counted
from bncore.inference import eliminate_variables

_MOST_INPUTS_SHOWN = 4


def film(document: Document, target: str, order: Sequence[str]) -> Film:
    network = document.network
    run = eliminate_variables(network, target, document.evidence, document.do, order)
    names = [f"f{n}({', '.join(table.nodes)})" for n, table in enumerate(run.factors, 1)]

    def cost(title: str, spent: int) -> Panel:
        most = max(run.joint_multiplications, run.multiplications, 1)
        counts = {title: spent, "Summing the full joint": run.joint_multiplications}
        rows = [(way, (figures.count(number), number / most)) for way, number in counts.items()]
        return Panel("Multiplications", [], rows)

    def table_of(node: str) -> str:
        parents = [] if node in document.do else network.parents(node)
        return f"P({node} | {', '.join(parents)})" if parents else f"P({node})"

    looks: dict[str, Look] = {target: {"tone": "partner", "tag": "target"}}
    sources = ([name, table_of(node)] for name, node in zip(names, network.nodes, strict=False))
    plan = f" They go in the order {figures.listed(run.order, 12)}." if run.order else ""
    frames = [
        Frame(
            "Each node's table is a factor, cut down to the states that are known. Every other "
            f"node but {target} must be summed out.{plan}{figures.scale_note(document)}",
            nodes=looks,
            panels=[
                cost("In this order", run.multiplications),
                cut_short("Factors", ["", "From"], sources, len(network.nodes)),
            ],
        )
    ]
    spent = 0
    for made, (node, inputs, multiplications) in enumerate(run.steps, len(network.nodes)):
        spent += multiplications
        taken = figures.listed((names[n] for n in inputs), 5)
        action = f"{'Multiply' if len(inputs) > 1 else 'Take'} {taken}"
        panels = [
            table_panel(names[n], run.factors[n]) for n in [made, *inputs[:_MOST_INPUTS_SHOWN]]
        ]
        if node is None:
            caption = f"{action}, and scale the result to sum to 1. That is the exact belief."
            panels = [
                table_panel(f"P({target} | findings)", run.belief),
                cost("In all", spent),
                *panels,
            ]
            frames.append(Frame(caption, nodes=looks, panels=panels))
            break
        cells = counted(run.factors[made].logs.size, "cell")
        others = {name: {"tone": "reached"} for name in run.factors[made].nodes}
        frames.append(
            Frame(
                f"{action}, and sum out {node}. That leaves {names[made]}, with {cells}.",
                nodes=looks | others | {node: {"tone": "focus", "selected": True}},
                panels=[cost("So far", spent), *panels],
            )
        )
        looks = looks | {node: {"faded": True}}
    return Film(
        [graphs.names_of(network)],
        frames,
        document.shown_findings(),
        legend=[
            ("focus", "being summed out"),
            ("reached", "in the new factor"),
            ("observed", "known"),
        ],
        hint="Click a node to make it the target",
        click="target",
    )
