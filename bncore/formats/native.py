"""Our own format, .bn.json. docs/file-format.md is its specification."""

from __future__ import annotations

import json
from dataclasses import asdict, fields
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bncore.errors import BncoreError
from bncore.formats.assembly import Opened, assemble
from bncore.model.coding import Coding
from bncore.model.network import Network, Node

FORMAT = "bncore-network"
VERSION = 1


class _Header(BaseModel):
    format: Literal["bncore-network"]
    version: int = Field(ge=1)


class _Node(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    name: str
    states: tuple[str, ...] = Field(min_length=1)
    parents: tuple[str, ...] = ()
    table: list[list[float]]
    description: str = ""
    position: tuple[float, float] | None = None
    coding: Coding | None = None
    unconfirmed: tuple[str, ...] = ()


class _Scenario(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    name: str
    evidence: dict[str, str | dict[str, float]] = {}
    do: dict[str, str] = {}


class _File(_Header):
    model_config = ConfigDict(extra="forbid", strict=True)

    name: str = ""
    description: str = ""
    scenarios: list[_Scenario] = []
    nodes: list[_Node]


def parse(text: str) -> Opened:
    try:
        version = _Header.model_validate_json(text).version
        if version > VERSION:
            raise BncoreError(
                f"This file has format version {version}, and this release reads up to "
                f"{VERSION}. Upgrade to open it."
            )
        file = _File.model_validate_json(text)
    except ValidationError as error:
        raise BncoreError(f"This is not a valid .bn.json file. {_fault(error, text)}.") from None
    net, notes = assemble([Node(**dict(node)) for node in file.nodes], file.name, file.description)
    for scenario in file.scenarios:
        net = net.add_scenario(**dict(scenario))
    return Opened(net, notes)


def _fault(error: ValidationError, text: str) -> str:
    first = error.errors(include_input=False)[0]
    path = list(first["loc"])
    if len(path) > 2 and path[0] == "nodes":
        path[:2] = [f'node "{json.loads(text)["nodes"][path[1]].get("name", path[1])}"']
    return f"At {' / '.join(map(str, path))}: {first['msg']}" if path else first["msg"]


def dump(net: Network) -> str:
    """The file's text: one line per node, so that versions of it compare well."""
    header: dict[str, object] = {
        "format": FORMAT,
        "version": VERSION,
        "name": net.name,
        "description": net.description,
    }
    if scenarios := net.scenarios:
        header["scenarios"] = [{"name": name, **asdict(each)} for name, each in scenarios.items()]
    lines = [f"  {_json(key)}: {_json(value)}," for key, value in header.items()]
    nodes = ",\n".join(f"    {_json(_entry(net.node(name)))}" for name in net.nodes)
    return "\n".join(["{", *lines, '  "nodes": [', nodes, "  ]", "}\n"])


def _entry(node: Node) -> dict[str, Any]:
    entry = {field.name: getattr(node, field.name) for field in fields(node)}
    entry["table"] = node.table.reshape(-1, len(node.states)).tolist()
    if node.coding:
        entry["coding"] = {key: value for key, value in asdict(node.coding).items() if value}
    return {key: value for key, value in entry.items() if value}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
