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
from arena.local.entries import Entry, Introduction
from arena.local.processes.printed import Printed
from arena.local.processes.worker_handle import Worker
from arena.local.stopwatch import Pulse
from arena.local.tables.chairs import Ask, Question
from arena.local.tables.room import Done, Item, Room, Task, open_room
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
def gather(
    entries: Sequence[Entry], conditions: Conditions, jobs: int | None, ask: Ask | None = None
) -> Iterator["Crew | Room"]:
    """The bots, ready to play: in up to `jobs` other processes, or in this one if any is a class.

    A class cannot be relied on to exist in another process, and here a debugger can reach it.
    """
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise InvalidInput(f"the number of jobs must be from 1 to {MOST_JOBS}, not {jobs}")
    if not all(isinstance(entry.bot, str) for entry in entries):
        with open_room(entries, conditions, Pulse(), ask) as room:
            yield room
        return
    most = 1 if ask else jobs or min(_cores(), MOST_JOBS)
    with (
        TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as folder,
        closing(Crew(entries, conditions, most, ask, Path(folder))) as crew,
    ):
        crew.start()
        yield crew


class Crew:
    def __init__(
        self,
        entries: Sequence[Entry],
        conditions: Conditions,
        most: int,
        ask: Ask | None,
        folder: Path,
    ) -> None:
        self.introductions: tuple[Introduction, ...] = ()
        self._entries, self._conditions, self._most, self._ask = entries, conditions, most, ask
        self._folder = folder
        self._printed = Printed(folder / "printed")
        self._workers: list[Worker] = []
        self._polled = monotonic()
        self._batch_size = 1

    def start(self) -> None:
        """Load the bots in one process, so that a bot that cannot be loaded fails only once."""
        self._hire()
        while not self.introductions:
            self._poll()

    def map(self, task: Task[Item, Done], items: Sequence[Item]) -> Iterator[Done]:
        """The results in the order of the items, whichever is finished first."""
        finished: dict[int, Done] = {}
        began, sent, given = monotonic(), 0, 0
        while given < len(items):
            for worker in self._workers:
                if worker.idle and sent < len(items):
                    worker.batch = range(sent, min(sent + self._batch_size, len(items)))
                    worker.idle, worker.sent_at = False, monotonic()
                    worker.send((task, items[sent : worker.batch.stop]))
                    sent = worker.batch.stop
            if monotonic() - began > _ALONE_SECONDS:
                while len(self._workers) < min(self._most, 1 + len(items) - sent):
                    self._hire()
            while given in finished:
                yield finished.pop(given)
                given += 1
            if given < len(items):
                finished.update(self._poll())

    def close(self) -> None:
        with ExitStack() as stack:
            stack.callback(self._printed.close)
            for worker in self._workers:
                stack.callback(worker.end)
                worker.dismiss()

    def _hire(self) -> None:
        stacks = self._folder / f"stacks-{len(self._workers)}"
        self._workers.append(
            Worker(self._entries, self._conditions, bool(self._ask), self._printed.path, stacks)
        )

    def _poll(self) -> list[tuple[int, Any]]:
        """Wait a moment, and attend to the workers. Returns results with their items' places."""
        ready = wait([worker.pipe for worker in self._workers], _POLL_SECONDS)
        self._printed.pass_on()
        before, self._polled = self._polled, monotonic()
        results: list[tuple[int, Any]] = []
        for worker in self._workers:
            if worker.pipe not in ready:
                worker.watch(min(self._polled - before, _LONGEST_POLL))
                continue
            match worker.receive():
                case Question() as question:
                    assert self._ask
                    worker.send(self._ask(question))
                case tuple() as introductions:
                    self.introductions, worker.idle = introductions, True
                case list() as done:
                    results += zip(worker.batch, done, strict=True)
                    worker.idle = True
                    pace = len(done) / max(self._polled - worker.sent_at, 1e-3)
                    self._batch_size = max(1, min(2 * len(done), int(pace * _BATCH_SECONDS)))
        return results


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1
