"""For the operator's commands, which work on Redis itself and need no token."""

import os
import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from arena.cli.output import err
from arena.errors import Refused
from arena.settings import DataFolder

if TYPE_CHECKING:
    from arena.store import Store

T = TypeVar("T")

Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The data folder, unless ARENA_REDIS_URL is set."),
]


def require_unix() -> None:
    if os.name == "nt":
        raise Refused("this needs Linux or macOS: on Windows, run it in WSL (wsl --install)")


def on_the_store(
    data: Path | None, work: Callable[["Store"], Awaitable[T]], *, create: bool = False
) -> T:
    require_unix()

    import asyncio

    from arena.stack.interrupts import Interrupted
    from arena.stack.lifecycle import redis_of
    from arena.store import Store

    async def run(url: str) -> T:
        async with Store.at(url) as store:
            return await work(store)

    try:
        with redis_of(DataFolder.find(data), err.print, create=create) as url, _stoppable():
            return asyncio.run(run(url))
    except Interrupted:
        raise Refused("stopped early: run the command again") from None


@contextmanager
def _stoppable() -> Iterator[None]:
    """Have a signal unwind the work, so that it can clear up."""
    from arena.stack.interrupts import Interrupted

    def stop(*_: object) -> None:
        for number in before:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt  # An event loop would log any other error, and carry on.

    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = {n: signal.getsignal(n) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        for number in before:
            signal.signal(number, stop)
        yield
    except KeyboardInterrupt:
        raise Interrupted from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
