"""Starts small programs in real sandboxes."""

import os
import socket
import textwrap
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import psutil

from tests.waiting import until
from workers.runner.sandbox import Sandbox, SandboxLimits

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

    def write(self, code):
        """Write `bot.py`: the code runs as the SDK imports it, and then exits."""
        (self.bot / "bot.py").write_text(f"{PRELUDE}\n{textwrap.dedent(code)}\nos._exit(0)\n")
        (self.bot / "bot.py").chmod(0o600)

    async def start(self, code=None, entry="bot.py", **limits):
        if code:
            self.write(code)
        sandbox = await Sandbox.start(
            self.runtime, SandboxLimits(**limits), self.bot, entry, self.address, TOKEN, CORE
        )
        return await self.enter_async_context(sandbox)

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
