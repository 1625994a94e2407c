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
    bits = {node: _entropy(now.array(node)) for node in candidates}
    for done, (state, chance) in enumerate(now[target].items()):
        watch.check()
        watch.report(done / len(now[target]), "Trying each state of the target")
        if chance > 0:
            supposed = engine.query({**(evidence or {}), target: state}, do)
            for node in candidates:
                bits[node] -= chance * _entropy(supposed.array(node))
    cleaned = {node: amount if amount > 1e-12 else 0.0 for node, amount in bits.items()}
    ranked = sorted(cleaned, key=lambda node: (-round(cleaned[node], 12), node))
    return Information(
        _entropy(now.array(target)) + 0.0, ByName({node: cleaned[node] for node in ranked})
    )
