"""Bubblewrap's processes, from the first fork until the bot may run, and their end."""

import asyncio
import json
import os
import platform
import shutil
import signal
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from arena.errors import Unavailable
from arena.stack.process import GuardedProcess
from workers.runner.sandbox.command import first_command, is_root
from workers.runner.sandbox.limits import SandboxLimits
from workers.runner.sandbox.syscalls import seccomp_filter

NO_BUBBLEWRAP = "bubblewrap is not installed: install it, as with `apt install bubblewrap`"


class Launch:
    """Outside is bubblewrap itself. Its child, `init`, takes all in the sandbox when it dies."""

    def __init__(
        self,
        options: Sequence[str | Path],
        command: Sequence[str | Path],
        limits: SandboxLimits,
        output: int,
        resources: ExitStack,
    ) -> None:
        """Call it on the loop's thread: the sandbox dies with the thread that started it."""
        if not (bubblewrap := shutil.which("bwrap")):
            raise Unavailable(NO_BUBBLEWRAP)
        self._resources = resources
        self.init = 0
        """Its process id, which is also that of the sandbox's process group."""
        self._init_handle: int | None = None
        with ExitStack() as theirs:
            (self._info, info), (self._gate, gate), (self._line, line) = (
                self._pair(theirs) for _ in range(3)
            )
            # In a file, since anyone on the machine can read a command line, and so the token.
            listed = _file(b"".join(os.fsencode(word) + b"\0" for word in options), theirs)
            rules = _file(seccomp_filter(platform.machine()), theirs)
            wait = "--userns-block-fd" if is_root() else "--block-fd"
            words = [
                bubblewrap,
                "--args",
                listed,
                "--seccomp",
                rules,
                "--info-fd",
                info,
                wait,
                gate,
            ]
            words += ["--", *first_command(limits, line), *command]
            inherited = (info, gate, line, listed, rules)
            # The guard covers the moments before --die-with-parent has taken hold.
            self._process = GuardedProcess(list(map(str, words)), {}, output, inherited)
        try:
            self._handle = self._open_handle(self._process.pid)
        except OSError:
            self._process.kill()
            raise

    async def set_up(self, core: int) -> None:
        """Return when all is ready but the bot. Raises `EOFError` if bubblewrap gives up."""
        report = b""
        while not report.rstrip().endswith(b"}"):
            report += await self._hear(self._info)
        self.init = json.loads(report)["child-pid"]
        self._init_handle = self._open_handle(self.init)
        os.sched_setaffinity(self.init, {core})
        _adjust(self.init)
        self._gate.send(b".")
        await self._hear(self._line)

    def let_go(self) -> None:
        self._line.send(b".")

    async def exited(self) -> None:
        """Wait for bubblewrap to exit, as it does when the bot's first process has."""
        await _when_readable(self._handle)

    def kill(self) -> None:
        if self._init_handle is not None:
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._init_handle, signal.SIGKILL)

    async def finish(self) -> int:
        """Kill whatever is left, wait until it has gone, and return the exit status."""
        self.kill()
        try:
            if self._init_handle is not None:
                await _when_readable(self._init_handle)
        finally:
            status = self._process.kill()
        return status

    async def _hear(self, connection: socket.socket) -> bytes:
        await _when_readable(connection.fileno(), self._handle)
        with suppress(BlockingIOError):
            if heard := connection.recv(4096):
                return heard
        raise EOFError

    def _pair(self, theirs: ExitStack) -> tuple[socket.socket, int]:
        near, far = socket.socketpair()
        near.setblocking(False)
        return self._resources.enter_context(near), theirs.enter_context(far).fileno()

    def _open_handle(self, pid: int) -> int:
        handle = os.pidfd_open(pid)
        self._resources.callback(os.close, handle)
        return handle


def _adjust(init: int) -> None:
    process = Path(f"/proc/{init}")
    (process / "oom_score_adj").write_text("1000")  # If the machine runs out, a bot goes first.
    if is_root():  # Bubblewrap would map root alone, and leave no other uid to become.
        for name in ("uid_map", "gid_map"):
            ranges = map(str.split, Path("/proc/self", name).read_text().splitlines())
            (process / name).write_text("".join(f"{at} {at} {size}\n" for at, _, size in ranges))


def _file(content: bytes, resources: ExitStack) -> int:
    descriptor = os.memfd_create("sandbox")
    resources.callback(os.close, descriptor)
    os.pwrite(descriptor, content, 0)
    return descriptor


async def _when_readable(*descriptors: int) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    try:
        for descriptor in descriptors:
            loop.add_reader(descriptor, ready.set)
        await ready.wait()
    finally:
        for descriptor in descriptors:
            loop.remove_reader(descriptor)
