"""A bot that reads lines, started on this machine with no sandbox."""

import asyncio
import subprocess
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

from arena.programs.commands import BotCommand
from arena.programs.lines import LineSession
from arena.programs.stopwatch import Usage
from arena.words import ending_in_words

_LAST_WORDS_SECONDS = 0.1


@dataclass(frozen=True)
class PipeLauncher:
    command: BotCommand
    start_seconds: float
    seed: int | None = None
    detached: bool = False
    """Whether the terminal's Ctrl-C is kept from it."""

    async def launch(
        self, name: str, changed: Callable[[], None], resources: AsyncExitStack
    ) -> tuple[LineSession, "_PipeProcess"]:
        session = LineSession(changed, seed=self.seed, parameters=self.command.parameters)
        options: dict[str, Any] = {"start_new_session": self.detached}
        if sys.platform == "win32" and self.detached:
            options = {"creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)}
        try:
            _, process = await asyncio.get_running_loop().subprocess_exec(
                lambda: _PipeProcess(session.hear),
                *self.command.arguments,
                stderr=None,
                cwd=self.command.folder,
                **options,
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
        self._exited, self._output_closed = asyncio.Event(), asyncio.Event()

    def connection_made(self, transport: Any) -> None:
        self._transport: asyncio.SubprocessTransport = transport
        self._input: asyncio.WriteTransport = transport.get_pipe_transport(0)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._hear(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._output_closed.set()

    def process_exited(self) -> None:
        self._exited.set()
        # A child of the bot's may hold its output open.
        asyncio.get_running_loop().call_later(_LAST_WORDS_SECONDS, self._output_closed.set)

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
        await self._output_closed.wait()
        return ending_in_words(self._transport.get_returncode() or 0)

    async def stop(self) -> None:
        if not self._exited.is_set():
            self._transport.kill()
        await self.ended()
        self._transport.close()
