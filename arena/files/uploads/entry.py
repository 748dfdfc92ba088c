"""Finding the file that starts a bot, by reading and never by importing."""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from arena.errors import InvalidInput, did_you_mean, quoted
from arena.files.text import decoded
from arena.files.uploads.members import Member, parts_of
from arena.files.uploads.programs import HEAD_BYTES, SCRIPT, Program, program_in
from arena.limits import MIB

_USUAL = ("bot.py", "main.py")
_TEST = re.compile(r"(.*/)?(tests?/.*|test_[^/]*|[^/]*_test\.py|conftest\.py)")
_BOT_OF_OURS = re.compile(r"arena\.(.+\.)?\w*Bot|Bot|sample_bots\..+")
_LOOKS_LIKE_A_BOT = re.compile(r"^class\b.{0,200}Bot\b|^from sample_bots\b", re.MULTILINE)
_LONGEST_PARSED = MIB // 4
"""A syntax tree can be hundreds of times the size of its source."""
_LONGEST_READ, _ALL_READ = 4 * MIB, 16 * MIB


class Entry(NamedTuple):
    path: str
    processor: str = ""
    """Empty if it runs on any."""


class _Class(NamedTuple):
    file: str
    name: str
    bases: set[str]
    """With the modules that they were imported from."""


def find_entry(members: Sequence[Member], given: str = "") -> Entry:
    if not members:
        raise InvalidInput("the upload holds no files")
    if given:
        return _entry(_named(members, given))
    if len(members) == 1:
        return _entry(members[0])
    own = [each for each in members if not _TEST.fullmatch(each.path)]
    bots = _python_bots([each for each in own if _is_python(each)])
    usual = [each for name in _USUAL for each in bots or own if each.path == name]
    match usual[:1] or bots or _programs(own):
        case [only]:
            return _entry(only)
        case []:
            raise InvalidInput(
                "the upload holds no bot: no Python file with a subclass of Bot, no bot.py or "
                "main.py, and no executable. Name its file with --entry"
            )
        case several:
            names = ", ".join(quoted(each.path) for each in several[:4])
            raise InvalidInput(
                f"the upload holds several bots ({names}{', …' if several[4:] else ''}): "
                "choose one with --entry"
            )


def _named(members: Sequence[Member], given: str) -> Member:
    """The name may start with folders that only wrapped the upload."""
    parts, by_parts = parts_of(given), {each.parts: each for each in members}
    for start in range(len(parts)):
        if member := by_parts.get(parts[start:]):
            return member
    near = did_you_mean(given[:100], (each.path for each in members))
    raise InvalidInput(f"the upload has no file {quoted(given)} to be its entry{near}")


def _entry(member: Member) -> Entry:
    if _is_python(member):
        return Entry(member.path)
    name = quoted(member.path)
    if not (program := _program(member)):
        raise InvalidInput(
            f"{name} is no bot: submit a .py file, a Linux executable, a folder or a zip"
        )
    if program.system != "Linux":
        raise InvalidInput(
            f"{name} is a program for {program.system}, and uploads run on Linux: "
            "`arena runtime` says what to build it for"
        )
    return Entry(member.path, program.processor)


def _is_python(member: Member) -> bool:
    return member.path.lower().endswith(".py")


def _program(member: Member) -> Program | None:
    return program_in(member.path, member.head(HEAD_BYTES))


def _programs(members: Sequence[Member]) -> list[Member]:
    """Those for Linux; else those for other systems, to say so; else scripts."""
    found = [(each, kind) for each in members if not _is_python(each) and (kind := _program(each))]
    return (
        [each for each, kind in found if kind.processor]
        or [each for each, kind in found if kind != SCRIPT]
        or [each for each, _ in found]
    )


def _python_bots(files: Sequence[Member]) -> list[Member]:
    """The files with a subclass of Bot. Those nearest to the top are read first."""
    classes: list[_Class] = []
    found: set[str] = set()
    room = _ALL_READ
    for file in sorted(files, key=lambda each: len(each.parts)):
        if (room := room - min(file.size, _LONGEST_READ)) < 0:
            break
        source = decoded(file.head(_LONGEST_READ)) or ""
        if len(source) <= _LONGEST_PARSED and (tree := _parsed(source)):
            classes += _classes(file.path, tree)
        elif _LOOKS_LIKE_A_BOT.search(source):
            found.add(file.path)  # Or else a slip in it would have an old copy beside it play.
    found |= {bot.file for bot in _bots_among(classes)}
    return [file for file in files if file.path in found]


def _parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.lstrip("\ufeff").removesuffix("\x1a"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _classes(file: str, tree: ast.Module) -> Iterable[_Class]:
    origins: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
            origins |= {each.asname or each.name: module + each.name for each in node.names}
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield _Class(file, node.name, {_dotted(base, origins) for base in node.bases})


def _dotted(node: ast.expr, origins: dict[str, str]) -> str:
    names = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    first = origins.get(node.id, node.id) if isinstance(node, ast.Name) else ""
    return ".".join([first, *reversed(names)])


def _bots_among(classes: list[_Class]) -> list[_Class]:
    heirs: dict[str, list[_Class]] = {}
    for each in classes:
        for base in each.bases:
            heirs.setdefault(base.rpartition(".")[2], []).append(each)
    bots = [each for each in classes if any(map(_BOT_OF_OURS.fullmatch, each.bases))]
    for bot in bots:
        bots += heirs.pop(bot.name, ())
    return bots
