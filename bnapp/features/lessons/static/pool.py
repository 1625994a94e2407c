"""JSON in which equal parts are held once. A slider's views differ in a few numbers only."""

import json
from typing import Any


def pooled(value: dict[str, Any]) -> list[Any]:
    """Every different list and dict in `value`, each after its parts; `value` itself is last.

    Inside an entry, `[n]` stands for entry n. assets/web/lessons/static/pool.js undoes this.
    """
    entries: list[Any] = []
    places: dict[str, int] = {}

    def add(part: Any) -> Any:
        entry: Any
        if isinstance(part, dict):
            entry = {key: add(each) for key, each in part.items()}
        elif isinstance(part, list | tuple):
            entry = [add(each) for each in part]
        else:
            return part
        place = places.setdefault(json.dumps(entry), len(entries))
        if place == len(entries):
            entries.append(entry)
        return [place]

    add(value)
    return entries
