"""Names in URLs: `{{ name | segment }}` writes one, and `{bot:name}` in a route reads it."""

import re
from urllib.parse import quote

from starlette.convertors import Convertor, register_url_convertor

# Percent signs will not do for these: servers decode `%2F` before they route, browsers drop
# `%2E%2E` with the segment before it, and some proxies decode twice.
_AWKWARD = re.compile(r"[/\\.%~]")
_ESCAPED = re.compile("~(2F|5C|2E|25|7E)")


def segment(name: str) -> str:
    return quote(_AWKWARD.sub(lambda found: f"~{ord(found[0]):02X}", name), safe="")


class _Name(Convertor[str]):
    regex = "[^/]+"

    def convert(self, value: str) -> str:
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)

    def to_string(self, value: str) -> str:
        return segment(value)


class _Count(Convertor[int]):
    """Starlette's `int` fails on a number with thousands of digits."""

    regex = "[0-9]{1,9}"

    def convert(self, value: str) -> int:
        return int(value)

    def to_string(self, value: int) -> str:
        return str(value)


register_url_convertor("name", _Name())
register_url_convertor("count", _Count())
