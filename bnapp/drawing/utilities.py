"""Decision and utility nodes as the canvas draws them."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from bnapp.drawing import figures
from bncore.decisions import Solution, tied_with_best

_MOST_SENTENCES = 6
_LONGEST_TAG = 20


def best_options(expected: Mapping[str, float]) -> list[str]:
    tied = tied_with_best(np.array(list(expected.values())))
    return list(itertools.compress(expected, tied))


def _decision(solution: Solution, name: str) -> dict[str, Any]:
    policy = solution.policy[name]
    expected = solution.options(name)
    best = best_options(expected)
    texts = dict(zip(expected, figures.utilities(expected.values()), strict=True))
    tag = "tied" if len(best) > 1 else ""
    note = "Numbers are the expected utility of committing now, by a click. "
    note += "★ marks the best of those."
    if policy.given:
        awaited = figures.listed(policy.given, 2)
        tag = f"best: wait for {awaited}" if len(awaited) <= _LONGEST_TAG else "best: wait and see"
        advice = " ".join(itertools.islice(policy.sentences(), _MOST_SENTENCES))
        note = f"It is better to wait and see. {advice}\n{note}"
    return {
        "texts": [texts.get(each, "–") for each in policy.options],
        "best": [each in best for each in policy.options],
        "tag": tag,
        "note": note,
    }


def drawn(solution: Solution) -> dict[str, dict[str, Any]]:
    note = "Its expected value under the best policy."
    utilities: dict[str, dict[str, Any]] = {
        name: {"texts": [figures.utility(part)], "note": note}
        for name, part in solution.parts().items()
    }
    return utilities | {name: _decision(solution, name) for name in solution.policy}
