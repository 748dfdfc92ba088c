"""Starting a bot, in a process that is already confined."""

import multiprocessing
import os
import py_compile
import random
import runpy
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from typing import NoReturn

from arena.errors import ArenaError
from arena.samples import samples
from arena.sdk import Bot, Failure, lines, load_bot, prepare
from arena.sdk.workdir import workdir_of

from .order import BOT, BUILD, SCRATCH, Order, Style

_POLL_SECONDS = 0.005


def warm_up() -> None:
    """In the fork server: do once what every Python bot would do."""
    for name in samples():
        load_bot(name)
    import_module("arena.sdk.bot_file")
    lines.rehearse()
    # Python 3.14's own default, a fork server, would need `listen` and SIGCHLD.
    if multiprocessing.get_all_start_methods()[0] != "fork":
        multiprocessing.set_start_method("fork")
        choose = partial(multiprocessing.set_start_method, force=True)
        multiprocessing.set_start_method = choose  # A bot may still name one.


def run(order: Order) -> int:
    """Returns the exit status. The next game waits for this, so Python is not left to tidy up."""
    os.environ.update(order.environment)
    if order.style == "build":
        Path(SCRATCH + BUILD).mkdir()
    if order.style in ("command", "build"):
        _execute(*order.command)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Otherwise all seats would draw the same numbers. Python seeds its own generator at a fork.
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(random.getrandbits(32))
    sys.argv = list(order.command)
    try:
        _IN_PYTHON[order.style](*order.command)
    except ArenaError as error:
        if error.__cause__:
            print(Failure.of(error.__cause__).traceback, end="", file=sys.stderr)
        print(error, file=sys.stderr)
        return 1
    except SystemExit as leaving:
        if isinstance(leaving.code, int | None):
            return leaving.code or 0
        print(leaving.code, file=sys.stderr)
        return 1
    return 0


def _execute(*command: str) -> NoReturn:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execv(command[0], command)
    except FileNotFoundError:
        cause = "the loader or interpreter that it names is not here"
    except OSError as error:
        cause = str(error.strerror)
    print(f"cannot start {command[0]}: {cause}", file=sys.stderr)
    os._exit(1)


def _load(bot: str) -> type[Bot]:
    prepare(bot_class := load_bot(bot, folder=Path.cwd()))
    if workdir := workdir_of(bot_class):
        workdir.enter()
    return bot_class


def _play_over_lines(bot: str) -> None:
    # The lines are kept to ourselves, so that the bot may print, and that goes to its log.
    told, answers = os.dup(0), os.dup(1)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    lines.play(_load(bot), os.fdopen(told, encoding="utf-8"), os.fdopen(answers, "wb", 0))


def _play_over_grpc(bot: str) -> None:
    import asyncio

    from arena.sdk.connection import Connection
    from arena.sdk.running import bots_endpoint

    async def play_once(connection: Connection) -> None:
        playing = asyncio.create_task(connection.play())
        while not connection.open_tables and not playing.done():
            await asyncio.wait([playing], timeout=_POLL_SECONDS)
        connection.leave()
        await playing

    asyncio.new_event_loop().run_until_complete(play_once(Connection(_load(bot), bots_endpoint())))


def _run_script(file: str) -> None:
    sys.path.insert(0, str(Path(file).parent))
    runpy.run_path(file, run_name="__main__")


def _write_bytecode(*files: str) -> None:
    """An upload never changes, so this need never be checked against its source."""
    for file in files:
        with suppress(py_compile.PyCompileError):  # It will say so if it is imported.
            py_compile.compile(
                f"{BOT}/{file}",
                cache_from_source(f"{SCRATCH}{BUILD}/{file}"),
                doraise=True,
                invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
            )


_IN_PYTHON: dict[Style, Callable[..., None]] = {
    "bytecode": _write_bytecode,
    "bot": _play_over_lines,
    "grpc bot": _play_over_grpc,
    "script": _run_script,
}
