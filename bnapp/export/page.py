"""The live page: a network that answers clicks, in one HTML file."""

from collections.abc import Iterable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from html import escape

import bncore
from bnapp import paths
from bnapp.drawing import figures
from bnapp.drawing.still import still_svg
from bnapp.export.model import Evidence, model_of, prepared
from bnapp.export.scripts import inline_script
from bnapp.export.sliders import Slider
from bnapp.state.document import Document
from bncore import Beliefs, Network, Portable, files

POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)
_STILL = "This is a still picture. Where scripts are allowed, you can click on it."
_DECISIONS = "For a decision, this is how often the best policy takes each option."


def head(title: str, *styles: str, policy: str = POLICY) -> str:
    """The start of a page that asks for nothing else. `styles` are files under assets/web."""
    sheets = ((paths.WEB / name).read_text("utf-8") for name in ("viewer/theme.css", *styles))
    lines = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        # Or a browser would ask the server for one.
        '<link rel="icon" href="data:,">',
        f"<title>{escape(title)}</title>",
        f"<style>{''.join(sheets)}</style></head>",
    ]
    return "\n".join(lines)


def _percent(probability: float) -> str:
    """Halves go up, as they do in page.js."""
    return f"{Decimal(100 * probability).quantize(Decimal('0.1'), ROUND_HALF_UP)}%"


def _table(copy: Portable, beliefs: Beliefs) -> Iterator[str]:
    shown = copy.network
    findings = figures.findings(Document(shown, dict(copy.evidence), dict(copy.do)))
    yield f"<table><caption>Findings: {escape('; '.join(findings.values()) or 'none')}.</caption>"
    yield "<thead><tr><th>Node</th><th>State</th><th>Belief</th></tr></thead>"
    for name in filter(shown.states, shown.nodes):
        yield "<tbody>"
        for state, probability in beliefs[name].items():
            cells = f"<td>{escape(state)}</td><td>{_percent(probability)}</td>"
            yield f'<tr><th scope="row">{escape(name)}</th>{cells}</tr>'
        yield "</tbody>"
    yield "</table>"


def page_of(
    net: Network,
    copy: Portable,
    sliders: Iterable[Slider] = (),
    embed: bool = False,
    framed: bool = False,
) -> str:
    """`copy` is what `prepared` made of `net`. A `framed` page is the graph with its controls."""
    model = model_of(net, copy, sliders)
    shown = copy.network
    solution = bncore.decide(shown, copy.evidence, copy.do) if shown.is_diagram else None
    beliefs = solution.beliefs if solution else bncore.Engine(shown).query(copy.evidence, copy.do)
    picture = still_svg(shown, beliefs, copy.evidence, copy.do, solution=solution)
    caption = "\n".join([*copy.notes, _STILL])
    title = net.name or "Bayesian network"
    about = f"<h2>About</h2><p>{escape(net.description)}</p>" if net.description else ""
    form = "embedded" if embed else "framed"
    lines = [
        head(title, "viewer/page.css"),
        f'<body class="{form}">' if embed or framed else "<body>",
        f'<div class="screen"><header><h1>{escape(title)}</h1></header>',
        f'<main><figure class="still">{picture}<figcaption>{escape(caption)}</figcaption></figure>',
        f"</main></div><article>{about}<h2>Beliefs</h2>",
        f"<p>{_DECISIONS}</p>" if shown.decisions else "",
        *_table(copy, beliefs),
        "</article>",
        inline_script("viewer/page.js", model),
        "</body></html>\n",
    ]
    return "\n".join(lines)


def live_page(
    net: Network,
    evidence: Evidence | None = None,
    do: Evidence | None = None,
    *,
    sliders: Iterable[Slider] = (),
    steps: int | None = None,
    target: str | None = None,
    embed: bool = False,
) -> str:
    """A network as one HTML page, which answers clicks with no server and no connection.

    It opens with the findings in `evidence` and `do`. Each of the `sliders` is (node, state),
    (node, state, {parent: state}), or a node's name for all of its table. A network over time is
    unrolled to `steps`. With a `target`, the page holds only the part that bears on that node.
    `embed` shows the graph alone.

    >>> net = bncore.read_network("assets/examples/asia.bn.json")
    >>> page = live_page(net, {"Dyspnoea": "yes"}, sliders=[("Smoker", "yes")])
    """
    return page_of(net, prepared(net, evidence, do, steps, target), sliders, embed)


def write_live_page(
    net: Network,
    path: files.PathLike,
    evidence: Evidence | None = None,
    do: Evidence | None = None,
    *,
    sliders: Iterable[Slider] = (),
    steps: int | None = None,
    target: str | None = None,
    embed: bool = False,
) -> None:
    """Write `live_page` to a file. If that fails, the file is left as it was."""
    page = live_page(net, evidence, do, sliders=sliders, steps=steps, target=target, embed=embed)
    files.write_bytes(path, page.encode(errors="replace"))
