"""The limits that the kernel does not keep for us, measured through the sandbox's own /proc."""

import os
import re
import time

from arena.programs.stopwatch import ThreadTime, Usage
from arena.sandbox.limits import SandboxLimits
from arena.units import MIB

_MEMORY = re.compile(rb"^(?:RssAnon|VmSwap|VmPTE):\s+(\d+) kB$", re.MULTILINE)
_LONGEST_FILE = 1 << 14
_INIT = "1"
"""Our own process. The time of the children that it has waited for counts as the bot's."""

_STOPPING_SECONDS = 0.0005
"""What a freeze may cost the bot's threads."""
_ROUNDING_SECONDS = 0.05
"""The kernel counts CPU time coarsely, so this much unused time is carried over."""
_MOST_OWED_SECONDS = 0.25
"""A system call that was under way at a freeze runs to its end."""


class ResourceMonitor:
    def __init__(self, proc: int, scratch: int, limits: SandboxLimits) -> None:
        """Watch the sandbox whose /proc and scratch space those descriptors hold."""
        self.scratch = scratch
        self._proc, self._limits = proc, limits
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
        if sum(self._memory_bytes(pid) for pid in pids if pid != _INIT) > limits.memory_bytes:
            return f"used more than {limits.memory_bytes / MIB:g} MiB of memory"
        scratch = os.statvfs(self.scratch)
        if scratch.f_files - scratch.f_ffree - 1 > limits.scratch_files:
            return f"made more than {limits.scratch_files:,} files"
        self._settle(self._cpu_seconds(pids))
        return "kept running off its turn" if self._owed > _MOST_OWED_SECONDS else ""

    def usage(self) -> Usage:
        pids, threads = self._pids(), {}
        for pid in pids:
            for thread in self._threads(pid) if pid != _INIT else ():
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
            return os.listdir(f"/proc/self/fd/{self._proc}/{pid}/task")  # noqa: PTH208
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
        """Empty if the process has gone."""
        try:
            file = os.open(name, os.O_RDONLY, dir_fd=self._proc)
            try:
                return os.read(file, _LONGEST_FILE)
            finally:
                os.close(file)
        except (FileNotFoundError, ProcessLookupError):
            return b""
