"""LaTeX as MathML, which browsers draw themselves. Only known elements and attributes pass."""

import html
import re
from collections.abc import Callable
from typing import TypedDict
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element

from bncore import BncoreError

MOST_CHARACTERS = 1000
MOST_DEPTH = 40
# assets/web/lessons/rich.js has the same two lists.
_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
    *("mpadded", "mphantom", "menclose"),
}
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "accent", "linethickness"),
    *("stretchy", "fence", "form", "largeop", "movablelimits", "minsize", "maxsize"),
    *("lspace", "rspace", "width", "columnalign", "notation"),
}
# A few macros that call each other can expand to more than memory holds.
_DEFINITION = re.compile(r"\\(def|let|(re)?new(command|environment)|DeclareMathOperator)(?![a-z])")
_VALUE = re.compile(r"\\value\{([^{}]+)\}")
_FIRST_PLACEHOLDER = 0xE000


class Element(TypedDict):
    tag: str
    attributes: dict[str, str]
    children: list[str | Element]


def _known(element: ElementTree.Element, values: dict[int, str], depth: int = 0) -> Element:
    if depth > MOST_DEPTH:
        raise BncoreError("it is nested too deeply")
    if element.tag == "mfrac" and len(element) != 2:
        raise BncoreError("a fraction needs two parts")
    text = html.unescape(element.text or "")
    if element.tag != "mtext" and re.match(r"\\[A-Za-z]", text):
        raise BncoreError(f"there is no command {text}")
    # The converter leaves the backslash in \text{wet\_grass}.
    text = re.sub(r"\\([_%$&#])", r"\1", text)
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    children: list[str | Element] = [text.translate(values)] if text else []
    children += (_known(child, values, depth + 1) for child in element)
    tag = element.tag if element.tag in _TAGS else "mrow"
    return Element(tag=tag, attributes=attributes, children=children)


def mathml(latex: str, is_block: bool, value: Callable[[str], str]) -> Element:
    r"""`\value{name}` stands for `value(name)`, which goes in after parsing and so stays text."""
    values: dict[int, str] = {}

    def placeholder(match: re.Match[str]) -> str:
        code = _FIRST_PLACEHOLDER + len(values)
        values[code] = value(match[1])
        return rf"{{\text{{{chr(code)}}}}}"

    fault = f"The formula “{latex[:80]}” cannot be read"
    if len(latex) > MOST_CHARACTERS:
        raise BncoreError(f"{fault}: it has more than {MOST_CHARACTERS:,} characters.")
    if _DEFINITION.search(latex):
        raise BncoreError(f"{fault}: it may not define commands.")
    # LaTeX would drop the rest of "50% of x" as a comment.
    source = re.sub(r"(?<!\\)%", r"\\%", _VALUE.sub(placeholder, latex))
    unescaped = re.sub(r"\\.", "", source)
    if unescaped.count("{") != unescaped.count("}"):
        raise BncoreError(f"{fault}: a brace has no partner.")
    try:
        return _known(convert_to_element(source, display="block" if is_block else "inline"), values)
    except BncoreError as error:
        raise BncoreError(f"{fault}: {error}.") from None
    except Exception:  # The converter's errors share no base class, and carry no words.
        raise BncoreError(f"{fault}. Check its braces and each command's arguments.") from None
