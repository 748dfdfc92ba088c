"""Running games' code in child processes, so that one that hangs or crashes harms no other.

A game is its spec and its steps. So any child can take it up, by first making the steps that it has
missed, and the death of a child loses nothing. Calls block, so `off_the_loop` makes them in a
thread. Each game has its own threads and children, for which no other game waits.
"""

import asyncio
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import count
from typing import Any, TypeVar

from arena.games.rules import GameError, Rules, Spec
from arena.games.running import Picture, Position, RunningGame, Step

T = TypeVar("T")

HANG_SECONDS = 10
"""For one call of a game's code, its first import included."""
_MOST_CHILDREN = 4
_IDLE_SECONDS = 60
_HUNG = 1
"""The exit status that `faulthandler` gives."""


class _Child:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.steps_made: dict[int, int] = {}
        """By game."""

    def ask(self, request: object) -> Any:
        """Raises `EOFError` if it has died."""
        assert self.process.stdin
        assert self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, pickle.UnpicklingError):
            raise EOFError from None

    def end(self) -> int:
        with suppress(OSError):
            self.process.communicate()
        return self.process.wait()


_ids = count()
_games: "weakref.WeakValueDictionary[int, IsolatedGame]" = weakref.WeakValueDictionary()
_idle: defaultdict[str, list[_Child]] = defaultdict(list)
"""By the game's base name."""


def off_the_loop(rules: Rules, work: Callable[[], T]) -> asyncio.Future[T]:
    """For work that calls the code of an isolated game."""
    return asyncio.get_running_loop().run_in_executor(_threads(rules.name), work)


@cache
def _threads(game: str) -> ThreadPoolExecutor:
    """A pool for each game."""
    return ThreadPoolExecutor(_MOST_CHILDREN, "arena-game")


class IsolatedGame:
    """A `RunningGame` in a child process."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._steps: list[Step] = []
        self._id = next(_ids)
        _games[self._id] = self

    def step(self, step: Step) -> Position:
        position: Position = self._call("step", step)
        return position

    def view(self, seat: int) -> str:
        return str(self._call("view", seat))

    def picture(self, reveal: bool) -> Picture:
        picture: Picture = self._call("picture", reveal)
        return picture

    def luck(self, record: Any, number: int) -> tuple[float, ...]:
        return tuple(self._call("luck", record, number))

    def _call(self, method: str, *arguments: Any) -> Any:
        # An idle child may have exited meanwhile, so a new one gets a second try.
        for get_child in (self._any_child, _Child):
            child = get_child()
            try:
                return self._ask(child, method, arguments)
            except EOFError:
                if (status := child.end()) == _HUNG:
                    raise GameError(f"{self._spec.name} hung for {HANG_SECONDS} s") from None
        raise GameError(f"{self._spec.name} crashed its process, with status {status}")

    def _ask(self, child: _Child, method: str, arguments: tuple[Any, ...]) -> Any:
        ended = [id for id in child.steps_made if id not in _games]
        missed = self._steps[child.steps_made.pop(self._id, 0) :]
        answer = child.ask((self._id, self._spec, missed, method, arguments, ended, HANG_SECONDS))
        for id in ended:
            del child.steps_made[id]
        if not isinstance(answer, GameError):
            if method == "step":
                self._steps += arguments
            child.steps_made[self._id] = len(self._steps)
        _idle[self._spec.base].append(child)
        if isinstance(answer, GameError):
            raise answer
        return answer

    def _any_child(self) -> _Child:
        try:
            return _idle[self._spec.base].pop()
        except IndexError:
            return _Child()


def serve() -> None:
    """A child's main loop. It ends with its input, and ignores the signals that drain a parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a game prints goes to the log.
    games: dict[int, RunningGame] = {}
    asked = threading.Event()
    threading.Thread(target=_end_when_idle, args=[asked], daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        while True:
            id, spec, missed, method, arguments, ended, seconds = pickle.load(sys.stdin.buffer)
            asked.set()
            for each in ended:
                games.pop(each, None)
            game = games.setdefault(id, RunningGame(spec))
            try:
                for name, values in (*(("step", [step]) for step in missed), (method, arguments)):
                    # Its thread needs no lock, so it also ends a hang in compiled code.
                    faulthandler.dump_traceback_later(seconds, exit=True)
                    answer = getattr(game, name)(*values)
            except GameError as error:
                del games[id]
                answer = GameError(str(error))
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(answer, answers)
            answers.flush()


def _end_when_idle(asked: threading.Event) -> None:
    while asked.wait(_IDLE_SECONDS):
        asked.clear()
        time.sleep(1)
    os._exit(0)
