"""What to observe next."""

from typing import NamedTuple

import numpy as np

from bncore.arguments import ByName
from bncore.calls import checked
from bncore.errors import quoted
from bncore.inference.analysis.influence import check_open
from bncore.inference.compiled import Compiled
from bncore.inference.exact.engine import Engine
from bncore.inference.findings import Evidence
from bncore.model.network import Network
from bncore.model.tables import Array
from bncore.watch import Watch


class Information(NamedTuple):
    """What `mutual_information` found."""

    entropy: float
    """The target's uncertainty now, in bits."""
    bits: dict[str, float]
    """How much of it observing each open node would remove on average, most first."""
    exact: bool = True
    """False if it rests on sampled beliefs, as with a wide additive node."""

    def __repr__(self) -> str:
        return f"<Information: {self.entropy:.3g} bits; most from {quoted(self.bits, 3) or 'none'}>"


def _entropy(chances: Array) -> float:
    return float(-chances[chances > 0] @ np.log2(chances[chances > 0]))


@checked
def mutual_information(
    net: Network,
    target: str,
    evidence: Evidence | None = None,
    do: Evidence | None = None,
    watch: Watch | None = None,
) -> Information:
    """How much observing each other node would tell about the target.

    I(target; X) = H(X) − H(X | target), so one query per state of the target serves every X.

    >>> net = bncore.read_network("assets/examples/sprinkler.bn.json")
    >>> next(iter(bncore.mutual_information(net, "Rain").bits))
    'Cloudy'
    """
    compiled = Compiled.discrete(net, evidence, do)
    engine = Engine(net)
    watch = watch or Watch()
    number = check_open(compiled, target)
    now = engine.query(evidence, do)
    candidates = compiled.named(
        v for v in compiled.parents if v != number and v not in compiled.fixed
    )
    chances = now.array(target)
    supposed = []
    for done, (state, chance) in enumerate(now[target].items()):
        watch.check()
        watch.report(done / len(chances), "Trying each state of the target")
        if chance > 0:
            supposed.append(engine.query({**(evidence or {}), target: state}, do))
    weights = chances[chances > 0]
    bits = {}
    for node in candidates:
        rows = np.array([beliefs.array(node) for beliefs in supposed])
        # Both terms come from the same rows, so that the noise of sampled ones mostly cancels.
        bits[node] = _entropy(weights @ rows) - float(weights @ list(map(_entropy, rows)))
    cleaned = {node: amount if amount > 1e-12 else 0.0 for node, amount in bits.items()}
    ranked = sorted(cleaned, key=lambda node: (-round(cleaned[node], 12), node))
    return Information(
        _entropy(chances) + 0.0,
        ByName({node: cleaned[node] for node in ranked}),
        all(beliefs.exact for beliefs in (now, *supposed)),
    )
