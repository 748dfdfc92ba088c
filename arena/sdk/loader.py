"""From what an author types to a `Bot` class that is ready to play."""

import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from difflib import get_close_matches
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import TypeVar
from weakref import WeakKeyDictionary, WeakSet

from arena.errors import InvalidInput, NotFound, did_you_mean, one_line, quoted
from arena.games.registry import base_name
from arena.names import check_name
from arena.rules import GAMES
from arena.samples import samples
from arena.sdk.bot import Bot
from arena.sdk.failures import Failure
from arena.sdk.imports import SAMPLES, Imports, OwnImports
from arena.sdk.parameters import (
    copy_of,
    read_parameters,
    set_parameters,
    split_parameters,
    version_with,
)
from arena.sdk.workdir import Workdir, restoring_cwd, set_workdir, workdir_of

_T = TypeVar("_T")
_MODULE = r"(\w+(\.\w+)*)?"
_GAME = r"\*|[\w.-]+(:(\*|[\w.-]+))?"
_NAME_A_PROGRAM = (
    "name an executable as pipe:COMMAND if it reads lines, or as exec:COMMAND if it speaks gRPC"
)
_MISSPELT = 0.85
"""How like one of Pinochle's names a word must be, to be taken for a slip and not another game."""

_prepared: WeakSet[type[Bot]] = WeakSet()
_hashes: WeakKeyDictionary[type[Bot], str] = WeakKeyDictionary()


def load_bot(spec: str, *, folder: Path | None = None, apart: bool = False) -> type[Bot]:
    """The bot named by a sample's name, `file.py`, `file.py:Class`, a folder or `module:Class`.

    `?NAME=VALUE,NAME=VALUE` after any of them sets class attributes, for this bot alone.
    A file is run in `folder`, which by default is where its relative paths lead to data.
    A bot that is loaded `apart` has modules of its own, which are in use while its workdir is.
    """
    spec, given = split_parameters(spec)
    if (apart or given) and spec not in samples():
        return _load_apart(spec, given, folder)
    bot_class = _untouched_sample(spec) if apart else _find(spec, folder)
    return with_parameters(bot_class, given) if given else bot_class


def with_parameters(bot_class: type[Bot], given: Mapping[str, object]) -> type[Bot]:
    """A subclass with those attributes, each read as the type of its present value."""
    copy = copy_of(bot_class)
    _set(copy, version_of(bot_class), given)
    return copy


def _set(bot_class: type[Bot], version: str, given: Mapping[str, object]) -> None:
    values = read_parameters(bot_class, given)
    set_parameters(bot_class, values)
    bot_class.version = version_with(version, values)


def _load_apart(spec: str, given: Mapping[str, str], folder: Path | None) -> type[Bot]:
    package = re.fullmatch(r"(\w+)(\.\w+)*(?<!\.py):\w+", spec)
    imports = OwnImports(package[1] if package else "")
    with restoring_cwd():
        imports.enter()
        bot_class = _find(spec, folder)
        workdir = workdir_of(bot_class)
        if not workdir or workdir.imports is not imports:
            workdir = Workdir()
    if not imports.owns(bot_class.__module__):  # Others may be using the class itself.
        bot_class = with_parameters(bot_class, given)
    elif given:  # Not on a subclass, since its code may name the class, as in `Mine.depth`.
        _set(bot_class, version_of(bot_class), given)
    set_workdir(bot_class, workdir)
    return bot_class


@cache
def _untouched_sample(name: str) -> type[Bot]:
    """A copy that no bot can import. It needs no workdir, as it neither imports nor reads later."""
    with restoring_cwd():
        OwnImports().enter()
        return _find(name, None)


def _find(spec: str, folder: Path | None) -> type[Bot]:
    source, _, name = spec.rpartition(":")
    if not source or not name.isidentifier():  # A Windows path has a colon too.
        source, name = spec, ""
    workdir = None
    is_folder = not name and os.path.isdir(source) and source not in samples()  # noqa: PTH112
    if source.lower().endswith((".py", ".ipynb")) or is_folder or not re.fullmatch(_MODULE, source):
        module, workdir = _from_file(source, folder)
    elif name:
        Imports.present.search_in(Path.cwd())
        module = _from_module(source)
    else:
        source, name = _sample(spec)
        module = _from_module(source)
    bot_class = _named(module, name, source) if name else _only_bot(module, source)
    _check(bot_class)
    if workdir and not is_ours(bot_class):
        set_workdir(bot_class, workdir)
        workdir.modules.append(sys.modules.get(bot_class.__module__, module))
    return bot_class


def prepare(bot_class: type[Bot]) -> None:
    """Check the class and call its `load`, once in a process."""
    if bot_class in _prepared:
        return
    _check(bot_class)
    with workdir.loading() if (workdir := workdir_of(bot_class)) else nullcontext():
        _attempt(bot_class.load, f"{bot_class.__name__}.load() failed")
    _prepared.add(bot_class)


def games_of(bot_class: type[Bot]) -> tuple[str, ...]:
    """The games that the bot plays, without options; empty for all of Pinochle.

    They need not be installed, so whether another game exists is for the arena to say.
    """
    games = bot_class.games
    try:
        games = (games,) if isinstance(games, str) else tuple(map(str, games))
    except TypeError:
        raise InvalidInput(f"{bot_class.__name__}.games must be a list of games' names") from None
    for game in games:
        if game in GAMES:
            continue
        if get_close_matches(game, GAMES, 1, _MISSPELT) or not re.fullmatch(_GAME, base_name(game)):
            hint = did_you_mean(game, GAMES) or f": they are {', '.join(GAMES)}"
            raise InvalidInput(f"{bot_class.__name__}.games: {quoted(game)} is not a game{hint}")
    return tuple(map(base_name, games))


def version_of(bot_class: type[Bot]) -> str:
    """The bot's own label, or else a hash of its name and file; empty if it has neither."""
    if bot_class.version:
        return check_name(str(bot_class.version), "version")
    if bot_class not in _hashes:
        _hashes[bot_class] = _hash_of(bot_class)
    return _hashes[bot_class]


def _hash_of(bot_class: type[Bot]) -> str:
    file = getattr(sys.modules.get(bot_class.__module__), "__file__", None)
    if not file or not Path(file).is_file():
        return ""
    from arena.sdk.bot_file import read_source

    # An editor that tidies the ends of lines must not cost a bot its rating.
    lines = filter(None, map(str.rstrip, read_source(Path(file)).splitlines()))
    return sha256("\n".join([bot_class.__name__, *lines]).encode()).hexdigest()[:8]


def _sample(name: str) -> tuple[str, str]:
    if name in samples():
        return samples()[name]
    files = [path.name for path in Path().glob("*.py")]
    raise NotFound(
        f"there is no bot {quoted(name)}: name a sample ({', '.join(samples())}), "
        f"a .py file or module:Class{did_you_mean(name, [*samples(), *files])}"
    )


def _from_file(text: str, folder: Path | None) -> tuple[ModuleType, Workdir]:
    from arena.files.uploads.entry import notebook_refusal, program_in
    from arena.sdk.bot_file import import_file, read_source

    path = Path(text).expanduser()
    try:
        if path.is_dir():
            path, folder = _in_folder(path, folder)
        if not path.exists():
            near = did_you_mean(path.name, (each.name for each in path.parent.glob("*.py")))
            raise NotFound(f"there is no file {quoted(text, 200)}{near}")
        if not path.name.lower().endswith(".py") and path.is_file():
            with path.open("rb") as file:
                if b"\0" in (head := file.read(1024)) and program_in(path.name, head):
                    raise InvalidInput(f"{quoted(text, 200)} is not in Python: {_NAME_A_PROGRAM}")
    except OSError as error:
        raise InvalidInput(f"cannot read {quoted(text)}: {error.strerror}") from None
    if path.suffix.lower() == ".ipynb":
        raise notebook_refusal(text)
    source = read_source(path)
    return _attempt(lambda: import_file(path, source, folder), f"{text} does not import")


def _in_folder(path: Path, folder: Path | None) -> tuple[Path, Path]:
    """The entry and the working folder that it would have as an upload."""
    from arena.files.uploads import layout
    from arena.files.uploads.archive import entry_in

    root, entry = entry_in(path.absolute())
    if not entry.lower().endswith(".py"):
        raise InvalidInput(
            f"the bot in {quoted(str(path))} is {quoted(entry)}, which is not in Python: "
            f"{_NAME_A_PROGRAM}"
        )
    return root / entry, folder or layout.working_folder(root, entry, layout.read_sources(root))


def _from_module(name: str) -> ModuleType:
    return _attempt(lambda: importlib.import_module(name), f"{name} does not import")


def _attempt(call: Callable[[], _T], what: str) -> _T:
    """Turn a failure of the author's code into one line, with its file and line."""
    try:
        return call()
    except (Exception, SystemExit) as error:
        failure = Failure.of(error)
        place = f" ({one_line(failure.place, 500)})" if failure.place else ""
        raise InvalidInput(f"{one_line(what, 500)}: {failure.error}{place}") from error


def _is_bot(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Bot)


def is_ours(bot_class: type[Bot]) -> bool:
    return bot_class.__module__.partition(".")[0] in ("arena", SAMPLES)


def _named(module: ModuleType, name: str, source: str) -> type[Bot]:
    if not hasattr(module, name):
        bots = [each for each, value in vars(module).items() if _is_bot(value)]
        raise NotFound(f"{source} has no class {name}{did_you_mean(name, bots)}")
    found: type[Bot] = getattr(module, name)
    return found


def _only_bot(module: ModuleType, source: str) -> type[Bot]:
    named: list[type[Bot]] = [
        value for value in vars(module).values() if _is_bot(value) and not is_ours(value)
    ]
    # With none of its own, it is an entry that imports its class.
    own = [bot for bot in named if bot.__module__ == module.__name__] or named
    # A base class with no `move` is not a second bot; if it is all there is, `_check` says why not.
    bots = list(dict.fromkeys(bot for bot in own if not inspect.isabstract(bot))) or own[-1:]
    if not bots:
        raise InvalidInput(f"{source} holds no bot: define a subclass of arena.sdk.Bot in it")
    if len(bots) > 1:
        names = [bot.__name__ for bot in bots]
        raise InvalidInput(
            f"{source} holds several bots ({', '.join(names)}): choose, as in {source}:{names[-1]}"
        )
    return bots[0]


def _check(bot_class: type[Bot]) -> None:
    if not _is_bot(bot_class):
        name = getattr(bot_class, "__name__", f"an object of type {type(bot_class).__name__}")
        raise InvalidInput(f"{name} is not a subclass of arena.sdk.Bot")
    name = bot_class.__name__
    if inspect.isabstract(bot_class):
        missing = ", ".join(sorted(bot_class.__abstractmethods__))
        raise InvalidInput(f"{name} does not define the method {missing}")
    for method in ("move", "move_many"):
        if inspect.iscoroutinefunction(getattr(bot_class, method)):
            raise InvalidInput(f"{name}.{method} must be a plain method, not `async`")
    if not inspect.ismethod(bot_class.move_many):
        raise InvalidInput(f"{name}.move_many must be a class method: put @classmethod above it")
    try:
        # Reading a built-in signature would be a quarter of a sandboxed bot's start.
        if any(
            "__init__" in vars(each) or "__new__" in vars(each) for each in bot_class.__mro__[:-1]
        ):
            inspect.signature(bot_class).bind()
    except TypeError as error:
        raise InvalidInput(f"{name} must be made with no arguments: {error}") from None
    games_of(bot_class)
    version_of(bot_class)
