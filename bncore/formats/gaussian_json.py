"""The two JSON forms in which the Gaussian networks of the bnlearn repository go round.

One has `cpds` by name, with variances. The other lists them with a `type`, has standard
deviations, and keeps R's order for tables, in which the first axis changes fastest.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from bncore.errors import BncoreError, quoted
from bncore.formats.assembly import Opened, assemble
from bncore.model.node import Node, unchecked
from bncore.model.tables import Array

Numbers = float | list[float]
_INTERCEPT = "(Intercept)"


class _Regression(BaseModel):
    coefficients: dict[str, Numbers]
    variance: Numbers
    parents: list[str] = []


class _Discrete(BaseModel):
    type: Literal["discrete"]
    name: str
    parents: list[str] = []
    states: list[str] = Field(min_length=1)
    prob: list[float]
    prob_dimnames: dict[str, list[str]] | list[list[str]] = []


class _Gaussian(BaseModel):
    type: Literal["gaussian"]
    name: str
    parents: list[str] = []
    intercept: float
    # R writes an empty mapping as an empty list.
    coefficients: dict[str, float] | tuple[()] = ()
    sd: float


class _Conditional(BaseModel):
    type: Literal["clg_continuous"]
    name: str
    discrete_parents: list[str]
    continuous_parents: list[str] = []
    dlevels: dict[str, list[str]] = {}
    intercepts: Numbers
    coefficients: dict[str, Numbers] | tuple[()] = ()
    sds: Numbers


class _File(BaseModel):
    name: str = ""
    nodes: list[str]
    arcs: list[tuple[str, str]] | None = None
    edges: list[dict[Literal["from", "to"], str]] | None = None


class _ByName(_File):
    cpds: dict[str, _Regression]


class _Listed(_File):
    cpds: list[Annotated[_Discrete | _Gaussian | _Conditional, Field(discriminator="type")]]


class _Form(BaseModel):
    cpds: dict[str, object] | list[object]


class _Builder:
    def __init__(self, states: Mapping[str, list[str]]) -> None:
        self.states = states

    def table(
        self, name: str, numbers: Numbers, axes: Sequence[str], levels: Mapping[str, list[str]]
    ) -> Array:
        """From R's order, with each axis in the order of its node's own states."""
        for axis in axes:
            if axis not in self.states or sorted(levels.get(axis, self.states[axis])) != sorted(
                self.states[axis]
            ):
                raise BncoreError(
                    f'The table of "{name}" runs over states that "{axis}" does not have.'
                )
        shape = [len(self.states[axis]) for axis in axes]
        if np.size(numbers) != math.prod(shape):
            raise BncoreError(
                f'"{name}" lists {np.size(numbers):,} numbers where it needs {math.prod(shape):,}.'
            )
        table = np.reshape(numbers, shape, order="F")
        for place, axis in enumerate(axes):
            table = table.take(
                list(map(levels.get(axis, self.states[axis]).index, self.states[axis])), place
            )
        return table

    def gaussian(
        self,
        name: str,
        switches: list[str],
        inputs: list[str],
        ends: tuple[Numbers, Numbers],
        weights: Mapping[str, Numbers],
        levels: Mapping[str, list[str]],
    ) -> Node:
        if weights.keys() != set(inputs) or not self.states.keys().isdisjoint(inputs):
            raise BncoreError(
                f'"{name}" needs one coefficient for each continuous parent. Its parents are '
                f"{quoted(inputs) or 'none'}, and it has coefficients for "
                f"{quoted(weights) or 'none'}."
            )
        columns = ends[0], *map(weights.__getitem__, inputs), ends[1]
        table = np.stack([self.table(name, column, switches, levels) for column in columns], -1)
        return Node(name, (), (*switches, *inputs), unchecked(table))

    def regression(self, name: str, cpd: _Regression) -> Node:
        weights = dict(cpd.coefficients)
        variance = self.table(name, cpd.variance, [], {}).item()
        if _INTERCEPT not in weights or not variance >= 0:
            raise BncoreError(f'"{name}" needs an "{_INTERCEPT}" and a variance of 0 or more.')
        ends = weights.pop(_INTERCEPT), math.sqrt(variance)
        return self.gaussian(name, [], cpd.parents, ends, weights, {})

    def listed(self, cpd: _Discrete | _Gaussian | _Conditional) -> Node:
        if isinstance(cpd, _Gaussian):
            ends = cpd.intercept, cpd.sd
            return self.gaussian(cpd.name, [], cpd.parents, ends, dict(cpd.coefficients), {})
        if isinstance(cpd, _Conditional):
            parents = (cpd.discrete_parents, cpd.continuous_parents)
            weights = dict(cpd.coefficients)
            return self.gaussian(
                cpd.name, *parents, (cpd.intercepts, cpd.sds), weights, cpd.dlevels
            )
        axes = [cpd.name, *cpd.parents]
        levels = cpd.prob_dimnames
        if isinstance(levels, list):
            levels = dict(zip(axes, levels, strict=False))
        elif sorted(levels) == sorted(axes):
            axes = list(levels)
        table = self.table(cpd.name, cpd.prob, axes, levels)
        table = table.transpose([axes.index(axis) for axis in (*cpd.parents, cpd.name)])
        return Node(cpd.name, tuple(cpd.states), tuple(cpd.parents), unchecked(table))


def parse(text: str) -> Opened:
    try:
        form = _ByName if isinstance(_Form.model_validate_json(text).cpds, dict) else _Listed
        file = form.model_validate_json(text)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = f"At {' / '.join(map(str, first['loc']))}: " if first["loc"] else ""
        raise BncoreError(
            f"This is not a valid Gaussian network file. {place}{first['msg']}."
        ) from None
    if isinstance(file.cpds, dict):
        nodes = [_Builder({}).regression(name, cpd) for name, cpd in file.cpds.items()]
    else:
        builder = _Builder({c.name: c.states for c in file.cpds if isinstance(c, _Discrete)})
        nodes = list(map(builder.listed, file.cpds))
    if odd := sorted({node.name for node in nodes} ^ set(file.nodes)):
        raise BncoreError(f'{quoted(odd)} must be both in "nodes" and in "cpds".')
    places = {name: place for place, name in enumerate(file.nodes)}
    opened = assemble(sorted(nodes, key=lambda node: places[node.name]), file.name)
    arcs = file.arcs or [(edge.get("from", ""), edge.get("to", "")) for edge in file.edges or ()]
    if arcs and (odd := sorted(map(" → ".join, set(arcs) ^ set(opened.network.arcs)))):
        raise BncoreError(f"The file's arcs and its nodes' parents disagree about {quoted(odd)}.")
    return opened
