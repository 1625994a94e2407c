"""What a query returns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bncore.model.network import Network, Node
from bncore.model.tables import Array, frozen

if TYPE_CHECKING:
    import pandas as pd


class Distribution(dict[str, float]):
    """One node's probability for each of its states."""

    def __init__(self, node: Node, probabilities: Iterable[float]) -> None:
        super().__init__(zip(node.states, probabilities, strict=True))
        self._node = node

    def __missing__(self, state: str) -> float:
        return self[self._node.states[self._node.state_index(str(state))]]


@dataclass(frozen=True)
class SamplingError:
    """How far sampled beliefs may be off."""

    method: str
    samples: int
    effective_samples: float
    standard_errors: Mapping[str, Distribution]


class Beliefs(Mapping[str, Distribution]):
    """Every node's distribution given the findings: `beliefs["Rain"]["yes"]`."""

    def __init__(
        self,
        net: Network,
        probabilities: Array,
        spans: Mapping[str, slice],
        log_evidence: float,
        sampling: SamplingError | None = None,
    ) -> None:
        self.network = net
        self.log_evidence = log_evidence
        self.sampling = sampling
        self._probabilities = frozen(probabilities)
        self._spans = spans

    @property
    def exact(self) -> bool:
        return self.sampling is None

    @property
    def evidence_probability(self) -> float:
        """P(evidence). It can underflow to 0, which `log_evidence` cannot."""
        return math.exp(self.log_evidence)

    def array(self, name: str) -> Array:
        """One node's probabilities, in the order of its states."""
        if name not in self._spans:
            self.network.node(name)
        return self._probabilities[self._spans[name]]

    def to_frame(self) -> pd.DataFrame:
        """One row per node and state."""
        import pandas as pd

        rows = [(name, *item) for name in self for item in self[name].items()]
        frame = pd.DataFrame(rows, columns=["node", "state", "probability"])
        if self.sampling:
            errors = self.sampling.standard_errors
            frame["standard error"] = [errors[name][state] for name, state, _ in rows]
        return frame

    def __getitem__(self, name: str) -> Distribution:
        return Distribution(self.network.node(name), self.array(name).tolist())

    def __iter__(self) -> Iterator[str]:
        return iter(self.network.nodes)

    def __len__(self) -> int:
        return len(self._spans)

    def __repr__(self) -> str:
        lines = [
            f"  {name}: " + ", ".join(f"{state} {p:.4g}" for state, p in self[name].items())
            for name in self
        ]
        kind = f"approximate, by {self.sampling.method}" if self.sampling else "exact"
        return "\n".join([f"Beliefs ({kind})", *lines])


@dataclass(frozen=True)
class Explanation:
    """The most probable state of all nodes together."""

    states: dict[str, str]
    log_probability: float
    """ln P(states | evidence)."""

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)
