"""A bot that reads lines, started on this machine with no sandbox."""

import asyncio
import subprocess
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from arena.errors import one_line
from arena.games.registry import base_name
from arena.names import check_name
from arena.programs import ProgramFailed
from arena.programs.commands import BotCommand
from arena.programs.lines import LineSession
from arena.programs.seat import Launcher, ProgramSeat, ending_in_words
from arena.programs.stopwatch import Usage
from arena.v1 import play_pb2

_LAST_WORDS_SECONDS = 0.1

_T = TypeVar("_T")


@dataclass(frozen=True)
class PipeLauncher:
    command: BotCommand
    start_seconds: float
    seed: int | None = None
    detached: bool = False
    """Whether it is kept from the terminal's Ctrl-C."""

    async def launch(
        self, name: str, changed: Callable[[], None], resources: AsyncExitStack
    ) -> tuple[LineSession, "_PipeProcess"]:
        session = LineSession(changed, seed=self.seed, parameters=self.command.parameters)
        apart: dict[str, Any] = {"start_new_session": self.detached}
        if sys.platform == "win32" and self.detached:
            apart = {"creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)}
        try:
            _, process = await asyncio.get_running_loop().subprocess_exec(
                lambda: _PipeProcess(session.hear),
                *self.command.arguments,
                stderr=None,
                cwd=self.command.folder,
                **apart,
            )
        except OSError as error:
            raise self.command.cannot_start(error) from None
        resources.push_async_callback(process.stop)
        session.begin(process.write, process.close_input)
        return session, process


class _PipeProcess(asyncio.SubprocessProtocol):
    """It is never frozen, and its log goes straight to our standard error."""

    output = ""

    def __init__(self, hear: Callable[[bytes], None]) -> None:
        self._hear = hear
        self._exited, self._silent = asyncio.Event(), asyncio.Event()

    def connection_made(self, transport: Any) -> None:
        self._transport: asyncio.SubprocessTransport = transport
        self._input: asyncio.WriteTransport = transport.get_pipe_transport(0)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._hear(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._silent.set()

    def process_exited(self) -> None:
        self._exited.set()
        # A child of the bot's may hold its output open.
        asyncio.get_running_loop().call_later(_LAST_WORDS_SECONDS, self._silent.set)

    def write(self, data: bytes) -> None:
        if not self._input.is_closing():
            self._input.write(data)

    def close_input(self) -> None:
        self._input.close()

    def freeze(self) -> None:
        pass

    def thaw(self) -> None:
        pass

    def listen(self, *, patiently: bool) -> None:
        pass

    def usage(self) -> Usage:
        return Usage(0.0, {})

    async def ended(self) -> str:
        await self._exited.wait()
        await self._silent.wait()
        return ending_in_words(self._transport.get_returncode() or 0)

    async def stop(self) -> None:
        if not self._exited.is_set():
            self._transport.kill()
        await self.ended()
        self._transport.close()


class LoopThread:
    """An event loop for seats, to be called from code that has none."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="arena-programs")
        self._thread.daemon = True

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.call(_cancel_the_rest())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def start(self, work: Coroutine[Any, Any, _T]) -> Future[_T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def call(self, work: Coroutine[Any, Any, _T]) -> _T:
        return self.start(work).result()


async def _cancel_the_rest() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


async def introduce(launcher: Launcher, name: str) -> tuple[str, tuple[str, ...]]:
    """Start the program once, for the version and the games that it declares."""
    seat = ProgramSeat(launcher, name)
    try:
        hello = await seat.hello()
    finally:
        await seat.close()
    if hello is None:
        raise ProgramFailed(f"{name} did not start: {seat.failure}", seat.output)
    return declared_in(hello)


def declared_in(hello: play_pb2.Hello) -> tuple[str, tuple[str, ...]]:
    """The version and the games."""
    version = check_name(hello.version, "version") if hello.version else ""
    return version, tuple(base_name(one_line(game)) for game in hello.games)
