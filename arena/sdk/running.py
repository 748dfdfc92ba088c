"""Running one bot as a program: until it is refused, or the person asks it to leave."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

from arena.errors import Unauthenticated
from arena.process import collecting_seldom, configure_grpc
from arena.sdk.bot import Bot
from arena.sdk.workdir import restoring_cwd

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from arena.wire.endpoint import Endpoint

_LOOK_SECONDS = 0.1

_log = logging.getLogger("arena.sdk")


def run(
    bot_class: type[Bot], endpoint: "Endpoint | None" = None, tables: int = 1, *, version: str = ""
) -> None:
    """Play in the arena at `endpoint`, by default as the bot whose token is in `ARENA_TOKEN`.

    After Ctrl-C or SIGTERM it finishes the open matches and returns. A second one raises
    `KeyboardInterrupt` at once.
    """
    configure_grpc()
    # Here, so that local play and a bot's own tests never pay for importing them.
    import asyncio

    from arena.sdk.connection import Connection

    endpoint = endpoint or bots_endpoint()
    connection = Connection(bot_class, endpoint, tables=tables, version=version)
    loop = _quickest_loop(endpoint)
    playing = loop.create_task(connection.play())
    asked = False

    def leave() -> None:
        nonlocal asked
        if asked:
            playing.cancel()
            return
        asked = True
        if count := connection.open_tables:
            matches = "the open match" if count == 1 else f"{count} open matches"
            _log.warning("finishing %s; press Ctrl-C again to leave at once", matches)
        connection.leave()

    def interrupt() -> None:
        with suppress(RuntimeError):  # The loop has just closed.
            loop.call_soon_threadsafe(leave)

    def play() -> None:
        with asyncio.Runner(loop_factory=lambda: loop):
            loop.run_until_complete(playing)

    seldom = collecting_seldom() if tables > 1 else nullcontext()
    with _on_interrupt(interrupt), seldom, restoring_cwd(bot_class):
        try:
            _clear_of_any_loop(play)
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None


def bots_endpoint() -> "Endpoint":
    """The arena that the environment names, with a bot's token."""
    from arena.wire.endpoint import Endpoint

    endpoint = Endpoint.find(as_organiser=False)
    if not endpoint.token:
        raise Unauthenticated(
            "set ARENA_TOKEN to the bot's token, which `arena bot register NAME` prints; "
            "for a bot that you have already, `arena token rotate --bot NAME` prints a new one"
        )
    return endpoint


def _quickest_loop(endpoint: "Endpoint") -> "AbstractEventLoop":
    import asyncio

    # A sandbox, which is reached by a Unix socket, lasts one game: a quick start counts for more.
    if sys.platform == "win32" or endpoint.addresses[0].startswith("unix:"):
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def _clear_of_any_loop(call: Callable[[], None]) -> None:
    """Make the call here or, if this thread is running a loop as a notebook's is, in another."""
    import asyncio
    from concurrent import futures

    running = None
    with suppress(RuntimeError):
        running = asyncio.get_running_loop()
    if not running:
        call()
        return
    with futures.ThreadPoolExecutor(1) as thread:
        called = thread.submit(call)
        while not called.done():  # On Windows, no signal is handled during a wait.
            futures.wait([called], _LOOK_SECONDS)
        called.result()


@contextmanager
def _on_interrupt(call: Callable[[], object]) -> Iterator[None]:
    def handle(*_: object) -> None:
        call()

    def in_a_child() -> None:
        # Otherwise a bot's pool of processes would wait for ever for the workers that it ends.
        if signal.getsignal(signal.SIGTERM) is handle:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    # Not the loop's own signal handlers, which Windows lacks. Only the main thread may set any.
    main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=in_a_child)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
