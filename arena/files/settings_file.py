"""TOML as people type and paste it, for seasons, assignments, house rules and languages."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

from arena.errors import InvalidInput, about, did_you_mean, either, quoted, tamed
from arena.names import fold

Settings = dict[str, Any]
"""By key. Each value has been checked alone, but not against the others."""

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


def parse_settings(text: str, heading: str, bare: Collection[str], examples: str) -> Settings:
    """Lines of settings, perhaps under a `heading`. Those that are `bare` need no quotes.

    TOML would refuse `deadline = 2030-03-14 23:59` for its lack of seconds, and `allowance = 5m`.
    """
    keys = "|".join(key.replace("_", ".?") for key in bare)
    line = rf"""(?mi)^([ \t]*(?:{keys})[ \t]*=[ \t]*)([\w+-][^"#\\\n]*)"""
    given = plain_keys(parse_toml(re.sub(line, r'\1"\2"', text.replace("\xa0", " ")), examples))
    if list(given) == [heading] and isinstance(given[heading], dict):
        given = given[heading]
    if not given:
        raise InvalidInput(f"there are no settings: write lines such as {examples}")
    return given


def check_settings(
    given: Mapping[str, object],
    of: str,
    keys: Collection[str],
    read: Callable[[str, object], object],
) -> Settings:
    """Each value as `read` gives it from its key and what was typed."""
    settings: Settings = {}
    for typed, value in plain_keys(given).items():
        key = typed.replace("time_zone", "timezone")
        if isinstance(value, dict):
            raise InvalidInput(f"{of} has no tables: remove the heading {quoted(typed)}")
        if key not in keys:
            raise InvalidInput(f"there is no setting {quoted(typed)}{did_you_mean(key[:60], keys)}")
        if key in settings:
            raise InvalidInput(f"{key} is set twice")
        with about(key):
            settings[key] = read(key, value)
    return settings


def plain_keys(given: Mapping[str, Any]) -> dict[str, Any]:
    """With one spelling of each key: `Min Bid` and `min-bid` are `min_bid`."""
    settings = {}
    for typed, value in given.items():
        if (key := _plain_word(typed)) in settings:
            raise InvalidInput(f"{tamed(key, 60)} is set twice")
        settings[key] = value
    return settings


def _plain_word(text: str) -> str:
    return re.sub(r"[\s\u2010-\u2015-]+", "_", fold(text))


def unquoted(value: object) -> object:
    """A whole number that was put in quotes is that number. Anything else stays as it is."""
    is_number = isinstance(value, str) and re.fullmatch(r"\d{1,10}", value.strip())
    return int(str(value)) if is_number else value


def as_text(value: object) -> str:
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    # A number such as 1.10 would not come back as it was typed.
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InvalidInput(f"{_shown(value)} should be one piece of text, in quotes")
    if not (text := str(value).strip()):
        raise InvalidInput("it is empty")
    return text


def as_number(value: object, least: int) -> int:
    value = unquoted(value)
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InvalidInput(f"{_shown(value)} should be a whole number, {least} or more")
    return value


def as_choice(text: str, choices: tuple[str, ...]) -> str:
    word = _plain_word(text)
    for choice in choices:
        if word.replace("_", "") == choice.replace("_", ""):
            return choice
    hint = did_you_mean(word[:60], choices)
    raise InvalidInput(f"{quoted(text)} is not {either(choices)}{hint}")


def _shown(value: object) -> str:
    return quoted(str(value).lower() if isinstance(value, bool) else str(value))
