"""The limits that the kernel does not keep for us, measured through the sandbox's own /proc."""

import os
import re
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from arena.limits import MIB
from workers.runner.sandbox.command import SCRATCH
from workers.runner.sandbox.limits import SandboxLimits

_MEMORY = re.compile(rb"^(?:RssAnon|VmSwap|VmPTE):\s+(\d+) kB$", re.MULTILINE)

_STOPPING_SECONDS = 0.0005
"""What a freeze may cost the bot's threads."""
_ROUNDING_SECONDS = 0.05
"""The kernel counts CPU time coarsely, so this much unused time is carried over."""
_MOST_OWED_SECONDS = 0.25
"""A system call that was under way at a freeze runs to its end."""


class ThreadTime(NamedTuple):
    ran: float
    waited: float
    """For its core, while it had work to do."""

    def since(self, earlier: "ThreadTime | None") -> "ThreadTime":
        return ThreadTime(self.ran - earlier.ran, self.waited - earlier.waited) if earlier else self


class Usage(NamedTuple):
    """Seconds since the sandbox started."""

    ran: float
    """Coarse, but it includes the threads and processes that have ended."""
    threads: dict[str, ThreadTime]


class Watch:
    def __init__(self, init: int, limits: SandboxLimits, resources: ExitStack) -> None:
        """Watch the sandbox whose first process is `init`, until `resources` is closed."""
        self._limits = limits
        self._proc = _hold(f"/proc/{init}/root/proc", resources)
        self._scratch = _hold(f"/proc/{init}/root{SCRATCH}", resources)
        self._thawed_at: float | None = time.monotonic()
        self._used = self._cpu_seconds(self._pids())
        self._owed = 0.0
        """CPU time beyond the time for which it has had its one core."""

    def note_freeze(self) -> None:
        if self._thawed_at is not None:
            self._owed -= time.monotonic() - self._thawed_at + _STOPPING_SECONDS
            self._thawed_at = None

    def note_thaw(self) -> None:
        if self._thawed_at is None:
            self._thawed_at = time.monotonic()

    def offence(self) -> str:
        """The limit that the sandbox has passed, in words for the bot's author; else empty."""
        limits, pids = self._limits, self._pids()
        if sum(map(self._memory_bytes, pids)) > limits.memory_bytes:
            return f"used more than {limits.memory_bytes / MIB:g} MiB of memory"
        scratch = os.statvfs(self._scratch)
        if scratch.f_files - scratch.f_ffree - 1 > limits.scratch_files:
            return f"made more than {limits.scratch_files:,} files"
        self._settle(self._cpu_seconds(pids))
        return "kept running off its turn" if self._owed > _MOST_OWED_SECONDS else ""

    def usage(self) -> Usage:
        pids, threads = self._pids(), {}
        for pid in pids:
            for thread in self._threads(pid):
                if times := self._read(f"{pid}/task/{thread}/schedstat").split():
                    threads[thread] = ThreadTime(int(times[0]) / 1e9, int(times[1]) / 1e9)
        return Usage(self._cpu_seconds(pids), threads)

    def _settle(self, used: float) -> None:
        if self._thawed_at is not None:
            now = time.monotonic()
            self._owed -= now - self._thawed_at
            self._thawed_at = now
        self._owed = max(self._owed + max(used - self._used, 0), -_ROUNDING_SECONDS)
        self._used = max(used, self._used)

    def _pids(self) -> list[str]:
        return [name for name in os.listdir(self._proc) if name.isdecimal()]  # noqa: PTH208

    def _threads(self, pid: str) -> list[str]:
        try:
            return os.listdir(f"{self._proc}/{pid}/task")  # noqa: PTH208
        except (FileNotFoundError, ProcessLookupError):
            return []

    def _cpu_seconds(self, pids: list[str]) -> float:
        """Of these processes, and of the children that they have waited for."""
        stats = (self._read(f"{pid}/stat").rpartition(b")")[2].split() for pid in pids)
        return sum(int(ticks) for each in stats for ticks in each[11:15]) / os.sysconf("SC_CLK_TCK")

    def _memory_bytes(self, pid: str) -> int:
        sizes = _MEMORY.findall(self._read(f"{pid}/status"))
        if not sizes:  # When a process's first thread has ended, only the others show its memory.
            for thread in self._threads(pid):
                sizes = sizes or _MEMORY.findall(self._read(f"{pid}/task/{thread}/status"))
        return 1024 * sum(map(int, sizes))

    def _read(self, name: str) -> bytes:
        """Empty if the process has gone. Every turn pays for this, so it does without pathlib."""
        try:
            with open(f"{self._proc}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                return file.readall()
        except (FileNotFoundError, ProcessLookupError):
            return b""


def _hold(path: str, resources: ExitStack) -> Path:
    """A path to the folder that stays good when the process in `path` has gone."""
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    resources.callback(os.close, descriptor)
    return Path(f"/proc/self/fd/{descriptor}")
