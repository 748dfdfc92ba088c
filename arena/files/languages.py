"""The languages whose source is built into a bot. Each is a row of data, and more can be added."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from arena.environment import variable
from arena.errors import InvalidInput, did_you_mean, quoted
from arena.files.settings_file import parse_toml
from arena.files.text import naming, read_text

_Suffix = Annotated[str, Meta(pattern=r"^\.[a-z0-9+]+$")]
_Command = Annotated[tuple[str, ...], Meta(min_length=1)]


class SourceKind(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """As much of a language as it takes to find an upload's entry."""

    title: str
    suffixes: Annotated[tuple[_Suffix, ...], Meta(min_length=1)]
    main: str = "isready"

    def holds(self, path: str) -> bool:
        """Whether the file of that name is source in this language."""
        return path.lower().endswith(self.suffixes)


class Language(SourceKind, frozen=True, kw_only=True):
    """docs/uploads.md#languages explains each field, and what may stand in a command."""

    version: _Command
    run: _Command
    build: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    home: tuple[str, ...] = ()
    files: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for pattern in (self.main, *self.names):
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"{quoted(pattern)} is no regular expression: {error}") from None


Languages = Mapping[str, SourceKind]


@cache
def languages() -> Mapping[str, Language]:
    """By name: the built-in ones, and those that the file in `ARENA_LANGUAGES` adds or replaces."""
    rows = _read((resources.files(__package__) / "languages.toml").read_text(encoding="utf-8"))
    if path := variable("ARENA_LANGUAGES"):
        text = read_text(path)
        with naming(path):
            rows |= _read(text)
    return rows


def offered_by(runtimes: Iterable[Any]) -> Languages:
    """Those of an arena's `Runtime` messages."""
    return {
        each.name: SourceKind(title=each.title, suffixes=tuple(each.suffixes), main=each.main)
        for runtime in runtimes
        for each in runtime.languages
    }


def require_offered(entry: str, offered: Languages) -> None:
    """Refuse source that the arena's runners cannot build."""
    if not language_of(entry, offered) and (name := language_of(entry, languages())):
        others = ", ".join(["Python", *(each.title for each in offered.values())])
        raise InvalidInput(
            f"{quoted(entry)} is in {languages()[name].title}, and no runner of this arena has a "
            f"toolchain for that. They take {others} and Linux executables: ask the organiser"
        )


def language_of(path: str, among: Languages) -> str:
    """The name of the language that the file is in; empty if it is none of them."""
    return next((name for name, language in among.items() if language.holds(path)), "")


def language_named(text: str, among: Languages) -> str:
    """The name of the language that somebody means by its name, its title or a suffix."""
    word = text.strip().lower()
    for name, language in among.items():
        if word in (name, language.title.lower()) or f".{word}" in language.suffixes:
            return name
    hint = did_you_mean(word, among) or f": they are {', '.join(among)}"
    raise InvalidInput(f"{quoted(text)} is not one of the languages{hint}")


def _read(text: str) -> dict[str, Language]:
    rows = {}
    for name, row in parse_toml(text, '[go] and title = "Go"').items():
        if not re.fullmatch(r"[a-z][a-z0-9+_-]{0,39}", name):
            raise InvalidInput(f"the language {quoted(name)} needs a name of one lower-case word")
        try:
            rows[name] = msgspec.convert(row, Language)
        except msgspec.ValidationError as error:
            raise InvalidInput(f"the language {quoted(name)} cannot be read: {error}") from None
    return rows
