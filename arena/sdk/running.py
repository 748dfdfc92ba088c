"""Running one bot as a program: until it is refused, or the person asks it to leave."""

import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from arena.errors import Unauthenticated
from arena.garbage import collect_seldom
from arena.sdk.bot import Bot

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from arena.wire.endpoint import Endpoint

_log = logging.getLogger("arena.sdk")


def run(
    bot_class: type[Bot], endpoint: "Endpoint | None" = None, tables: int = 1, *, version: str = ""
) -> None:
    """Play in the arena at `endpoint`, by default as the bot whose token is in `ARENA_TOKEN`.

    After Ctrl-C or SIGTERM it finishes the open matches and returns. A second one raises
    `KeyboardInterrupt` at once.
    """
    # Here, so that local play and a bot's own tests never pay for importing them.
    import asyncio

    from arena.sdk.connection import Connection

    endpoint = endpoint or bots_endpoint()
    connection = Connection(bot_class, endpoint, tables=tables, version=version)
    if tables > 1:
        collect_seldom()
    asked = False

    def leave(playing: asyncio.Task[None]) -> None:
        nonlocal asked
        if asked:
            playing.cancel()
            return
        asked = True
        if count := connection.open_tables:
            matches = "the open match" if count == 1 else f"{count} open matches"
            _log.warning("finishing %s; press Ctrl-C again to leave at once", matches)
        connection.leave()

    with asyncio.Runner(loop_factory=_quickest_loop(endpoint)) as runner:
        loop = runner.get_loop()
        playing = loop.create_task(connection.play())
        with _on_interrupt(lambda: loop.call_soon_threadsafe(leave, playing)):
            try:
                loop.run_until_complete(playing)
            except asyncio.CancelledError:
                raise KeyboardInterrupt from None


def bots_endpoint() -> "Endpoint":
    """The arena that the environment names, with a bot's token."""
    from arena.wire.endpoint import Endpoint

    endpoint = Endpoint.find(as_organiser=False)
    if not endpoint.token:
        raise Unauthenticated(
            "set ARENA_TOKEN to the bot's token, which `arena bot register NAME` prints"
        )
    return endpoint


def _quickest_loop(endpoint: "Endpoint") -> "Callable[[], AbstractEventLoop] | None":
    # A sandbox, which is reached by a Unix socket, lasts one game: a quick start counts for more.
    if sys.platform == "win32" or endpoint.addresses[0].startswith("unix:"):
        return None
    import uvloop

    return uvloop.new_event_loop


@contextmanager
def _on_interrupt(call: Callable[[], object]) -> Iterator[None]:
    # Not the loop's own signal handlers, which Windows lacks. Only the main thread may set any.
    main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
    before = {number: signal.signal(number, lambda *_: call()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
