"""One worker process, as the command sees it: started, watched and ended."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from pathlib import Path
from time import monotonic, sleep

from arena.errors import ArenaError
from arena.local import post_mortem
from arena.local.entries import Entry
from arena.local.processes.worker import end_with_descendants, work
from arena.local.stopwatch import GRACE_SECONDS, Call, Pulse
from arena.match import Conditions

_SPAWN = multiprocessing.get_context("spawn")
_PARTING_SECONDS = 1.0
_REPORT_SECONDS = 5.0


class Worker:
    def __init__(
        self,
        entries: Sequence[Entry],
        conditions: Conditions,
        has_person: bool,
        printed: Path,
        stacks: Path,
    ) -> None:
        self.idle = False
        """Its bots are loaded, and it has no work."""
        self.batch = range(0)
        self.sent_at = 0.0
        self._entries = entries
        self._stacks = stacks
        self._pulse = _SPAWN.RawValue(Pulse)
        self._watched = (0, 0.0)
        """The number of the call that is being timed, and what had been excused before it."""
        self._waited = 0.0
        self.pipe, pipe = _SPAWN.Pipe()
        self._lifeline, lifeline = _SPAWN.Pipe()
        stacks.touch()
        arguments = (entries, conditions, has_person, self._pulse, pipe, lifeline, printed, stacks)
        self._process = _SPAWN.Process(target=work, args=arguments, name="arena-bots")
        with pipe, lifeline, _inheritance():
            self._process.start()

    def send(self, message: object) -> None:
        with suppress(ConnectionError):  # If it has died, `receive` will say how.
            self.pipe.send(message)

    def receive(self) -> object:
        try:
            message = self.pipe.recv()
        except (EOFError, OSError):
            raise self._ended() from None
        if isinstance(message, ArenaError):
            raise message
        return message

    def watch(self, seconds: float) -> None:
        """Count that much time against the call that is under way, and raise if it is too much."""
        pulse = self._pulse
        # A process that a bot has forked keeps the pipe open after the worker's death.
        if not self._process.is_alive() and not self.pipe.poll():
            raise self._ended()
        if pulse.call == Call.NONE or pulse.count != self._watched[0]:
            self._watched, self._waited = (pulse.count, pulse.excused), 0.0
            return
        self._waited += seconds
        waited = self._waited - (pulse.excused - self._watched[1])
        if waited > pulse.allowed + GRACE_SECONDS:
            late = Pulse.from_buffer_copy(pulse)
            raise post_mortem.stuck(self._entries, late, waited, self._ask_for_stacks())

    def dismiss(self) -> None:
        """An idle worker now leaves by itself, so that its bots' files are closed in order."""
        self.pipe.close()

    def end(self) -> None:
        try:
            if self.idle:
                self._process.join(_PARTING_SECONDS)
        finally:
            assert self._process.pid
            end_with_descendants(self._process.pid)
            self._process.kill()  # It may not have made its group yet.
            self._process.join()
            self._lifeline.close()

    def _ended(self) -> ArenaError:
        self._process.join(_PARTING_SECONDS)
        stacks = self._read_stacks()
        return post_mortem.ended(self._entries, self._pulse, self._process.exitcode, stacks)

    def _ask_for_stacks(self) -> str:
        with suppress(OSError):
            self._lifeline.send(None)
            if not self._lifeline.poll(_PARTING_SECONDS) and sys.platform != "win32":
                # The bot is in C code that keeps the interpreter's lock: only a signal gets in.
                assert self._process.pid
                os.kill(self._process.pid, signal.SIGUSR1)
                deadline = monotonic() + _REPORT_SECONDS
                while not post_mortem.is_whole(self._read_stacks()) and monotonic() < deadline:
                    sleep(0.05)
        return self._read_stacks()

    def _read_stacks(self) -> str:
        return self._stacks.read_text(errors="replace")


@contextmanager
def _inheritance() -> Iterator[None]:
    """What a worker must have from its first instant: fixed hashes, and no Ctrl-C."""
    # Cards are strings, so the order of a set of them would differ from one run to the next.
    unset = "PYTHONHASHSEED" not in os.environ
    os.environ.setdefault("PYTHONHASHSEED", "0")
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # Its own start would unblock the signal.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        if unset:
            del os.environ["PYTHONHASHSEED"]
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
