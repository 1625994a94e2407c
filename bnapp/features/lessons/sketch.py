"""A step as its teacher is writing it. What is left blank is worded from the findings."""

from typing import Any, Literal

from pydantic import BaseModel

from bnapp.features.lessons import markup, probabilities
from bnapp.features.lessons.files import Setup, Step
from bncore import BncoreError, Network
from bncore.data import number_text

type Finding = tuple[Literal["evidence", "do"], str] | None
_TEXTS = ("title", "text", "question", "action", "why")


def finding(setup: Setup, node: str) -> Finding:
    if node in setup.do:
        return "do", setup.do[node]
    return ("evidence", setup.evidence[node]) if node in setup.evidence else None


def _findings_with(setup: Setup, node: str, found: Finding) -> dict[str, Any]:
    findings = {"evidence": dict(setup.evidence), "do": dict(setup.do)}
    for states in findings.values():
        states.pop(node, None)
    if found:
        findings[found[0]][node] = found[1]
    return findings


def askable(network: Network) -> list[str]:
    """The nodes whose states have a probability."""
    nodes = map(network.node, network.nodes)
    return [node.name for node in nodes if node.role == "chance" and node.states]


class Sketch(BaseModel, frozen=True):
    start: Setup
    then: dict[str, Any] = {}
    kind: Literal["watch", "options", "number"] = "watch"
    title: str = ""
    text: str = ""
    question: str = ""
    action: str = ""
    why: str = ""
    about: str = ""
    """The probability that is watched, or asked for."""
    options: list[str] = ["", ""]
    right: int | None = None
    number: str = ""
    tolerance: str = ""
    rest: dict[str, Any] = {}
    """What came with a file and is not edited here, such as sliders."""

    @property
    def after(self) -> Setup:
        return Setup.model_validate(self.start.model_dump() | self.then)

    def clicked(self, node: str, found: Finding, is_after: bool) -> Sketch:
        """A finding at the start stays after the action, unless the action changes that node."""
        then = self.then
        if is_after or finding(self.start, node) == finding(self.after, node):
            then = then | _findings_with(self.after, node, found)
        findings = {} if is_after else _findings_with(self.start, node, found)
        start = self.start.model_copy(update=findings)
        return self.model_copy(update={"start": start, "then": then})

    def on(self, name: str, network: Network) -> Sketch:
        """On another network, with those findings that have a place in it."""

        def fitting(setup: Setup) -> dict[str, Any]:
            return {
                key: {n: s for n, s in states.items() if s in (network.states_if_any(n) or ())}
                for key, states in (("evidence", setup.evidence), ("do", setup.do))
            }

        start = self.start.model_copy(update=fitting(self.start) | {"network": name})
        then = {key: value for key, value in self.then.items() if key != "network"}
        about = self.about if any(f"({node} =" in self.about for node in network.nodes) else ""
        changes = {"start": start, "then": then | fitting(self.after), "about": about}
        return self.model_copy(update=changes)

    def following(self) -> Sketch:
        """A new step that begins where this one ends."""
        after = self.after
        start = Setup(network=after.network, evidence=after.evidence, do=after.do)
        return Sketch(start=start, about=self.about)

    def subject(self, network: Network) -> str:
        """`about`, or else a node that is still unknown after the action."""
        nodes = askable(network)
        if self.about or not nodes:
            return self.about
        after = self.after
        node = min(nodes, key=lambda n: (finding(after, n) is not None, n != network.target))
        return f"P({node} = {network.states(node)[0]})"

    @property
    def changes(self) -> list[str]:
        """What the action does to the findings, in words."""
        after = self.after
        changes = []
        for node in self.start.evidence | self.start.do | after.evidence | after.do:
            found = finding(after, node)
            if found is None:
                changes.append(f"forget {node}")
            elif found != finding(self.start, node):
                changes.append(f"{'force' if found[0] == 'do' else 'observe'} {node} = {found[1]}")
        return changes

    def usual(self, network: Network) -> dict[str, str]:
        """The wording for each text that is left blank."""
        changes = " and ".join(self.changes)
        action = changes[:1].upper() + changes[1:]
        words = dict.fromkeys(_TEXTS, "")
        words |= {"title": action or "A question", "action": action or "Show the answer"}
        about = self.subject(network)
        if self.kind == "options" or not about or (self.kind == "number" and self.number):
            return words
        now = f"We {markup.escaped(changes)}. " if changes else ""
        name = markup.escaped(about)
        if self.kind == "watch":
            words["question"] = f"{now}What happens to {name}?"
        else:
            words["question"] = f"{now}What is {name}?"
        if changes:
            words["why"] = f"It goes from {{was {about}}} to {{{about}}}."
        return words

    def _answer(self, network: Network) -> dict[str, Any]:
        if self.kind == "watch":
            return {"watch": self.subject(network)}
        if self.kind == "number":
            number = self.number.strip() or self.subject(network)
            return {"number": number, "tolerance": self.tolerance.strip() or None}
        options = [option for option in self.options if option]
        if len(options) < 2:
            raise BncoreError("Write at least two choices.")
        # A file may compute which one is right.
        answer = self.rest.get("answer") if self.right is None else self.options[self.right]
        if not answer:
            raise BncoreError("Tick the right choice.")
        return {"options": options, "answer": answer}

    def step(self, network: Network) -> Step:
        texts = {key: getattr(self, key) or usual for key, usual in self.usual(network).items()}
        rest = {key: value for key, value in self.rest.items() if key != "answer"}
        setups = self.start.model_dump() | {"then": self.then}
        return Step.model_validate(setups | rest | texts | self._answer(network))

    def node_and_state(self, network: Network) -> tuple[str, str] | None:
        """Of the subject, unless that is a joint or a conditional probability."""
        try:
            event, given = probabilities.parse(self.subject(network), network)
        except BncoreError:
            return None
        return event.popitem() if len(event) == 1 and given is None else None


def _typed(number: float | str | None) -> str:
    return number_text(number) if isinstance(number, float) else number or ""


def sketch_of(step: Step, network: Network) -> Sketch:
    start = Setup.model_validate(step.model_dump(include=set(Setup.model_fields)))
    then = step.then.model_dump(exclude_unset=True, mode="json")
    rest = step.model_dump(include={"sliders", "live", "endless"}, exclude_defaults=True)
    asked: dict[str, Any]
    if step.watch:
        asked = {"about": step.watch}
    elif step.number is not None:
        number = _typed(step.number)
        key = "about" if number.startswith("P(") else "number"
        asked = {"kind": "number", key: number, "tolerance": _typed(step.tolerance)}
    else:
        asked = {"kind": "options", "options": [option or " " for option in step.options]}
        if step.answer in step.options:
            asked["right"] = step.options.index(step.answer)
        else:
            rest["answer"] = step.answer
    sketch = Sketch(start=start, then=then, rest=rest, **asked)
    # Usual wording goes on following the findings. A text that the file leaves empty stays so.
    usual = sketch.usual(network)
    own = {key: getattr(step, key) or " " for key in _TEXTS if getattr(step, key) != usual[key]}
    return sketch.model_copy(update=own)
