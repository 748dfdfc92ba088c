"""From what an author types to a `Bot` class that is ready to play."""

import importlib
import inspect
import re
import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from arena.errors import InvalidInput, NotFound, did_you_mean, quoted
from arena.names import check_name
from arena.rules import GAMES
from arena.samples import samples
from arena.sdk.bot import Bot
from arena.sdk.bot_file import import_file, read_source, search_in
from arena.sdk.failures import Failure, one_line

_T = TypeVar("_T")


def load_bot(spec: str) -> type[Bot]:
    """The bot named by a sample's name, `file.py`, `file.py:Class` or `module:Class`."""
    source, _, name = spec.rpartition(":")
    if not source or not name.isidentifier():  # A Windows path has a colon too.
        source, name = spec, ""
    if source.lower().endswith(".py") or not re.fullmatch(r"(\w+(\.\w+)*)?", source):
        module = _from_file(source)
    elif name:
        search_in(Path.cwd())
        module = _from_module(source)
    else:
        source, name = _sample(spec)
        module = _from_module(source)
    bot_class = _named(module, name, source) if name else _only_bot(module, source)
    _check(bot_class)
    return bot_class


@cache
def prepare(bot_class: type[Bot]) -> None:
    """Check the class and call its `load`, once in a process."""
    _check(bot_class)
    _attempt(bot_class.load, f"{bot_class.__name__}.load() failed")


def games_of(bot_class: type[Bot]) -> tuple[str, ...]:
    """The built-in games that the bot plays; empty for all."""
    games = bot_class.games
    try:
        games = (games,) if isinstance(games, str) else tuple(map(str, games))
    except TypeError:
        raise InvalidInput(f"{bot_class.__name__}.games must be a list of games' names") from None
    for game in games:
        if game not in GAMES:
            hint = did_you_mean(game, GAMES) or f": they are {', '.join(GAMES)}"
            raise InvalidInput(f"{bot_class.__name__}.games: {quoted(game)} is not a game{hint}")
    return games


@cache
def version_of(bot_class: type[Bot]) -> str:
    """The bot's own label, or else a hash of its name and file; empty if it has neither."""
    if bot_class.version:
        return check_name(str(bot_class.version), "version")
    file = getattr(sys.modules.get(bot_class.__module__), "__file__", None)
    if not file or not Path(file).is_file():
        return ""
    # An editor that tidies the ends of lines must not cost a bot its rating.
    lines = filter(None, map(str.rstrip, read_source(Path(file)).splitlines()))
    return sha256("\n".join([bot_class.__name__, *lines]).encode()).hexdigest()[:8]


def _sample(name: str) -> tuple[str, str]:
    if name in samples():
        return samples()[name]
    if name and Path(name).is_dir():
        raise _a_folder(name)
    files = [path.name for path in Path().glob("*.py")]
    raise NotFound(
        f"there is no bot {quoted(name)}: name a sample ({', '.join(samples())}), "
        f"a .py file or module:Class{did_you_mean(name, [*samples(), *files])}"
    )


def _from_file(text: str) -> ModuleType:
    path = Path(text).expanduser()
    try:
        if path.is_dir():
            raise _a_folder(text)
        if not path.exists():
            near = did_you_mean(path.name, (each.name for each in path.parent.glob("*.py")))
            raise NotFound(f"there is no file {quoted(text, 200)}{near}")
    except OSError as error:
        raise InvalidInput(f"cannot read {quoted(text)}: {error.strerror}") from None
    source = read_source(path)
    return _attempt(lambda: import_file(path, source), f"{text} does not import")


def _a_folder(text: str) -> InvalidInput:
    return InvalidInput(f"{quoted(text)} is a folder: name the bot's .py file")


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


def _named(module: ModuleType, name: str, source: str) -> type[Bot]:
    if not hasattr(module, name):
        bots = [each for each, value in vars(module).items() if _is_bot(value)]
        raise NotFound(f"{source} has no class {name}{did_you_mean(name, bots)}")
    found: type[Bot] = getattr(module, name)
    return found


def _only_bot(module: ModuleType, source: str) -> type[Bot]:
    own: list[type[Bot]] = [
        value
        for value in vars(module).values()
        if _is_bot(value) and value.__module__ == module.__name__
    ]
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
        inspect.signature(bot_class).bind()
    except TypeError as error:
        raise InvalidInput(f"{name} must be made with no arguments: {error}") from None
    games_of(bot_class)
    version_of(bot_class)
