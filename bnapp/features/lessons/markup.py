"""A lesson's text: Markdown's emphasis and code, formulas, and computed values in braces.

It becomes a tree that assets/web/lessons/rich.js builds element by element. No HTML is ever
written or parsed, and a value is put in after parsing, so a name from a network stays text.
"""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin

from bnapp.features.lessons.formulas import MOST_DEPTH, Element, mathml
from bncore import BncoreError

type Rich = str | Element
"""Text with no emphasis or formula is a plain string."""

# A name may itself hold a pair of braces.
_BRACES = re.compile(r"\{((?:[^{}]|\{[^{}]*+\})++)\}")
_SIGNS = r"[\\*_`$]"


def _braces(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "{}":
        return False
    if not (found := _BRACES.match(state.src, state.pos)):
        raise BncoreError(f"A brace has no partner in “{state.src[:80]}”.")
    if not silent:
        state.push("value", "", 0).content = found[1]
    state.pos = found.end()
    return True


# "zero" starts with no rule at all, so there are no links, images or HTML to take out.
_PARSER = MarkdownIt("zero").enable(["emphasis", "escape", "backticks"]).disable("normalize")
# As in Pandoc, "$5 or $10" is no formula.
_PARSER.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
_PARSER.inline.ruler.push("value", _braces)


def _element(tag: str, *children: Rich) -> Element:
    return Element(tag=tag, attributes={}, children=[*children])


def rich(template: str, value: Callable[[str], str]) -> Rich:
    """`value` gives the text for what stands between a pair of braces."""
    whole = _element("span")
    open_elements = [whole]
    for token in _PARSER.parseInline(template.strip())[0].children or ():
        children = open_elements[-1]["children"]
        if len(open_elements) > MOST_DEPTH:
            raise BncoreError(f"The emphasis in “{template[:80]}” is nested too deeply.")
        if token.nesting == 1:
            open_elements.append(_element(token.tag))
            children.append(open_elements[-1])
        elif token.nesting == -1:
            open_elements.pop()
        elif token.type == "value":
            children.append(value(token.content))
        elif token.type.startswith("math_inline"):
            children.append(mathml(token.content, token.type.endswith("double"), value))
        elif token.type == "code_inline":
            children.append(_element("code", token.content))
        else:
            children.append("\n" if token.type == "hardbreak" else token.content)
    return plain(whole) if all(isinstance(each, str) for each in whole["children"]) else whole


def plain(text: Rich) -> str:
    """On one level, as for a spreadsheet. Fractions and scripts keep their meaning."""
    if isinstance(text, str):
        return text
    parts = [plain(child) for child in text["children"]]
    if sign := {"mfrac": "/", "msup": "^", "msub": "_"}.get(text["tag"]):
        return sign.join(part if part.isalnum() else f"({part})" for part in parts)
    return f"√({''.join(parts)})" if text["tag"] == "msqrt" else "".join(parts)


def escaped(name: str) -> str:
    """A template that reads exactly as the name."""
    return re.sub(rf"{_SIGNS}|[{{}}]", r"\\\g<0>", name)


def from_version_1(template: str) -> str:
    """There, only braces had a meaning."""
    return re.sub(
        rf"(\{{[^{{}}]*\}})|{_SIGNS}", lambda found: found[1] or f"\\{found[0]}", template
    )
