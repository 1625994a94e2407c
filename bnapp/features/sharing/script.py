"""The current question as a Python program. Users' text enters it only through `repr`."""

from typing import Any

from bnapp.features.sharing.over_time import OverTime
from bnapp.state.workspace import Workspace
from bnapp.widgets import validation
from bncore.learning import Origin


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


def _changed(options: Any) -> list[str]:
    """The fields of a dataclass that differ from their defaults, as keyword arguments."""
    usual = vars(type(options)())
    return [
        f"{name}={value!r}"
        for name, value in vars(options).items()
        if value != usual[name] and (value or usual[name] not in ((), {}))
    ]


def _learning(work: Workspace) -> list[str]:
    """The call that learned the network, if that was from the current table."""
    dataset = work.dataset
    origin = work.network.origin
    if not (dataset and isinstance(origin, Origin) and validation.was_learned_from(work, dataset)):
        return []
    settings = dataset.settings
    roles = {"weights": settings.weights, "time": settings.time}
    roles["sequence"] = settings.time and settings.sequence
    columns = ", ".join(
        f"{name!r}: bncore.Column({', '.join(_changed(choice))})"
        for name, choice in settings.choices(dataset.table).items()
        if name not in (roles["time"], roles["sequence"])
    )
    # With a target, the default method would be another.
    arguments = list(
        dict.fromkeys([f"method={origin.options.method!r}", *_changed(origin.options)])
    )
    arguments += [f"{role}={name!r}" for role, name in roles.items() if name]
    if columns:
        arguments.append(f"columns={{{columns}}}")
    return [
        "# Name the table after this script to learn the network again, without later edits.",
        "if len(sys.argv) > 1:",
        f"    table = bncore.read_table({', '.join(['sys.argv[1]', *_changed(settings.reading)])})",
        f"    net = bncore.learn(table, {', '.join(arguments)}).network",
    ]


def script(work: Workspace, steps: OverTime, file: str) -> str:
    """`file` holds the network, and lies beside the script."""
    document = work.document
    learning = _learning(work)
    lines = [
        *(["import sys"] if learning else []),
        "from pathlib import Path",
        "",
        "import bncore",
        "",
        f"net = bncore.read_network(Path(__file__).with_name({file!r}))",
        *learning,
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
