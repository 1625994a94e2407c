"""The current question as a Python program. Users' text enters it only through `repr`."""

from bnapp.features.sharing.over_time import OverTime
from bnapp.state.workspace import Workspace


def _query(work: Workspace) -> list[str]:
    if work.outcome.solution:
        return ["best = bncore.decide(net, evidence, do)", "print(best)", "beliefs = best.beliefs"]
    lines = []
    if not work.outcome.beliefs.exact:
        lines.append("# Exact inference is out of reach here, so these beliefs are estimates.")
    if work.network.is_diagram:
        lines.append("# There is no best policy yet, so decisions are taken at random.")
        return [*lines, "beliefs = bncore.infer(net.without_decisions(), evidence, do)"]
    return [*lines, "beliefs = bncore.infer(net, evidence, do)"]


def script(work: Workspace, steps: OverTime, file: str) -> str:
    """`file` holds the network, and lies beside the script."""
    document = work.document
    lines = [
        "from pathlib import Path",
        "",
        "import bncore",
        "",
        f"net = bncore.read_network(Path(__file__).with_name({file!r}))",
        f"evidence = {document.evidence!r}",
        f"do = {document.do!r}",
        "",
        *_query(work),
        "print(beliefs.to_frame().to_string(index=False))",
    ]
    if steps.beliefs:
        method = "particle_filter" if steps.by_particles else "smooth"
        lines += [
            "",
            f"# {steps.meaning}, as on the Time page.",
            f"timeline = {[step.evidence for step in document.timeline]!r}",
            f"over_time = bncore.{method}(net, timeline)",
            "print(over_time.to_frame().to_string())",
        ]
    return "\n".join(lines) + "\n"
