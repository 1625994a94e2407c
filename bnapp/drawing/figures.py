"""Numbers and findings in words."""

import math
from collections.abc import Iterable

from bnapp.state.document import Document
from bncore.inference import describe, encode_findings


def from_log(logarithm: float) -> str:
    """A number to four digits, from its logarithm: it may be far too small for a float."""
    if abs(logarithm) < 700 or logarithm == -math.inf:
        return f"{math.exp(logarithm):.4g}".replace("e-0", "e-")
    exponent = math.floor(logarithm / math.log(10))
    return f"{10 ** (logarithm / math.log(10) - exponent):.4g}e{exponent}"


def value_text(value: float, sd: float) -> str:
    """To the third digit of the sd; in full if there is none."""
    if not sd:
        return f"{value:.10g}"
    decimals = 2 - math.floor(math.log10(sd))
    rounded = round(value, decimals) + 0.0
    if decimals < 6 and abs(value) < 1e9:
        return f"{rounded:.{max(decimals, 0)}f}"
    return f"{rounded:.6g}"


def utility(value: float) -> str:
    rounded = round(value, 11) + 0.0
    return f"{rounded:,.0f}" if 1000 <= abs(value) < 1e9 else f"{rounded:.4g}"


def count(number: int) -> str:
    return f"{number:,}" if number < 10**12 else from_log(math.log(number))


def points(difference: float) -> str:
    """A difference between probabilities. Rounding noise is none."""
    shown = 100 * round(difference, 12)
    return f"{shown:.2g} points" if shown < 0.1 else f"{shown:.1f} points"


def listed(names: Iterable[str], most: int = 8) -> str:
    every = list(names)
    if len(every) > most:
        every[most - 1 :] = [f"{len(every) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(every[:-1]), *every[-1:]]))


def arrows(arcs: Iterable[tuple[str, str]]) -> str:
    return listed(" → ".join(arc) for arc in arcs)


def scale_note(document: Document) -> str:
    weights = (found for found in document.evidence.values() if isinstance(found, dict))
    if all(max(each.values()) == 1 for each in weights):
        return ""
    return " Only a likelihood's ratios matter, so its largest number is taken as 1."


def findings(document: Document) -> dict[str, str]:
    """By node."""
    network = document.network
    nodes = [*document.evidence, *document.do]
    index = {node: number for number, node in enumerate(nodes)}
    encoded = encode_findings(network, index, document.evidence, document.do)
    return {node: describe(network.node(node), number, encoded) for node, number in index.items()}
