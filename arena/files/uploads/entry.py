"""Finding the file that starts a bot, by reading and never by importing."""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from arena.errors import InvalidInput, did_you_mean, listed, quoted
from arena.files.languages import Languages, language_of
from arena.files.text import decoded
from arena.files.uploads.layout import NOT_ITS_OWN
from arena.files.uploads.members import Member, parts_of
from arena.units import MIB

_USUAL = (r"bot\.py", r"main\.py")
_USUAL_SOURCE = tuple(rf"(?i)(src/)?{name}\.\w+" for name in ("bot", "main", "index"))
_BOT_OF_OURS = re.compile(r"arena\.(.+\.)?\w*Bot|Bot|sample_bots\..+")
_LOOKS_LIKE_A_BOT = re.compile(r"^class\b.{0,200}Bot\b|^from sample_bots\b", re.MULTILINE)
_LONGEST_PARSED = MIB // 4
"""A syntax tree can be hundreds of times the size of its source."""
_LONGEST_READ, _ALL_READ = 4 * MIB, 16 * MIB

_Texts = list[tuple[Member, str]]

_HEAD_BYTES = 4096
_PROCESSORS = {
    (3, 32): "i686",
    (21, 64): "ppc64le",
    (22, 64): "s390x",
    (40, 32): "armv7l",
    (62, 64): "x86_64",
    (183, 64): "aarch64",
    (243, 64): "riscv64",
    (258, 64): "loongarch64",
}
"""By ELF's number and word size, as Linux's `uname -m` names them."""
_LINUX_ABIS = (0, 3)
_RUNNABLE_TYPES = (2, 3)
_MACH_O = tuple(map(bytes.fromhex, ("cffaedfe", "cefaedfe", "feedfacf", "feedface", "cafebabe")))
_NO_PROGRAM = re.compile(r".*\.(so(\.\d+)*|dll|pyd|dylib|class)", re.IGNORECASE)


class EntryPoint(NamedTuple):
    path: str
    processor: str = ""
    """Empty if it runs on any."""
    language: str = ""


class ProgramKind(NamedTuple):
    """As its first bytes tell, since a zip often loses the executable bit."""

    system: str
    processor: str = ""
    """Empty for a script, and for a program of another system."""


_SCRIPT = ProgramKind("Linux")


class _Class(NamedTuple):
    file: str
    name: str
    bases: set[str]
    """With the modules that they were imported from."""


def find_entry(members: Sequence[Member], given: str, known: Languages) -> EntryPoint:
    if not members:
        raise InvalidInput("the upload holds no files")
    if given:
        return _entry(_named(members, given), known)
    if len(members) == 1:
        return _entry(members[0], known)
    match _candidates([each for each in members if not NOT_ITS_OWN.fullmatch(each.path)], known):
        case [only]:
            return _entry(only, known)
        case []:
            if notebook := next(filter(_is_notebook, members), None):
                raise notebook_refusal(notebook.path)
            raise InvalidInput(
                "the upload holds no bot: no Python file with a subclass of Bot, no bot.py or "
                "main.py, no source with a main, and no executable. Name its file with --entry"
            )
        case several:
            names = listed([each.path for each in several], most=4)
            raise InvalidInput(f"the upload holds several bots ({names}): choose one with --entry")


def _named(members: Sequence[Member], given: str) -> Member:
    """The name may start with folders that only wrapped the upload."""
    parts, by_parts = parts_of(given), {each.parts: each for each in members}
    for start in range(len(parts)):
        if member := by_parts.get(parts[start:]):
            return member
    near = did_you_mean(given[:100], (each.path for each in members))
    raise InvalidInput(f"the upload has no file {quoted(given)} to be its entry{near}")


def _candidates(own: Sequence[Member], known: Languages) -> list[Member]:
    python = _read([each for each in own if _is_python(each)])
    if bots := _python_bots(python):
        return _usual(bots, _USUAL) or (bots if len(bots) == 1 else _choosing(python, bots) or bots)
    sources = _read([each for each in own if language_of(each.path, known)])
    mains = [
        each for each, text in sources if re.search(known[language_of(each.path, known)].main, text)
    ]
    mains = _usual(mains, _USUAL_SOURCE) or mains
    # Source that reads lines comes before a copy that was built from it, or a script beside it.
    if mains and any("isready" in text for _, text in sources):
        return mains
    scripts = [each for each, text in python if "isready" in text]
    return _usual(scripts, _USUAL) or _usual(own, _USUAL) or _programs(own) or scripts or mains


def _usual(members: Sequence[Member], names: Sequence[str]) -> list[Member]:
    return [each for name in names for each in members if re.fullmatch(name, each.path)][:1]


def _choosing(python: _Texts, bots: Sequence[Member]) -> list[Member]:
    """A file of the usual name that only imports its class, from one of several."""
    modules = "|".join(re.escape(each.parts[-1][:-3]) for each in bots)
    imports = re.compile(rf"^from +[\w.]*\b({modules}) +import\b", re.MULTILINE)
    return _usual([each for each, text in python if imports.search(text)], _USUAL)


def notebook_refusal(path: str) -> InvalidInput:
    name = quoted(path, 200)
    return InvalidInput(
        f"{name} is a notebook: export it with `jupyter nbconvert --to script {name}` or, in "
        "Colab, File > Download > Download .py, keep only the bot's own cells, and name that file"
    )


def _is_notebook(member: Member) -> bool:
    return member.path.lower().endswith(".ipynb")


def _entry(member: Member, known: Languages) -> EntryPoint:
    if _is_python(member):
        return EntryPoint(member.path)
    if _is_notebook(member):
        raise notebook_refusal(member.path)
    name = quoted(member.path)
    if language := language_of(member.path, known):
        return EntryPoint(member.path, language=language)
    if not (program := program_of(member)):
        suffixes = ", ".join(each.suffixes[0] for each in known.values())
        raise InvalidInput(
            f"{name} is no bot: submit a .py file, source ({suffixes}), a Linux executable, a "
            "folder or a zip"
        )
    if program.system != "Linux":
        raise InvalidInput(
            f"{name} is a program for {program.system}, and uploads run on Linux: "
            "`arena runtime` says what to build it for"
        )
    return EntryPoint(member.path, program.processor)


def _is_python(member: Member) -> bool:
    return member.path.lower().endswith(".py")


def program_of(member: Member) -> ProgramKind | None:
    return program_in(member.path, member.head(_HEAD_BYTES))


def _programs(members: Sequence[Member]) -> list[Member]:
    """Those for Linux; else those for other systems, to say so; else scripts."""
    others = (each for each in members if not _is_python(each))
    found = [(each, kind) for each in others if (kind := program_of(each))]
    return (
        [each for each, kind in found if kind.processor]
        or [each for each, kind in found if kind != _SCRIPT]
        or [each for each, _ in found]
    )


def _read(files: Sequence[Member]) -> _Texts:
    """As many as there is room for. Those nearest to the top are read first."""
    texts, room = [], _ALL_READ
    for file in sorted(files, key=lambda each: len(each.parts)):
        if (room := room - min(file.size, _LONGEST_READ)) < 0:
            break
        texts.append((file, decoded(file.head(_LONGEST_READ)) or ""))
    return sorted(texts, key=lambda each: each[0].path)


def _python_bots(python: _Texts) -> list[Member]:
    """The files with a subclass of Bot."""
    classes: list[_Class] = []
    found: set[str] = set()
    for file, source in python:
        if len(source) <= _LONGEST_PARSED and (tree := _parsed(source)):
            classes += _classes(file.path, tree)
        elif _LOOKS_LIKE_A_BOT.search(source):
            found.add(file.path)  # Or else a slip in it would have an old copy beside it play.
    found |= {bot.file for bot in _bots_among(classes)}
    return [file for file, _ in python if file.path in found]


def _parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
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


def program_in(path: str, head: bytes) -> ProgramKind | None:
    """None for a library, and for anything else that cannot be started."""
    if _NO_PROGRAM.fullmatch(path):
        return None
    if head.startswith(b"\x7fELF") and len(head) >= 20:
        return _elf(head)
    if head.startswith(b"MZ") and head.startswith(b"PE\0\0", int.from_bytes(head[60:64], "little")):
        return ProgramKind("Windows")
    if head.startswith(_MACH_O):
        return ProgramKind("macOS")
    return _SCRIPT if head.startswith(b"#!") else None


def _elf(head: bytes) -> ProgramKind | None:
    order: Literal["big", "little"] = "big" if head[5] == 2 else "little"
    if int.from_bytes(head[16:18], order) not in _RUNNABLE_TYPES:
        return None
    if head[7] not in _LINUX_ABIS:
        return ProgramKind("another kind of Unix")
    machine, bits = int.from_bytes(head[18:20], order), 32 * head[4]
    return ProgramKind("Linux", _PROCESSORS.get((machine, bits), f"ELF machine {machine}"))
