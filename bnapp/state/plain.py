"""The core's results as plain JSON data, and back.

The data name no class. What is built from them follows from the annotations of the type that the
caller asks for, so whatever a browser hands back can only ever become that type.
"""

import base64
import json
from dataclasses import fields, is_dataclass
from types import NoneType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from bncore import Network
from bncore.data import Cases, Prepared
from bncore.formats import from_json, to_json
from bncore.learning import Origin

ORIGIN = Origin | str | None
"""What the app finds in `Network.origin`."""
_NUMBER_KINDS = "biuf"


def to_plain(value: object) -> Any:
    match value:
        case None | str() | int() | float():
            return value
        case np.generic():
            return value.item()
        case np.ndarray():
            return [value.dtype.str, value.shape, base64.b64encode(value.tobytes()).decode()]
        case Network():
            return [json.loads(to_json(value)), to_plain(value.origin)]
        case Prepared(cases=cases) | (Cases() as cases):
            # The table is saved by itself. This is enough to notice if it now reads otherwise.
            return [cases.names, cases.states, cases.total]
        case dict():
            return [to_plain(pair) for pair in value.items()]
        case list() | tuple():
            return [to_plain(each) for each in value]
        case frozenset():
            return [to_plain(each) for each in sorted(value)]
    if is_dataclass(value):
        return {each.name: to_plain(getattr(value, each.name)) for each in fields(value)}
    raise TypeError(f"A {type(value).__name__} has no plain form.")


def from_plain(kind: Any, data: Any, cases: Cases | None = None) -> Any:
    """Data that do not fit raise a ValueError or a TypeError. `cases` is the table's."""
    outer = get_origin(kind) or kind
    if hasattr(outer, "__value__"):
        return from_plain(outer.__value__, data, cases)  # An alias, such as NDArray.
    if outer is Union:
        return _first_that_fits(get_args(kind), data, cases)
    if outer in (NoneType, bool, int, float, str):
        return _checked(data, (int, float) if outer is float else outer)
    if outer is Cases:
        return _checked(cases, Cases)
    if outer is np.ndarray:
        return _array(*data)
    if outer is Network:
        file, origin = data
        return from_json(json.dumps(file)).network.with_origin(from_plain(ORIGIN, origin))
    if isinstance(outer, type) and is_dataclass(outer):
        hints = get_type_hints(outer)
        names = [each.name for each in fields(outer)]
        if set(names) != set(_checked(data, dict)):
            raise ValueError(f"These are not the fields of {outer.__name__}.")
        return outer(**{name: from_plain(hints[name], data[name], cases) for name in names})
    return _collection(outer, get_args(kind), _checked(data, list), cases)


def _checked(data: Any, kinds: Any) -> Any:
    if not isinstance(data, kinds):
        raise TypeError(f"A {type(data).__name__} does not belong here.")
    return data


def _first_that_fits(kinds: tuple[Any, ...], data: Any, cases: Cases | None) -> Any:
    for kind in kinds[:-1]:
        try:
            return from_plain(kind, data, cases)
        except ValueError, TypeError:
            continue
    return from_plain(kinds[-1], data, cases)


def _array(code: str, shape: list[int], content: str) -> Any:
    dtype = np.dtype(code)
    if dtype.kind not in _NUMBER_KINDS:
        raise ValueError("An array holds numbers.")
    return np.frombuffer(base64.b64decode(content), dtype).reshape(shape).copy()


def _collection(outer: Any, inner: tuple[Any, ...], data: list[Any], cases: Cases | None) -> Any:
    if outer is dict:
        return dict(_collection(tuple, inner, _checked(pair, list), cases) for pair in data)
    if outer is tuple and inner[-1] is not ...:
        return tuple(from_plain(kind, each, cases) for kind, each in zip(inner, data, strict=True))
    items = [from_plain(inner[0], each, cases) for each in data]
    return outer(items) if outer in (tuple, frozenset) else items
