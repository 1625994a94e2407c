"""Wide nodes: additive ones whose parents have too many combinations of states for a table.

Exact inference spreads a node over its open parents alone, so it copes while those are few.
Otherwise a simple distribution stands in, and each sample is weighed by the true one against that.
"""

import math
from collections.abc import Iterable

import numpy as np

from bncore.inference.compiled import Compiled, Family
from bncore.model.distributions import Additive, AdditiveGaussian
from bncore.model.tables import Array, normalised


def open_combinations(compiled: Compiled, variable: int, known: Array) -> Array:
    """For each row, how many combinations of states the variable's unknown parents have."""
    counts = np.ones(known.shape[1])
    for parent in compiled.families[variable].switches:
        counts[np.isnan(known[parent])] *= compiled.sizes[parent]
        # Hundreds of parents would overflow.
        np.minimum(counts, 1e100, out=counts)
    return counts


def with_stand_ins(compiled: Compiled, variables: Iterable[int]) -> Compiled:
    families = list(compiled.families)
    replaced = {variable: families[variable] for variable in variables}
    if not replaced:
        return compiled
    for variable, family in replaced.items():
        families[variable] = _stand_in(family)
    return Compiled(families, compiled.network, compiled.findings, replaced=replaced)


def _stand_in(family: Family) -> Family:
    distribution = family.distribution
    assert isinstance(distribution, Additive)
    if not isinstance(distribution, AdditiveGaussian):
        return Family.root(normalised(1.0 * (distribution.intercept > -math.inf)), family.size)
    for place in reversed(range(len(family.parents))):
        if distribution.parent_sizes[place]:
            distribution = distribution.without_parent(place, None)
    return Family(distribution, family.inputs)
