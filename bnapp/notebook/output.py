"""A cell's output, which must read well whatever its viewer strips from it.

An untrusted notebook loses frames, styles and inline SVG, but keeps images and tables.
"""

import base64
import itertools
import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from bnapp import paths
from bnapp.drawing.markup import html_table, html_tag
from bncore.display import Bundle

MOST_ROWS = 100
_CHART = re.compile(r'<svg (role="img" aria-label="([^"]*)"[^>]*)>(.*?)</svg>', re.DOTALL)
# An image inherits nothing from its page. With a ground of its own it is legible on any.
_CHART_STYLE = (
    "color-scheme:light dark;font-family:Helvetica,Arial,sans-serif;"
    "background:light-dark(#fff,#111);--st-text-color:light-dark(#16202e,#eef2f7);"
    "--faint:light-dark(#5b6b80,#9aa9bd);--line:light-dark(#e2e8f0,#2b3545)"
)


class View(NamedTuple):
    parts: Sequence[str]
    """HTML, in which charts may be inline."""
    picture: str = ""
    """SVG, for a viewer that takes no HTML."""


def image(svg: str, label: str) -> str:
    """`label` is escaped already."""
    encoded = base64.b64encode(svg.encode(errors="replace")).decode()
    return f'<img alt="{label}" src="data:image/svg+xml;base64,{encoded}">'


def _chart_image(chart: re.Match[str]) -> str:
    attributes, label, inside = chart.groups()
    start = f'<svg xmlns="http://www.w3.org/2000/svg" style="{_CHART_STYLE}" {attributes}>'
    return image(f"{start}{inside}</svg>", label)


def frame(page: str, title: str, height: int) -> str:
    """The style sheet hides the image that follows, for as long as this frame is there."""
    # Double quotes are left as they are, since a page of scripts has very many.
    source = page.replace("&", "&amp;").replace("<", "&lt;").replace("'", "&#39;")
    return (
        f'<iframe title="{escape(title)}" sandbox="allow-scripts" allow="fullscreen" '
        f"""width="100%" height="{height}" srcdoc='{source}'></iframe>"""
    )


def table(head: Iterable[str], rows: Iterable[Iterable[str]], count: int) -> str:
    shown = html_table(head, itertools.islice(rows, MOST_ROWS))
    cut = f"The first {MOST_ROWS} of {count:,} rows." if count > MOST_ROWS else ""
    return shown + html_tag("p", cut)


def folded(title: str, inside: str) -> str:
    return f"<details>{html_tag('summary', title)}{inside}</details>"


def bundle(view: View) -> Bundle:
    style = (paths.WEB / "notebook/output.css").read_text("utf-8")
    inside = _CHART.sub(_chart_image, "".join(view.parts))
    forms = {"text/html": f'<div class="bn-output"><style>{style}</style>{inside}</div>'}
    if view.picture:
        forms["image/svg+xml"] = view.picture
    return forms
