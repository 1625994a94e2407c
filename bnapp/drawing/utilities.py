"""Decision and utility nodes as the canvas draws them."""

import itertools
from typing import Any

import numpy as np

from bnapp.drawing import figures
from bncore.decisions import Solution, tied_with_best

_MOST_SENTENCES, _LONGEST_TAG = 6, 20


def best_options(worth: dict[str, float]) -> list[str]:
    return list(itertools.compress(worth, tied_with_best(np.array([*worth.values()]))))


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
        awaited = figures.listed(policy.given, 2)
        tag = f"best: wait for {awaited}" if len(awaited) <= _LONGEST_TAG else "best: wait and see"
        found[name] = {
            "texts": [
                figures.utility(worth[each]) if each in worth else "–" for each in policy.options
            ],
            "best": [each in best_options(worth) for each in policy.options],
            "tag": tag * bool(policy.given),
            "note": f"{waiting}Numbers are the expected utility of committing now, by a click. "
            "★ marks the best of those.",
        }
    return found
