"""A child process in which bots play: how the command watches it, and the `work` that it does.

It sends what its bots say of themselves, then answers each `(task, items)` with a list of results.
At any time it may instead send a `Question` for the person, or an `ArenaError`, its last word.
"""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from time import monotonic, sleep
from typing import NamedTuple, TextIO

from arena.errors import ArenaError
from arena.local import watchdog
from arena.local.named_bots import NamedBot
from arena.local.processes.bot_output import print_to
from arena.local.seats.drivers import Question
from arena.local.seats.loading import load_bots
from arena.local.watchdog import GRACE_SECONDS, CallKind, CurrentCall
from arena.match import Conditions

_SPAWN = multiprocessing.get_context("spawn")
_PARTING_SECONDS = 1.0
_REPORT_SECONDS = 5.0


class ProcessSetup(NamedTuple):
    named: Sequence[NamedBot]
    conditions: Conditions
    has_person: bool
    printed: Path


class BotProcess:
    def __init__(self, setup: ProcessSetup, stacks: Path) -> None:
        self.idle = False
        """Its bots are loaded, and it has no work."""
        self.batch = range(0)
        self.sent_at = 0.0
        self._named = setup.named
        self._stacks = stacks
        self._current = _SPAWN.RawValue(CurrentCall)
        self._watched = (0, 0.0)
        """The number of the call that is being timed, and what had been excused before it."""
        self._waited = 0.0
        self.pipe, pipe = _SPAWN.Pipe()
        self._lifeline, lifeline = _SPAWN.Pipe()
        stacks.touch()
        arguments = (setup, self._current, pipe, lifeline, stacks)
        self._process = _SPAWN.Process(target=work, args=arguments, name="arena-bots")
        with pipe, lifeline, _settings_to_inherit():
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
        current = self._current
        # A process that a bot has forked keeps the pipe open after the death of ours.
        if not self._process.is_alive() and not self.pipe.poll():
            raise self._ended()
        if current.call == CallKind.NONE or current.count != self._watched[0]:
            self._watched, self._waited = (current.count, current.excused), 0.0
            return
        self._waited += seconds
        waited = self._waited - (current.excused - self._watched[1])
        if waited > current.allowed + GRACE_SECONDS:
            late = CurrentCall.from_buffer_copy(current)
            raise watchdog.stuck(self._named, late, waited, self._ask_for_stacks())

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
        return watchdog.ended(self._named, self._current, self._process.exitcode, stacks)

    def _ask_for_stacks(self) -> str:
        with suppress(OSError):
            self._lifeline.send(None)
            if not self._lifeline.poll(_PARTING_SECONDS) and sys.platform != "win32":
                # The bot is in C code that keeps the interpreter's lock: only a signal gets in.
                assert self._process.pid
                os.kill(self._process.pid, signal.SIGUSR1)
                deadline = monotonic() + _REPORT_SECONDS
                while not watchdog.is_whole(self._read_stacks()) and monotonic() < deadline:
                    sleep(0.05)
        return self._read_stacks()

    def _read_stacks(self) -> str:
        return self._stacks.read_text(errors="replace")


@contextmanager
def _settings_to_inherit() -> Iterator[None]:
    """What a process must have from its first instant: fixed hashes, and no Ctrl-C."""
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


def work(
    setup: ProcessSetup, current: CurrentCall, pipe: Connection, lifeline: Connection, stacks: Path
) -> None:
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        # A group of its own: out of reach of Ctrl-C, and all that its bots start can be ended.
        os.setsid()
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    print_to(setup.printed)
    with stacks.open("w") as file, suppress(EOFError, ConnectionError):
        faulthandler.enable(file)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR1, file)
        threading.Thread(target=_watch_lifeline, args=(lifeline, file), daemon=True).start()
        ask = partial(_ask, pipe) if setup.has_person else None
        try:
            with load_bots(setup.named, setup.conditions, current, ask) as loaded:
                pipe.send(loaded.infos)
                while True:
                    pipe.send(list(loaded.map(*pipe.recv())))
        except ArenaError as error:
            pipe.send(error)


def end_with_descendants(pid: int) -> None:
    """Kill a process and whatever its bots have started."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            for process in (*parent.children(recursive=True), parent):
                with suppress(psutil.Error):
                    process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _ask(pipe: Connection, question: Question) -> str:
    pipe.send(question)
    return str(pipe.recv())


def _watch_lifeline(lifeline: Connection, stacks: TextIO) -> None:
    """Say where the bot is whenever the command asks, and never outlive the command."""
    with suppress(EOFError, OSError):
        while True:
            lifeline.recv()
            faulthandler.dump_traceback(stacks)
            lifeline.send(None)
    end_with_descendants(os.getpid())
