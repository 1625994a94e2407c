"""The current question as a Python program. Users' text enters it only through `repr`."""

from bnapp.state.document import Document
from bncore import Beliefs


def script(document: Document, beliefs: Beliefs, file: str) -> str:
    """`file` holds the network, and lies beside the script."""
    network = document.network
    lines = [
        "from pathlib import Path",
        "",
        "import bncore",
        "",
        f"net = bncore.read_network(Path(__file__).with_name({file!r}))",
        f"evidence = {document.evidence!r}",
        f"do = {document.do!r}",
        "",
    ]
    if network.is_diagram:
        lines += [
            "best = bncore.decide(net, evidence, do)",
            "print(best)",
            "beliefs = best.beliefs",
        ]
    elif how := beliefs.approximation:
        lines += [
            "# Exact inference is out of reach here, so these beliefs are estimates.",
            f"beliefs = bncore.approximate(net, evidence, {how.method!r}, {how.samples}, 0, do=do)",
        ]
    else:
        lines.append("beliefs = bncore.Engine(net).query(evidence, do)")
    lines.append("print(beliefs.to_frame().to_string(index=False))")
    if network.is_temporal:
        lines += [
            "",
            f"timeline = {[step.evidence for step in document.timeline]!r}",
            "print(bncore.smooth(net, timeline).to_frame().to_string())",
        ]
    return "\n".join(lines) + "\n"
