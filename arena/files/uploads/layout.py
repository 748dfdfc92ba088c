"""How a bot's files are meant to be run, as far as reading them tells."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from arena.files.languages import Language
from arena.files.text import decoded
from arena.files.uploads.members import VENV_MARK, is_litter
from arena.units import MIB

NOT_ITS_OWN = re.compile(r"(.*/)?((tests?|node_modules)/.*|test_[^/]*|[^/]*_test\.py|conftest\.py)")
"""The paths of tests and of other people's packages."""

_LONGEST_READ, _ALL_READ, _MOST_FILES = MIB, 16 * MIB, 20_000
_TEXT = re.compile(r"""["']((?:\./)?[\w-][\w. /-]{0,200})(["'{%])""")
_SDK = re.compile(r"^[ \t]*(from|import) (arena\.sdk|arena\.local|arena import|sample_bots)", re.M)
_GRPC = re.compile(r"^[ \t]*(from|import) (grpc\b|arena\.sdk\.connection)", re.M)
_RUN = re.compile(r"^from arena\.sdk import [^\n]{0,200}\b(run\b|\()|\bsdk\.run\(", re.M)
_IMPORT = re.compile(r"^[ \t]*(?:from|import) +(\w[\w., ]{0,200})", re.M)

Sources = dict[str, str]
"""The text of each file, by its path in the bot's folder."""


def read_sources(root: Path, suffixes: tuple[str, ...] = (".py",), *, deep: bool = True) -> Sources:
    """The bot's own files with such a suffix, within bounds. The shallowest are read first."""
    sources, room = {}, _ALL_READ
    for file in _files(root, deep):
        path = file.relative_to(root).as_posix()
        if path.lower().endswith(suffixes) and not NOT_ITS_OWN.fullmatch(path) and room > 0:
            sources[path] = read_source(file)
            room -= len(sources[path])
    return sources


def read_source(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            return decoded(opened.read(_LONGEST_READ)) or ""
    except OSError:
        return ""


def working_folder(root: Path, entry: str, sources: Sources) -> Path:
    """The top of a bot's files, unless the data that it names is only nearer to its entry.

    So a bot finds the file beside it even if it was packed with a README above it.
    """
    folders = down_to(root, root / entry)
    return (folder_of_data(folders, sources) if folders[1:] else None) or root


def folder_of_data(folders: Sequence[Path], sources: Sources) -> Path | None:
    """The first in which one of the sources' strings, as a relative path, leads to data."""
    texts = {each for source in sources.values() for each in _TEXT.findall(source)}
    for folder in folders:
        if any(_names_data(folder, text, whole=end in "\"'") for text, end in texts):
            return folder
    return None


def has_data(folder: Path) -> bool:
    return any(not file.name.endswith(".py") for file in _files(folder, deep=False))


def down_to(root: Path, file: Path) -> list[Path]:
    """The root, and then the folders from the file's own up to it."""
    return [root, *(each for each in file.parents if root in each.parents)]


def python_style(entry: str, sources: Sources) -> Literal["bot", "grpc bot", "script"]:
    """A `Bot` class; one that makes its own connection; or a program that reads lines itself."""
    if any(map(_GRPC.search, sources.values())):
        return "grpc bot"
    own = sources.get(entry, "")
    if "isready" in own and not any(map(_SDK.search, sources.values())):
        return "script"
    runs = _RUN.search(own) and re.search(r"\brun\(", own)
    return "grpc bot" if runs and "__main__" not in own else "bot"


def imported_by(sources: Sources) -> set[str]:
    """The top-level modules that Python sources name."""
    listed = (names for source in sources.values() for names in _IMPORT.findall(source))
    parts = (part for names in listed for part in names.partition(" import")[0].split(","))
    return {part.strip().partition(" ")[0].partition(".")[0] for part in parts} - {""}


def to_compile(language: Language, entry: str, sources: Sources) -> list[str]:
    """The entry, and each other source that is neither a program of its own nor included by it."""
    own = sources.get(entry, "")
    return [entry] + [
        path
        for path, source in sorted(sources.items())
        if path != entry and not re.search(language.main, source)
        if not re.search(rf'#include *"([^"\n]{{0,200}}/)?{re.escape(Path(path).name)}"', own)
    ]


def main_name(language: Language, entry: str, sources: Sources) -> str:
    """Such as a Java class with its package: the last of each kind of name before its `main`."""
    source = sources.get(entry, "")
    before = source[: main.start()] if (main := re.search(language.main, source)) else source
    found = [re.findall(pattern, before, re.MULTILINE)[-1:] for pattern in language.names]
    if not (found and found[-1]):
        found[-1:] = [[Path(entry).stem]]
    return ".".join(name for names in found for name in names)


def _files(root: Path, deep: bool) -> Iterator[Path]:
    folders, seen = [root], 0
    for folder in folders:
        for each in _listing(folder):
            if (seen := seen + 1) > _MOST_FILES:
                return
            if is_litter(each.name):
                continue
            if each.is_file():
                yield Path(each)
            elif deep and each.is_dir(follow_symlinks=False) and not Path(each, VENV_MARK).exists():
                folders.append(Path(each))


def _listing(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda each: each.name)
    except OSError:
        return []


def _names_data(folder: Path, text: str, *, whole: bool) -> bool:
    """Whether a string, or the fixed start of one that is formatted, names something but code."""
    if ".." in text:
        return False
    path = folder / text
    if whole and not os.path.exists(path):  # noqa: PTH110 (pathlib's would raise for a long name)
        return False
    if whole or text.endswith("/"):
        return _holds_data(path)
    near = (each for each in _listing(path.parent) if each.name.startswith(path.name))
    return any(_holds_data(Path(each)) and not is_litter(each.name) for each in near)


def _holds_data(path: Path) -> bool:
    """A folder with Python in it is more likely named as a package, or by chance."""
    if os.path.isdir(path):  # noqa: PTH112
        return not any(each.name.endswith(".py") for each in _listing(path))
    return os.path.isfile(path) and path.suffix != ".py"  # noqa: PTH113
