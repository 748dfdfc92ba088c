"""TOML as people type and paste it, for a season's settings, house rules and languages."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from arena.errors import InvalidInput, quoted, tamed
from arena.names import fold

_FENCE = re.compile(r"(?m)^```\w*[ \t]*$")
_OPENING_QUOTE = re.compile(r"""(?m)(^|[=\[,]) *[“”„«‘’‚]""")
_CLOSING_QUOTE = re.compile(r"""(?m)[“”»‘’](?=[ \t]*($|[,\]#=]))""")


def parse_toml(text: str, examples: str) -> dict[str, Any]:
    """`examples` are some good lines, for the message about a bad one."""
    # Text pasted from a web page or a word processor has no-break spaces, curly quotes, fences.
    text = _FENCE.sub("", text.replace("\xa0", " "))
    try:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text)
        return tomllib.loads(_CLOSING_QUOTE.sub('"', _OPENING_QUOTE.sub(r'\1"', text)))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        lines = text.split("\n")
        number = int(place[1]) if place else len(lines)
        why = str(error).partition(" (at ")[0][:100].lower()
        if why == "cannot overwrite a value":
            why = "that key is set twice"
        raise InvalidInput(
            f"line {number}, {quoted(lines[number - 1].strip())}, is not TOML ({why}): "
            f"write lines such as {examples}"
        ) from None
    except (RecursionError, ValueError):
        raise InvalidInput("a value is far too long, or too deeply nested") from None


def plain_keys(given: Mapping[str, Any]) -> dict[str, Any]:
    """With each key as `plain_word` spells it."""
    settings = {}
    for typed, value in given.items():
        if (key := plain_word(typed)) in settings:
            raise InvalidInput(f"{tamed(key, 60)} is set twice")
        settings[key] = value
    return settings


def plain_word(text: str) -> str:
    """`Min Bid` and `min-bid` are `min_bid`."""
    return re.sub(r"[\s\u2010-\u2015-]+", "_", fold(text))


def unquoted(value: object) -> object:
    """A whole number that was put in quotes is that number. Anything else stays as it is."""
    is_number = isinstance(value, str) and re.fullmatch(r"\d{1,10}", value.strip())
    return int(str(value)) if is_number else value
