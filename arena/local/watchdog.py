"""Timing each call to a bot, and naming the cause when one never returns or its process ends."""

import ctypes
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from time import perf_counter, process_time
from typing import Self

from arena.errors import Refused, one_line
from arena.local.named_bots import NamedBot
from arena.sdk.failures import in_library
from arena.words import ending_in_words

GRACE_SECONDS = 3.0
"""An answer that is no later than this is a timeout. After that, the bot is taken to be stuck."""

_TICK_SECONDS = 0.02
_FRAME = re.compile(r'File "(?P<file>.*)", line (?P<line>\d+) in (?P<function>.*)')
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U([0-9a-f]{8}))")


class CallKind(IntEnum):
    NONE = 0
    LOAD = 1
    MOVE = 2
    FINISH = 3


class CurrentCall(ctypes.Structure):
    """The call to a bot that is under way. In shared memory, it outlives a crash or a hang."""

    _fields_ = (
        ("count", ctypes.c_uint64),
        ("call", ctypes.c_int),
        ("bot", ctypes.c_int),
        ("game", ctypes.c_uint64),
        ("allowed", ctypes.c_double),
        ("excused", ctypes.c_double),
    )


class CallTimer:
    """Real time, less that in which this process was frozen or this thread waited for a core.

    A second thread ticks. A late tick, with no work done meanwhile, shows a freeze. The wait for a
    core is known only on Linux.
    """

    def __init__(self, current: CurrentCall) -> None:
        self._current = current
        self._schedule = Path(f"/proc/self/task/{threading.get_native_id()}/schedstat")
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._ticked, self._worked, self._queued = perf_counter(), process_time(), self._queueing()
        self._began = self._excused_before = 0.0

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep_ticking, name="arena-timer", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()

    def start(self) -> None:
        self._began, self._excused_before = perf_counter(), self._current.excused

    def read(self) -> float:
        """The seconds since `start`."""
        took = perf_counter() - self._began
        if took < _TICK_SECONDS / 4:
            return took
        self._tick()
        return max(0.0, took - (self._current.excused - self._excused_before))

    def enter(self, call: CallKind, bot: int, game: int, allowed: float) -> None:
        """Start, and say who is being called: that bot is to blame if we are not heard of again."""
        current = self._current
        current.count += 1
        current.bot, current.game, current.allowed, current.call = bot, game, allowed, call
        self.start()

    def leave(self) -> float:
        self._current.call = CallKind.NONE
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
            self._current.excused += max(frozen, queued - self._queued, 0.0)
            self._ticked, self._worked, self._queued = now, worked, queued

    def _queueing(self) -> float:
        with suppress(OSError, ValueError, IndexError):
            return int(self._schedule.read_bytes().split()[1]) / 1e9
        return 0.0


class BotStopped(Refused):
    """A bot never answered, or its process ended, so that play cannot go on."""


def stuck(
    named: Sequence[NamedBot], current: CurrentCall, waited: float, stacks: str
) -> BotStopped:
    place = _place(stacks)
    return BotStopped(
        f"{named[current.bot].name} does not return {_during(current)}: it had "
        f"{current.allowed:.3g} s, and after {waited:.3g} s is "
        + (f"stuck at {place}" if place else "still stuck")
    )


def ended(
    named: Sequence[NamedBot], current: CurrentCall, status: int | None, stacks: str
) -> BotStopped:
    how = "hung up" if status is None else ending_in_words(status)
    if current.call == CallKind.NONE:
        return BotStopped(f"the process in which the bots play {how}, in no call to a bot")
    place = _place(stacks)
    return BotStopped(
        f"{named[current.bot].name} did not return {_during(current)}: its process {how}"
        + (f", at {place}" if place else "")
    )


def is_whole(stacks: str) -> bool:
    """A report is written piece by piece, and the main thread, which runs `work`, comes last."""
    return " in work\n" in stacks or "\n  ...\n" in stacks


def _during(current: CurrentCall) -> str:
    if current.call == CallKind.LOAD:
        return "from its import or load()"
    return f"from {CallKind(current.call).name.lower()}() in game {current.game}"


def _place(stacks: str) -> str:
    """The innermost of the author's own lines, in `faulthandler`'s report of the main thread."""
    threads = [block for block in stacks.split("\n\n") if _FRAME.search(block)] or [""]
    for file, line, function in _FRAME.findall(_ESCAPE.sub(_unescaped, threads[-1])):
        if Path(file).is_relative_to(Path(__file__).parent):
            break
        if not in_library(file):
            return one_line(f"{file}, line {line}, in {function}", 500)
    return ""


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[escape.lastindex or 0], 16))
