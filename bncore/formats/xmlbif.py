"""XMLBIF 0.3, with decisions and utilities; and the earlier form that JavaBayes wrote."""

import re
from xml.etree.ElementTree import Element

import numpy as np

from bncore.errors import BncoreError, quoted
from bncore.formats.assembly import Opened, Sketch, position_in
from bncore.formats.exporting import Export, Written, listed
from bncore.formats.markup import UNWRITABLE, add, numbers_of, read_xml, text_of, write_xml
from bncore.model.network import Network
from bncore.model.node import Role
lazy from bncore.formats import xdsl

_ROLES: dict[str, Role] = {
    "nature": "chance",
    "discrete": "chance",
    "decision": "decision",
    "utility": "utility",
}
_TITLE = "title = "
_WEKA_INTERVAL = re.compile(r"'\\'(.*)\\''")


def _label(element: Element) -> str:
    text = (element.text or "").strip()
    return match[1] if (match := _WEKA_INTERVAL.fullmatch(text)) else text


def _remarks(element: Element) -> list[str]:
    texts = (
        _label(each).removeprefix("description =").strip() for each in element.findall("property")
    )
    return [text for text in texts if text and not text.startswith("fast =")]


def parse(source: str | bytes) -> Opened:
    root = read_xml(source)
    if root.tag == "smile":
        return xdsl.parse(source)
    if (
        (network := root.find("network")) is None
        or network.find("variables") is not None
        or root.tag != "bif"
    ):
        maker = text_of(root, "header/creator")
        source = f", from {maker}" if maker else ""
        raise BncoreError(
            f"This is another XML format{source}, and not XMLBIF. Export it as .net, .xdsl or "
            "XMLBIF 0.3."
        )
    sketch = Sketch(text_of(network, "name"), "\n".join(_remarks(network)))
    for variable in network.findall("variable"):
        name = text_of(variable, "name")
        kind = (variable.get("type") or text_of(variable, "type") or "nature").lower()
        if kind not in _ROLES:
            raise BncoreError(f'"{name}" has the type "{kind}". XMLBIF has {quoted(_ROLES)}.')
        states = (
            []
            if kind == "utility"
            else [_label(each) for each in variable if each.tag in ("outcome", "value")]
        )
        remarks = _remarks(variable)
        position = next(filter(None, map(position_in, remarks)), None)
        title = next((each for each in remarks if each.startswith(_TITLE)), "")
        others = (each for each in remarks if each not in (name, title) and not position_in(each))
        sketch.declare(
            name,
            states,
            _ROLES[kind],
            title=title.removeprefix(_TITLE),
            description="\n".join(others),
            position=position,
        )
    for entry in (each for each in network if each.tag in ("definition", "probability")):
        name = text_of(entry, "for")
        parents = list(map(_label, entry.findall("given")))
        numbers = numbers_of(entry, "table", name)
        size = len(sketch.states(name))
        if entry.tag == "probability" and size and not len(numbers) % size:
            numbers = np.reshape(numbers, (size, -1)).T  # As in BIF, its own state changes slowest.
        sketch.define(name, parents, numbers)
    return sketch.opened()


def _text(name: str) -> str:
    return " ".join(UNWRITABLE.sub("", name).replace("\\'", "'").split()) or "x"


def dump(net: Network) -> Written:
    export = Export(net, "XMLBIF", ("discrete", "decision", "utility"), _text, _text)
    root = Element("BIF", VERSION="0.3")
    network = add(root, "NETWORK")
    add(network, "NAME", net.name or "network")
    if net.description:
        add(network, "PROPERTY", f"description = {net.description}")
    for node in export.nodes:
        variable = add(network, "VARIABLE", TYPE="nature" if node.role == "chance" else node.role)
        add(variable, "NAME", export.names[node.name])
        for state in export.states[node.name] or ["0"]:
            add(variable, "OUTCOME", state)
        for kind, remark in ("description", node.description), ("title", node.title):
            if remark:
                add(variable, "PROPERTY", f"{kind} = {remark}")
        if node.position:
            add(variable, "PROPERTY", "position = ({:.0f}, {:.0f})".format(*node.position))
    for node in export.nodes:
        definition = add(network, "DEFINITION")
        add(definition, "FOR", export.names[node.name])
        for parent in export.parents(node.parents):
            add(definition, "GIVEN", parent)
        if node.role != "decision":
            add(definition, "TABLE", listed(node.table if node.states else node.table[..., 0]))
    return Written(write_xml(root), export.notes)
