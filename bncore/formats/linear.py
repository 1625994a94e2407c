"""Equations that are linear with Gaussian noise. They are taken apart, and never run."""

import math
import re
from collections.abc import Sequence

import numpy as np

from bncore.model.tables import Array

_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|\S")
_DEEPEST = 30


class _NotLinearError(Exception):
    pass


class _Reader:
    """A value is an intercept, a weight per input, and an sd."""

    def __init__(self, text: str, inputs: Sequence[str]) -> None:
        self.tokens = ["", *reversed(_TOKEN.findall(text))]
        self.inputs = list(inputs)

    def take(self, *wanted: str) -> str:
        if not self.tokens[-1] or (wanted and self.tokens[-1] not in wanted):
            raise _NotLinearError
        return self.tokens.pop()

    def sum(self, depth: int) -> Array:
        total = self.product(depth)
        while self.tokens[-1] in ("+", "-"):
            term = (1 if self.take() == "+" else -1) * self.product(depth)
            total = np.append((total + term)[:-1], math.hypot(total[-1], term[-1]))
        return total

    def product(self, depth: int) -> Array:
        value = self.atom(depth)
        while self.tokens[-1] in ("*", "/"):
            sign = self.take()
            other = self.atom(depth)
            if sign == "*" and other[1:].any():
                value, other = other, value
            if other[1:].any() or (sign == "/" and not other[0]):
                raise _NotLinearError
            value = value * other[0] if sign == "*" else value / other[0]
        return value

    def atom(self, depth: int) -> Array:
        token = self.take()
        value = np.zeros(len(self.inputs) + 2)
        if depth > _DEEPEST:
            raise _NotLinearError
        if token in ("+", "-"):
            return (1 if token == "+" else -1) * self.atom(depth + 1)
        if token in self.inputs:
            value[self.inputs.index(token) + 1] = 1
        elif re.match(r"\.?[0-9]", token):
            value[0] = float(token)
        elif token == "(":
            value = self.sum(depth + 1)
            _ = self.take(")")
        elif token.lower() == "normal":
            _ = self.take("(")
            value = self.sum(depth + 1)
            _ = self.take(",")
            sd = self.sum(depth + 1)
            _ = self.take(")")
            if sd[1:].any() or sd[0] < 0:
                raise _NotLinearError
            value[-1] = math.hypot(value[-1], sd[0])
        else:
            raise _NotLinearError
        return value


def linear_gaussian(text: str, inputs: Sequence[str]) -> Array | None:
    """A continuous node's row for `2 + 3 * X + Normal(0, sd)` and the like; otherwise None."""
    reader = _Reader(text, inputs)
    try:
        with np.errstate(all="ignore"):
            row = reader.sum(0)
    except _NotLinearError, ValueError:
        return None
    return None if reader.tokens[-1] else np.append(row[:-1], abs(row[-1]))
