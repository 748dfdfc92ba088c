"""Spreading work over processes, and giving its results back in order."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from arena.errors import InvalidInput
from arena.local.named_bots import BotInfo, NamedBot
from arena.local.processes.bot_output import BotOutput
from arena.local.processes.bot_process import BotProcess, ProcessSetup
from arena.local.seats.drivers import Ask, Question
from arena.local.seats.loading import BotTask, Done, Item, LoadedBots, load_bots
from arena.match import Conditions

MOST_JOBS = 60 if os.name == "nt" else 256
"""Windows can wait on no more pipes at once."""

_POLL_SECONDS = 0.05
_LONGEST_POLL = 0.5
"""If a poll takes longer, we were frozen or busy ourselves, and cannot say that a bot was."""
_BATCH_SECONDS = 0.05
_ALONE_SECONDS = 0.15
"""Work that one process does in this time is over before a second one could start."""


@contextmanager
def open_pool(
    named: Sequence[NamedBot], conditions: Conditions, jobs: int | None, ask: Ask | None = None
) -> Iterator["Pool"]:
    """The bots, ready to play: in up to `jobs` other processes, or in this one if any is a class.

    A class cannot be relied on to exist in another process, and here a debugger can reach it.
    """
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise InvalidInput(f"the number of jobs must be from 1 to {MOST_JOBS}, not {jobs}")
    if not all(isinstance(each.bot, str) for each in named):
        with load_bots(named, conditions, ask=ask) as loaded:
            yield loaded
        return
    most = 1 if ask else jobs or min(_cores(), MOST_JOBS)
    with TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as folder:
        setup = ProcessSetup(named, conditions, bool(ask), Path(folder, "printed"))
        with closing(ProcessPool(setup, most, ask)) as pool:
            pool.start()
            yield pool


class ProcessPool:
    def __init__(self, setup: ProcessSetup, most: int, ask: Ask | None) -> None:
        self.infos: tuple[BotInfo, ...] = ()
        self._setup, self._most, self._ask = setup, most, ask
        self._output = BotOutput(setup.printed)
        self._processes: list[BotProcess] = []
        self._polled = monotonic()
        self._batch_size = 1

    def start(self) -> None:
        """Load the bots in one process, so that a bot that cannot be loaded fails only once."""
        self._add_process()
        while not self.infos:
            self._poll()

    def map(self, task: BotTask[Item, Done], items: Sequence[Item]) -> Iterator[Done]:
        """The results in the order of the items, whichever is finished first."""
        finished: dict[int, Done] = {}
        began, sent, given = monotonic(), 0, 0
        while given < len(items):
            for process in self._processes:
                if process.idle and sent < len(items):
                    process.batch = range(sent, min(sent + self._batch_size, len(items)))
                    process.idle, process.sent_at = False, monotonic()
                    process.send((task, items[sent : process.batch.stop]))
                    sent = process.batch.stop
            if monotonic() - began > _ALONE_SECONDS:
                while len(self._processes) < min(self._most, 1 + len(items) - sent):
                    self._add_process()
            while given in finished:
                yield finished.pop(given)
                given += 1
            if given < len(items):
                finished.update(self._poll())

    def close(self) -> None:
        with ExitStack() as stack:
            stack.callback(self._output.close)
            for process in self._processes:
                stack.callback(process.end)
                process.pipe.close()  # If idle, it leaves by itself, and closes its bots' files.

    def _add_process(self) -> None:
        stacks = self._setup.printed.with_name(f"stacks-{len(self._processes)}")
        self._processes.append(BotProcess(self._setup, stacks))

    def _poll(self) -> list[tuple[int, Any]]:
        """Wait a moment, and attend to the processes. Returns results with their items' places."""
        ready = wait([process.pipe for process in self._processes], _POLL_SECONDS)
        self._output.pass_on()
        before, self._polled = self._polled, monotonic()
        results: list[tuple[int, Any]] = []
        for process in self._processes:
            if process.pipe not in ready:
                process.watch(min(self._polled - before, _LONGEST_POLL))
                continue
            match process.receive():
                case Question() as question:
                    assert self._ask
                    process.send(self._ask(question))
                case tuple() as infos:
                    self.infos, process.idle = infos, True
                case list() as done:
                    results += zip(process.batch, done, strict=True)
                    process.idle = True
                    pace = len(done) / max(self._polled - process.sent_at, 1e-3)
                    self._batch_size = max(1, min(2 * len(done), int(pace * _BATCH_SECONDS)))
        return results


Pool = ProcessPool | LoadedBots
"""Either runs a `BotTask` on each of some items, by `map`."""


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1
