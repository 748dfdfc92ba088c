"""The threads on which bots think, so that no bot holds up the event loop.

A message costs ten times as much as a turn in it, and so does waking a thread. So one thread takes
all that is waiting, and the loop stands by for a few milliseconds, which is all that a quick bot
needs. After that it collects what is finished as often, and brings in another thread if the
present ones are stuck.
"""

import asyncio
import logging
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import ClassVar, Protocol

MOST_THREADS = 256
_HOLD_SECONDS = 0.004
_HOLD_SECONDS_A_JOB = 0.000_04
"""A finished answer may wait so long for others to share its frame: whichever is longer."""
_SLOW_SECONDS = 0.05

_log = logging.getLogger("arena.sdk")


class Job(Protocol):
    def work(self, now: float) -> None:
        """Called on a bot thread, at that `perf_counter` time. It must not raise."""

    def deliver(self) -> None:
        """Called afterwards, on the event loop."""


class _BotThread:
    def __init__(self) -> None:
        self.handle: threading.Thread
        self.alarm = threading.Lock()
        """Released to wake it."""
        self.alarm.acquire()
        self.job: Job | None = None
        self.began = 0.0
        self.slow = False
        """Its last job was slow, so its present one probably is."""


class BotThreads:
    """The threads of one event loop, shared by all its bots. Call its methods on that loop."""

    _of_loop: ClassVar[dict[asyncio.AbstractEventLoop, "BotThreads"]] = {}

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        # Only these four are shared with the threads, and none needs a lock.
        self._waiting: deque[Job] = deque()
        self._done: deque[Job] = deque()
        self._rested: SimpleQueue[_BotThread] = SimpleQueue()
        self._standing_by = False
        self._busy: list[_BotThread] = []
        self._idle: list[_BotThread] = []
        self._timer: asyncio.TimerHandle | None = None
        self._users = 0
        self._warned = False

    @classmethod
    @contextmanager
    def shared(cls) -> Iterator["BotThreads"]:
        """Those of the running loop. The threads end when their last user is done."""
        loop = asyncio.get_running_loop()
        self = cls._of_loop.setdefault(loop, cls(loop))
        self._users += 1
        try:
            yield self
        finally:
            self._users -= 1
            if not self._users:
                del cls._of_loop[loop]
                self._close()

    def submit(self, jobs: Sequence[Job]) -> None:
        self._waiting.extend(jobs)
        if self._busy or not self._idle or self._idle[-1].slow:
            self._dispatch(len(self._waiting))
            return
        # Were the loop to run on, the two threads would fight for the interpreter.
        self._standing_by = True
        try:
            self._wake(perf_counter())
            with suppress(Empty):
                hold = max(_HOLD_SECONDS, len(jobs) * _HOLD_SECONDS_A_JOB)
                self._rest(self._rested.get(timeout=hold))
        finally:
            self._standing_by = False
        self._collect()

    def withdraw(self, job: Job) -> bool:
        """Take back a job, unless a thread has begun it."""
        try:
            self._waiting.remove(job)
        except ValueError:
            return False
        return True

    def thread_of(self, job: Job) -> threading.Thread | None:
        return next((thread.handle for thread in self._busy if thread.job is job), None)

    def _dispatch(self, waiting: int) -> None:
        """Wake the threads that are needed, and come back soon unless each job has its own."""
        now = perf_counter()
        if all(each.slow or now - each.began > _SLOW_SECONDS for each in reversed(self._busy)):
            while waiting and (thread := self._wake(now)):
                waiting -= 1
                if not thread.slow:
                    break
        if waiting and not self._timer:
            self._timer = self._loop.call_later(_HOLD_SECONDS, self._collect)

    def _wake(self, now: float) -> _BotThread | None:
        if self._idle:
            thread = self._idle.pop()
        elif len(self._busy) < MOST_THREADS:
            thread = _BotThread()
            # A daemon, so that a move that never returns cannot keep the process alive.
            thread.handle = threading.Thread(
                target=self._think, args=(thread,), name="arena-bot", daemon=True
            )
            thread.handle.start()
        else:
            if not self._warned:
                self._warned = True
                _log.warning("all %d threads are in slow moves: turns must wait", MOST_THREADS)
            return None
        thread.began = now
        self._busy.append(thread)
        thread.alarm.release()
        return thread

    def _collect(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while not self._rested.empty():
            self._rest(self._rested.get())
        # Counted first: a thread may yet finish one job and take the last, and wake nobody.
        waiting = len(self._waiting)
        done = self._done
        while done:
            done.popleft().deliver()
        if waiting:
            self._dispatch(waiting)

    def _rest(self, thread: _BotThread) -> None:
        self._busy.remove(thread)
        self._idle.append(thread)

    def _close(self) -> None:
        self._waiting.clear()
        self._collect()
        for thread in (*self._idle, *self._busy):
            if thread.alarm.locked():
                thread.alarm.release()

    def _think(self, thread: _BotThread) -> None:
        take, finished = self._waiting.popleft, self._done.append
        while thread.alarm.acquire() and self._users:
            now = perf_counter()
            while True:
                try:
                    thread.job = job = take()
                except IndexError:
                    break
                thread.began = began = now
                job.work(now)
                finished(job)
                now = perf_counter()
                thread.slow = now - began > _SLOW_SECONDS
            if not self._users:
                return
            self._rested.put(thread)
            if self._standing_by:
                continue
            try:
                self._loop.call_soon_threadsafe(self._collect)
            except RuntimeError:  # The loop has closed since.
                return
