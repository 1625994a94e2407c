"""Reading and writing XML."""

from __future__ import annotations

import io
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from bncore.errors import BncoreError, LimitError
from bncore.model.tables import Array

_DEEPEST, _MOST_TAGS = 100, 4_000_000
UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def read_xml(text: str) -> Element:
    """Tags and attribute names come back in lower case, with no namespace."""
    if text.count("<") > _MOST_TAGS:
        raise LimitError(f"The file has more than {_MOST_TAGS:,} tags, which is the limit.")
    # The text is decoded already, and early JavaBayes wrote the declaration in capitals.
    text, depth = re.sub(r"(?i)\A(\s*)<\?xml[^>]*>", r"\1", text), 0
    try:
        for event, element in iterparse(io.StringIO(text), ("start", "end")):
            if (depth := depth + (1 if event == "start" else -1)) > _DEEPEST:
                raise LimitError(
                    f"The file's tags are nested over {_DEEPEST} deep, which is the limit."
                )
            element.tag = element.tag.rpartition("}")[2].lower()
            element.attrib = {key.lower(): value for key, value in element.attrib.items()}
    except DefusedXmlException:
        raise BncoreError(
            "The file declares XML entities, which are not opened, for safety."
        ) from None
    except ElementTree.ParseError as error:
        raise BncoreError(f"This is not valid XML: {error}.") from None
    root: Element = element
    return root


def text_of(element: Element | None, tag: str) -> str:
    return "" if element is None else (element.findtext(tag) or "").strip()


def numbers_of(element: Element, tag: str, node: str) -> Array:
    """Comments may stand among them."""
    try:
        return np.array(text_of(element, tag).replace(",", " ").split(), dtype=np.float64)
    except ValueError as error:
        raise BncoreError(
            f'The {tag} of "{node}": {str(error).rpartition(": ")[2][:40]} is not a number.'
        ) from None


def add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    child = ElementTree.SubElement(
        parent, tag, {k: UNWRITABLE.sub("", v) for k, v in attributes.items()}
    )
    child.text = text and UNWRITABLE.sub("", text)
    return child


def write_xml(root: Element) -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
