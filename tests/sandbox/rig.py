"""Starts small programs in real sandboxes."""

import os
import socket
import textwrap
from contextlib import AsyncExitStack, aclosing, suppress
from pathlib import Path

import psutil

from arena.sandbox import Launch, SandboxLimits, Slot
from arena.sandbox.layers import open_to_all
from tests.waiting import until

TOKEN = "a-ticket-for-one-seat"
FINISHED = "exited with status 0"
CORE = max(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0

PRELUDE = """\
import ctypes, errno, os, signal, socket, sys, threading, time
libc = ctypes.CDLL(None, use_errno=True)

def refused(call, *arguments):
    try:
        call(*arguments)
    except OSError as error:
        return errno.errorcode[error.errno]
    return False

def spin(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass
"""


def processes(pid=None):
    """All that this process, or the given one, has started."""
    return set(psutil.Process(pid).children(recursive=True))


def bots_among(started):
    """Those that a bot's code runs in, oldest first. An init is in its fork server's session."""
    bots = [each for each in started if os.getsid(each.pid) != os.getsid(_server_of(each).pid)]
    return sorted(bots, key=lambda each: len(each.parents()))


def _server_of(process):
    line = [*reversed(process.parents()), process]
    return next((each for each in line if "_inside.serve" in each.cmdline()[2:3]), process)


def descriptors():
    """What this process has open. A count would not do: earlier tests' may close at any time."""
    held = set()
    for link in list(Path("/proc/self/fd").iterdir()):
        with suppress(FileNotFoundError):
            held.add((link.name, link.readlink()))
    return held


class Rig(AsyncExitStack):
    """A bot's folder and a listening socket, both private, as the runner makes them."""

    def __init__(self, runtime, folder: Path):
        super().__init__()
        self.runtime, self.folder = runtime, folder
        self.bot, self.address = folder / "bot", folder / "socket"
        self.bot.mkdir(mode=0o700)
        self.listener = self.enter_context(socket.socket(socket.AF_UNIX))
        self.listener.bind(str(self.address))
        self.listener.listen()
        self.listener.setblocking(False)
        self._slot = None

    @property
    def slot(self):
        if not self._slot:
            self._slot = Slot(CORE, self.runtime, SandboxLimits(), self.folder)
            self.push_async_callback(self._slot.aclose)
        return self._slot

    async def warm(self):
        """Start the fork server, which outlasts every sandbox. Returns what is then running."""
        before = processes()
        (self.bot / "nothing.py").touch()
        await (await self.start(entry="nothing.py")).ended()
        await until(lambda: len(processes() - before) == 3)  # Bubblewrap, its init and the server
        return processes()

    def write(self, code):
        """Write `bot.py`: the code runs as the SDK imports it, and then exits."""
        (self.bot / "bot.py").write_text(f"{PRELUDE}\n{textwrap.dedent(code)}\nos._exit(0)\n")
        (self.bot / "bot.py").chmod(0o600)

    async def start(self, code=None, entry="bot.py", style="bot", **limits):
        if code:
            self.write(code)
        if (self.bot / entry).suffix != ".py":
            style = "command"
            (self.bot / entry).chmod(0o700)
        with suppress(OSError):  # One test leaves us no descriptors.
            open_to_all(self.bot)
        sandbox = await self.slot.start(
            Launch(style, (f"/bot/{entry}",), self.bot),
            socket=self.address,
            token=TOKEN,
            limits=SandboxLimits(**limits),
        )
        return await self.enter_async_context(aclosing(sandbox))

    async def ready(self, code=None, **limits):
        """Start it, and wait until it prints "ready"."""
        sandbox = await self.start(code, **limits)
        await until(lambda: "ready" in sandbox.output or "Traceback" in sandbox.output)
        assert "Traceback" not in sandbox.output, sandbox.output
        return sandbox

    async def run(self, code=None, **limits):
        """What it prints. Its own assertions must hold."""
        sandbox = await self.start(code, **limits)
        assert await sandbox.ended() == FINISHED, sandbox.output
        return sandbox.output
