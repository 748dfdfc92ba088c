"""The time by which bots are judged. It leaves out whatever the machine kept from us."""

import ctypes
import threading
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from time import perf_counter, process_time
from typing import Self

GRACE_SECONDS = 3.0
"""An answer that is no later than this is a timeout. After that, the bot is taken to be stuck."""

_TICK_SECONDS = 0.02


class Call(IntEnum):
    NONE = 0
    LOAD = 1
    MOVE = 2
    FINISH = 3


class Pulse(ctypes.Structure):
    """The call to a bot that is under way. In shared memory, it outlives a crash or a hang."""

    _fields_ = (
        ("count", ctypes.c_uint64),
        ("call", ctypes.c_int),
        ("bot", ctypes.c_int),
        ("game", ctypes.c_uint64),
        ("allowed", ctypes.c_double),
        ("excused", ctypes.c_double),
    )


class Stopwatch:
    """Real time, less that in which this process was frozen or this thread waited for a core.

    A second thread ticks. A late tick, with no work done meanwhile, shows a freeze. The wait for a
    core is known only on Linux.
    """

    def __init__(self, pulse: Pulse) -> None:
        self._pulse = pulse
        self._schedule = Path(f"/proc/self/task/{threading.get_native_id()}/schedstat")
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._ticked, self._worked, self._queued = perf_counter(), process_time(), self._queueing()
        self._began = self._excused_before = 0.0

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep_ticking, name="arena-stopwatch", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()

    def start(self) -> None:
        self._began, self._excused_before = perf_counter(), self._pulse.excused

    def read(self) -> float:
        """The seconds since `start`."""
        took = perf_counter() - self._began
        if took < _TICK_SECONDS / 4:
            return took
        self._tick()
        return max(0.0, took - (self._pulse.excused - self._excused_before))

    def enter(self, call: Call, bot: int, game: int, allowed: float) -> None:
        """Start, and say who is being called: that bot is to blame if we are not heard of again."""
        pulse = self._pulse
        pulse.count += 1
        pulse.bot, pulse.game, pulse.allowed, pulse.call = bot, game, allowed, call
        self.start()

    def leave(self) -> float:
        self._pulse.call = Call.NONE
        return self.read()

    def _keep_ticking(self) -> None:
        while not self._closed.wait(_TICK_SECONDS):
            self._tick()

    def _tick(self) -> None:
        with self._lock:
            now, worked, queued = perf_counter(), process_time(), self._queueing()
            gap = now - self._ticked - _TICK_SECONDS
            # A bot that keeps the interpreter's lock delays the tick too, but uses a core to do it.
            frozen = gap - (worked - self._worked) if gap > _TICK_SECONDS else 0.0
            self._pulse.excused += max(frozen, queued - self._queued, 0.0)
            self._ticked, self._worked, self._queued = now, worked, queued

    def _queueing(self) -> float:
        with suppress(OSError, ValueError, IndexError):
            return int(self._schedule.read_bytes().split()[1]) / 1e9
        return 0.0
