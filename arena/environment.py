"""The one way in which an `ARENA_` variable is read. One that is empty counts as not set."""

import os
from dataclasses import fields
from math import inf
from typing import Any

from arena.errors import InvalidInput, quoted


def variable(name: str, *, exact: bool = False) -> str:
    """Without the space around it, unless `exact`, as for a folder, whose name may end in one."""
    text = os.environ.get(name, "")
    return text if exact else text.strip()


def fields_set(kind: type, prefix: str, *, least: int, most: float = inf) -> dict[str, Any]:
    """Those fields of a dataclass whose variables are set. Its numbers have these bounds."""
    values: dict[str, Any] = {}
    for field in fields(kind):
        if not (text := variable(name := prefix + field.name.upper())):
            continue
        if field.type is str:
            values[field.name] = text
        elif field.type is bool:
            if text not in ("0", "1"):
                raise InvalidInput(f"{name} must be 1 or 0, not {quoted(text)}")
            values[field.name] = text == "1"
        elif text.isdecimal() and least <= float(text) < most + 1:
            values[field.name] = int(text)
        else:
            bounds = f"from {least} to {most:,}" if most < inf else f"of {least} or more"
            raise InvalidInput(f"{name} must be a whole number {bounds}, not {quoted(text)}")
    return values
