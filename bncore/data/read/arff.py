"""Weka's ARFF: declared attributes, and then rows that are dense or sparse."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from bncore.data.read.cells import Cells
from bncore.data.read.declared import Declared
from bncore.data.read.grid import check_extent
from bncore.errors import BncoreError, quoted

_WEIGHT = "instance weight"
_START = re.compile(r"(?:\s*+%[^\n]*+)*+\s*+@relation\b", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]++""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMERIC = ("numeric", "real", "integer")
_DATE_PARTS = {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S"}


class _Attribute(NamedTuple):
    name: str
    kind: str
    states: list[str]
    date_format: str = ""


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _attribute(tokens: list[str]) -> _Attribute:
    if len(tokens) < 3:
        raise BncoreError("an attribute needs a name and a type")
    name = _unquoted(tokens[1])
    kind = tokens[2].lower()
    if kind == "{":
        states = [_unquoted(token).strip() for token in tokens[3:] if token != "}"]
        return _Attribute(name, "nominal", [*dict.fromkeys(filter(None, states))])
    if kind not in (*_NUMERIC, "string", "date"):
        raise BncoreError(f'"{name}" is a {kind} attribute, which a table cannot hold')
    pattern = _unquoted(tokens[3]) if kind == "date" and len(tokens) > 3 else ""
    return _Attribute(name, kind, [], _date_format(pattern))


def _date_format(pattern: str) -> str:
    """Java's pattern as Python's. Empty if it has rarer parts, so that the cells must tell."""
    parts = re.sub(r"([A-Za-z])\1*", lambda part: _DATE_PARTS.get(part[0], part[0]), pattern)
    is_known = re.fullmatch(r"(?:(%[YmdHMS])(?!.*\1)|[-/.:'T ])+", parts)
    return parts.replace("'", "") if is_known else ""


def _row(tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    """Its tokens, with the weight last."""
    weight = "1"
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        weight = tokens[-2]
        tokens = tokens[:-3]
    if tokens[0] != "{":
        if len(tokens) != len(attributes):
            raise BncoreError(f"it has {len(tokens)} values for {len(attributes)} attributes")
        return [*tokens, weight]
    # What a sparse row leaves out is 0, which for a nominal attribute is its first state.
    row = [repr(each.states[0]) if each.states else "0" for each in attributes]
    places, values = tokens[1:-1:2], tokens[2:-1:2]
    are_places = all(re.fullmatch("[0-9]{1,9}", p) and int(p) < len(row) for p in places)
    if tokens[-1] != "}" or len(places) != len(values) or not are_places:
        raise BncoreError("a sparse row needs pairs of an attribute's number and a value")
    for place, value in zip(places, values, strict=True):
        row[int(place)] = value
    return [*row, weight]


def _column(attribute: _Attribute, tokens: tuple[str, ...], lines: list[int]) -> pd.Series:
    cells = Cells.of(tokens)
    spellings = cells.spellings.to_pylist()
    texts = ["" if token == "?" else _unquoted(token).strip() for token in spellings]
    if attribute.date_format:
        dates = pd.to_datetime(pd.Series(texts), format=attribute.date_format, errors="coerce")
        if dates.count() == sum(map(bool, texts)):
            return pd.Series(dates.to_numpy()[cells.codes])
    if attribute.kind in ("string", "date"):
        return pd.Series(np.array(texts, dtype=object)[cells.codes], dtype="str")
    if attribute.kind == "nominal":
        states = pd.Index(attribute.states, dtype="str")
        places = states.get_indexer(pd.Index(texts))
        values = pd.Series(pd.Categorical.from_codes(places[cells.codes], states))
        expected = f"none of its states, {quoted(attribute.states, 6)}"
    else:
        unquoted = Cells.of(texts)
        values = pd.Series(unquoted.numbers(".").values[unquoted.codes][cells.codes])
        expected = "no number"
    is_stray = values.isna().to_numpy() & np.array(list(map(bool, texts)))[cells.codes]
    if is_stray.any():
        row = int(is_stray.argmax())
        raise BncoreError(f'row {lines[row]}: {tokens[row]} in "{attribute.name}" is {expected}')
    return values


def from_arff(text: str, name: str) -> Declared:
    attributes: list[_Attribute] = []
    rows: list[list[str]] = []
    lines: list[int] = []
    in_data = False
    for number, line in enumerate(text.split("\n"), 1):
        if not (tokens := _tokens(line)):
            continue
        try:
            if in_data:
                rows.append(_row(tokens, attributes))
                lines.append(number)
            elif tokens[0].lower() == "@attribute":
                attributes.append(_attribute(tokens))
        except BncoreError as error:
            raise BncoreError(f'"{name}", row {number}: {error}.') from None
        if not in_data and tokens[0].lower() == "@data":
            check_extent(text.count("\n"), len(attributes))
            in_data = bool(attributes)
    if not rows:
        raise BncoreError(f'"{name}" needs attributes, then @data, then rows.')
    *by_attribute, weights = zip(*rows, strict=True)
    is_weighted = set(weights) != {"1"}
    if is_weighted:
        attributes.append(_Attribute(_WEIGHT, "numeric", []))
        by_attribute.append(weights)
    try:
        columns = [_column(*pair, lines) for pair in zip(attributes, by_attribute, strict=True)]
    except BncoreError as error:
        raise BncoreError(f'"{name}", {error}.') from None
    frame = pd.concat(columns, axis=1).set_axis([each.name for each in attributes], axis=1)
    return Declared(frame, lines=np.array(lines), weights=_WEIGHT if is_weighted else None)
