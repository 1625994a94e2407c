"""Decision and utility nodes as the canvas draws them."""

from __future__ import annotations

import itertools
import math
from typing import Any

from bnapp import figures
from bncore.inference.decisions.solution import Solution

_MOST_SENTENCES = 6


def best_options(worth: dict[str, float]) -> list[str]:
    top = max(worth.values())
    return [
        option
        for option, own in worth.items()
        if math.isclose(own, top, rel_tol=1e-10, abs_tol=1e-12)
    ]


def drawn(solution: Solution) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {
        name: {
            "texts": [figures.utility(part)],
            "note": "Its expected value under the best policy.",
        }
        for name, part in solution.parts().items()
    }
    for name, policy in solution.policy.items():
        worth = solution.options(name)
        advice = " ".join(itertools.islice(policy.sentences(), _MOST_SENTENCES))
        waiting = f"It is better to wait and see. {advice}\n" * bool(policy.given)
        found[name] = {
            "texts": [
                figures.utility(worth[each]) if each in worth else "–" for each in policy.options
            ],
            "best": [each in best_options(worth) for each in policy.options],
            "tag": f"best: wait for {figures.listed(policy.given, 2)}"[:40] * bool(policy.given),
            "note": f"{waiting}Numbers are the expected utility of committing now, by a click.",
        }
    return found
