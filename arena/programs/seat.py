"""One seat of one game, played by a process of its own."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from math import inf
from typing import Protocol

from msgspec.structs import replace

from arena.errors import one_line
from arena.games.registry import base_name
from arena.match.clock import TICK_SECONDS
from arena.names import check_name
from arena.programs import ProgramFailed
from arena.programs.stopwatch import Stopwatch, Usage
from arena.v1 import play_pb2
from arena.wire.events import SEPARATOR
from arena.wire.turns import Answer, Turn

_FINISH_SECONDS = 0.5
_READING_SECONDS = 0.1
"""An answer is awaited for this long after it is due, as the kernel reports a wait only later."""
_LOOK_SECONDS = 0.1
_QUICK_SECONDS = 0.001
_FLOOD_SECONDS = 0.05
"""A stray line may be the first of a flood, which shows in this time."""


class Session(Protocol):
    """What is said to a process and heard from it, in lines or over gRPC. It never waits."""

    START: str
    """What the bot must do to give its `hello`."""
    TAKE_SEAT: str
    """What it must do, once it has an offer, to be `ready`."""
    advice: str = ""
    """For the author of a bot that stays silent."""
    hello: play_pb2.Hello | None = None
    ready: bool = False
    answer: Answer | None = None
    """Its answer to the last turn, if that has come."""
    offence: str = ""
    """What the bot did, after which it is no longer heard."""
    out_of_step: bool = False
    """Whether its next answer could not be told from an older one. Never so over gRPC."""

    def offer(self, offer: play_pb2.Offer) -> None: ...

    def ask(self, turn: Turn) -> None: ...

    def stop_asking(self) -> None: ...

    def tell_fault(self, fault: play_pb2.Fault) -> None: ...

    def end(self, end: play_pb2.GameEnd) -> None: ...


class Process(Protocol):
    @property
    def output(self) -> str: ...

    def freeze(self) -> None: ...

    def thaw(self) -> None: ...

    def listen(self, *, patiently: bool) -> None:
        """Take in whatever it has written. If `patiently`, first let it have our core a moment."""

    def usage(self) -> Usage: ...

    async def ended(self) -> str:
        """Wait for its end, and say why it came. Raises an `ArenaError` if that is our doing."""


class Launcher(Protocol):
    @property
    def start_seconds(self) -> float: ...

    async def launch(
        self, name: str, changed: Callable[[], None], resources: AsyncExitStack
    ) -> tuple[Session, Process]:
        """Start a process, which ends with `resources`. Its session tells of news by `changed`."""


class ProgramSeat:
    """Its process starts when it is first needed, and is thawed only while a call here is awaited.

    One that falls out of step gives way to another, which is told the game from its start.
    A call raises an `ArenaError` if the failure is ours. The bot's own become its answers.
    """

    def __init__(self, launcher: Launcher, name: str) -> None:
        self.failure = ""
        """Why the bot can answer no more."""
        self.given_back = 0.0
        """The seconds of its last turn for which we were stalled."""
        self._launcher, self._name = launcher, name
        self._resources = AsyncExitStack()
        self._session: Session | None = None
        self._processes: list[Process] = []
        """Only the first and the latest, whose logs are kept."""
        self._events: list[str] = []
        self._took = inf
        self._woken: asyncio.Future[None] | None = None

    @property
    def output(self) -> str:
        """The bot's log."""
        return "".join(process.output for process in self._processes)

    async def hello(self) -> play_pb2.Hello | None:
        """Start the bot. None if it fails to."""
        if self.failure:
            return None
        session = self._session or await self._start()
        await self._start_up(session, session.START, lambda: session.hello is not None)
        return None if self.failure else session.hello

    async def answer(self, offer: play_pb2.Offer, turn: Turn) -> Answer:
        """With its `time_taken`, which is past the turn's limit if no answer came."""
        self._events.append(turn.events)
        self.given_back = 0.0
        if not (self._session and self._session.ready):
            await self._take_seat(offer)
            turn = replace(turn, events=SEPARATOR.join(filter(None, self._events)))
        if not (session := self._session):
            return Answer(error=self.failure)
        session.ask(turn)
        self._let_run()
        if session.answer:
            self._process.freeze()
            took = self._took = self._stopwatch.read()
        else:
            allowed = turn.time_left + _READING_SECONDS
            took = self._took = await self._wait(
                session, lambda: session.answer is not None, allowed
            )
        self.given_back = self._stopwatch.stalled()
        session.stop_asking()
        given = session.answer
        if given and session.out_of_step:
            await self._watch_for_flood()
            given = None if session.offence else given
        if session.offence or self._ended.done():
            await self._fail(session.offence or self._ended.result())
        elif session.out_of_step:
            await self.close()
        move, error, _ = given or Answer(error=self.failure or session.advice)
        return Answer(move, error, took)

    def tell_fault(self, fault: play_pb2.Fault) -> None:
        if self._session:
            self._session.tell_fault(fault)

    async def finish(self, end: play_pb2.GameEnd) -> None:
        """Tell the bot how the game ended, and give it a moment in which to exit."""
        if (session := self._session) and session.ready:
            session.end(end)
            await self._run(session, lambda: False, _FINISH_SECONDS)

    async def close(self) -> None:
        self._session = None
        await self._resources.aclose()

    async def _take_seat(self, offer: play_pb2.Offer) -> None:
        if await self.hello() is not None and (session := self._session):
            session.offer(offer)
            await self._start_up(session, session.TAKE_SEAT, lambda: session.ready)

    async def _start(self) -> Session:
        self._session, process = await self._launcher.launch(
            self._name, self._wake, self._resources
        )
        self._process, self._processes = process, [*self._processes[:1], process]
        self._start_up_left = self._launcher.start_seconds
        self._stopwatch = Stopwatch(process.usage)
        self._ended = asyncio.create_task(process.ended())
        self._ended.add_done_callback(self._note_end)
        process.freeze()
        return self._session

    def _note_end(self, ended: asyncio.Task[str]) -> None:
        if not ended.cancelled():
            ended.exception()  # It matters only if the bot is needed again.
        self._wake()

    def _wake(self) -> None:
        if self._woken and not self._woken.done():
            self._woken.set_result(None)

    async def _start_up(self, session: Session, task: str, done: Callable[[], bool]) -> None:
        if not done():
            self._start_up_left -= await self._run(session, done, self._start_up_left)
        if session.offence:
            await self._watch_for_flood()
        if session.offence or self._ended.done():
            await self._fail(session.offence or self._ended.result())
        elif not done():
            advice = f": {session.advice}" if session.advice else ""
            await self._fail(f"did not {task} within {self._launcher.start_seconds:g} s{advice}")

    async def _watch_for_flood(self) -> None:
        self._process.thaw()
        await asyncio.wait([self._ended], timeout=_FLOOD_SECONDS)
        self._process.freeze()

    def _let_run(self) -> None:
        """If it shares our core and is quick, it has answered when this returns."""
        self._stopwatch.start()
        self._process.thaw()
        self._process.listen(patiently=self._took < _QUICK_SECONDS)

    async def _run(self, session: Session, done: Callable[[], bool], allowed: float) -> float:
        self._let_run()
        return await self._wait(session, done, allowed)

    async def _wait(self, session: Session, done: Callable[[], bool], allowed: float) -> float:
        """Freeze the bot once it is `done`, has ended or is late. Returns the time to charge."""
        process, stopwatch = self._process, self._stopwatch
        look_at = min(_LOOK_SECONDS, allowed)
        while not (done() or session.offence or self._ended.done()):
            if (elapsed := stopwatch.elapsed()) > look_at:
                if (took := stopwatch.read()) > allowed:
                    process.freeze()
                    return took
                look_at = elapsed + min(_LOOK_SECONDS, allowed - took)
            loop = asyncio.get_running_loop()
            self._woken = loop.create_future()
            ticking = loop.call_later(TICK_SECONDS, self._wake)
            await self._woken
            ticking.cancel()
            stopwatch.tick()
        process.freeze()
        return stopwatch.read()

    async def _fail(self, reason: str) -> None:
        self.failure = f"the bot {reason}"
        await self.close()


async def introduce(launcher: Launcher, name: str) -> tuple[str, tuple[str, ...]]:
    """Start the program once, for the version and the games that it declares."""
    seat = ProgramSeat(launcher, name)
    try:
        hello = await seat.hello()
    finally:
        await seat.close()
    if hello is None:
        raise ProgramFailed(f"{name} did not start: {seat.failure}", seat.output)
    return declared_in(hello)


def declared_in(hello: play_pb2.Hello) -> tuple[str, tuple[str, ...]]:
    """The version and the games that a program declares."""
    version = check_name(hello.version, "version") if hello.version else ""
    return version, tuple(base_name(one_line(game)) for game in hello.games)
