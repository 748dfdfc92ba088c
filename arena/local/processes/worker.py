"""The life of a process in which bots play, so that none can hang or kill the command itself.

It sends the bots' introductions, then answers each `(task, items)` with a list of results. At any
time it may instead send a `Question` for the person, or an `ArenaError`, which is its last word.
"""

import faulthandler
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TextIO

from arena.errors import ArenaError
from arena.local.entries import Entry
from arena.local.processes.printed import print_to
from arena.local.stopwatch import Pulse
from arena.local.tables.chairs import Question
from arena.local.tables.room import open_room
from arena.match import Conditions


def work(
    entries: Sequence[Entry],
    conditions: Conditions,
    has_person: bool,
    pulse: Pulse,
    pipe: Connection,
    lifeline: Connection,
    printed: Path,
    stacks: Path,
) -> None:
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        # A group of its own: out of reach of Ctrl-C, and all that its bots start can be ended.
        os.setsid()
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    print_to(printed)
    with stacks.open("w") as file, suppress(EOFError, ConnectionError):
        faulthandler.enable(file)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR1, file)
        threading.Thread(target=_hold, args=(lifeline, file), daemon=True).start()
        ask = partial(_ask, pipe) if has_person else None
        try:
            with open_room(entries, conditions, pulse, ask) as room:
                pipe.send(room.introductions)
                while True:
                    pipe.send(list(room.map(*pipe.recv())))
        except ArenaError as error:
            pipe.send(error)


def end_with_descendants(pid: int) -> None:
    """Kill a worker and whatever its bots have started."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            worker = psutil.Process(pid)
            for process in (*worker.children(recursive=True), worker):
                with suppress(psutil.Error):
                    process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _ask(pipe: Connection, question: Question) -> str:
    pipe.send(question)
    return str(pipe.recv())


def _hold(lifeline: Connection, stacks: TextIO) -> None:
    """Say where the bot is whenever the command asks, and never outlive the command."""
    with suppress(EOFError, OSError):
        while True:
            lifeline.recv()
            faulthandler.dump_traceback(stacks)
            lifeline.send(None)
    end_with_descendants(os.getpid())
