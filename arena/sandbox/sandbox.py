"""One program, running in one sandbox."""

import asyncio
import os
import signal
import socket
import struct
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import msgspec

from arena.errors import Unavailable
from arena.programs.stopwatch import Usage
from arena.sandbox.fork_server import ForkServer, failure_to_start, socket_pair
from arena.sandbox.inside.order import Order
from arena.sandbox.limits import SandboxLimits
from arena.sandbox.monitor import ResourceMonitor
from arena.sandbox.pipes import OutputLog, Pipes
from arena.words import ending_in_words

CLEAN_EXIT = ending_in_words(0)

_SET_UP_SECONDS = 30
_CHECK_SECONDS = 0.05
_CREDENTIALS = struct.Struct("iII")
_TWO_DESCRIPTORS = struct.Struct("ii")


class Sandbox:
    """Make one with `start`. It begins thawed."""

    def __init__(
        self,
        channel: socket.socket,
        group: int,
        monitor: ResourceMonitor,
        output: OutputLog,
        pipes: Pipes | None,
        resources: ExitStack,
    ) -> None:
        self._channel, self._group, self._monitor = channel, group, monitor
        self._output, self.pipes = output, pipes
        self._reason: str | Unavailable = ""
        self._over = False
        self._next_check = asyncio.get_running_loop().call_later(_CHECK_SECONDS, self._check_limits)
        self._exit = asyncio.create_task(self._wait_for_exit(resources))

    @classmethod
    async def start(
        cls,
        server: ForkServer,
        order: Order,
        limits: SandboxLimits,
        hear: Callable[[bytes], None] | None = None,
    ) -> Self:
        """If there is a `hear`, it is given the standard output, and `pipes` writes the input.

        Raises `Unavailable` or `OSError` if the failure is ours. The bot's are told by `ended`.
        """
        with ExitStack() as resources:
            output = resources.enter_context(closing(OutputLog(limits.output_bytes)))
            with ExitStack() as theirs:
                channel, its_channel = socket_pair(resources, theirs, socket.SOCK_SEQPACKET)
                channel.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
                pipes = Pipes(hear, resources, theirs) if hear else None
                if pipes:
                    streams = pipes.theirs
                else:
                    nothing = theirs.enter_context(Path(os.devnull).open("rb"))  # noqa: ASYNC230
                    streams = (nothing.fileno(), output.writer)
                socket.send_fds(channel, [msgspec.json.encode(order)], [*streams, output.writer])
                server.fork(its_channel)
            try:
                async with asyncio.timeout(_SET_UP_SECONDS):
                    group, proc, scratch = await _read_greeting(channel, resources)
            except (OSError, EOFError) as error:
                resources.close()
                raise failure_to_start(error, str(output)) from None
            monitor = ResourceMonitor(proc, scratch, limits)
            return cls(channel, group, monitor, output, pipes, resources.pop_all())

    @property
    def output(self) -> str:
        """Its log so far, with the middle left out if that passes the limit."""
        return str(self._output)

    @property
    def is_gone(self) -> bool:
        return self._exit.done()

    def hold_scratch(self) -> int:
        """A descriptor of its scratch space, which keeps that from going when the sandbox does."""
        return os.dup(self._monitor.scratch)

    def listen(self, *, patiently: bool) -> None:
        if self.pipes and not self._over and not self.pipes.read() and patiently:
            os.sched_yield()
            self.pipes.read()

    def usage(self) -> Usage:
        """Empty once it has ended."""
        try:
            return Usage(0.0, {}) if self._over else self._monitor.usage()
        except OSError as error:
            raise Unavailable(f"cannot watch a sandbox: {error}") from None

    def freeze(self) -> None:
        """Stop every process and thread. Like `thaw`, it is harmless twice, or after the end."""
        self._signal(signal.SIGSTOP)
        self._monitor.note_freeze()

    def thaw(self) -> None:
        self._monitor.note_thaw()
        self._signal(signal.SIGCONT)

    async def ended(self) -> str:
        """Wait until nothing of it is left, and say why, as in "exited with status 1".

        Raises `Unavailable` if it was ended by a failure of ours.
        """
        await asyncio.shield(self._exit)
        if isinstance(self._reason, Unavailable):
            raise self._reason
        return self._reason

    async def aclose(self) -> None:
        """Kill it, frozen or not, and wait until nothing of it is left."""
        self._end("was stopped")
        await asyncio.shield(self._exit)

    def _signal(self, number: int) -> None:
        if not self._over:
            try:  # noqa: SIM105 (twice a move)
                os.killpg(self._group, number)
            except ProcessLookupError:
                pass

    def _end(self, reason: str | Unavailable) -> None:
        if not self._over:
            self._signal(signal.SIGSTOP)  # Otherwise its init might have to wait long for the core.
            self._over, self._reason = True, reason
            self._next_check.cancel()
            self._channel.shutdown(socket.SHUT_WR)

    def _check_limits(self) -> None:
        self._next_check = asyncio.get_running_loop().call_later(_CHECK_SECONDS, self._check_limits)
        try:
            if offence := self._monitor.offence():
                self._end(offence)
        except OSError as error:
            self._end(Unavailable(f"cannot watch a sandbox: {error}"))

    async def _wait_for_exit(self, resources: ExitStack) -> None:
        with resources:
            try:
                status = await asyncio.get_running_loop().sock_recv(self._channel, 16)
            finally:
                self._over = True
                self._next_check.cancel()
        # Its init and the fork server are out of the bot's reach.
        from_outside = Unavailable("a sandbox was killed from outside")
        self._reason = self._reason or (ending_in_words(int(status)) if status else from_outside)


async def _read_greeting(channel: socket.socket, resources: ExitStack) -> tuple[int, int, int]:
    """The bot's process id as we see it, and descriptors of its /proc and its scratch space."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(channel.fileno(), readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(channel.fileno())
    room = socket.CMSG_SPACE(_CREDENTIALS.size) + socket.CMSG_SPACE(_TWO_DESCRIPTORS.size)
    _, extras, _, _ = channel.recvmsg(16, room, socket.MSG_CMSG_CLOEXEC)
    told = {kind: data for _, kind, data in extras}
    descriptors = memoryview(told.get(socket.SCM_RIGHTS, b"")).cast("i").tolist()
    for descriptor in descriptors:
        resources.callback(os.close, descriptor)
    if len(descriptors) != 2:
        raise EOFError
    proc, scratch = descriptors
    return _CREDENTIALS.unpack(told[socket.SCM_CREDENTIALS])[0], proc, scratch
