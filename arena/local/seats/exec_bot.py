"""An `exec:` bot: a program that is started here, and plays over gRPC as it would online."""

import asyncio
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import grpc
from msgspec.structs import replace

from arena.errors import one_line
from arena.games.rules import Rules
from arena.limits import limits
from arena.local.named_bots import BotInfo
from arena.local.seats.drivers import SeatDriver
from arena.local.seats.pipe_bot import ProgramDriver
from arena.local.watchdog import GRACE_SECONDS, BotStopped, CallTimer
from arena.match import Terms, TimedGame
from arena.programs.commands import BotCommand
from arena.programs.loop_thread import LoopThread
from arena.programs.play_server import PlayServer
from arena.programs.play_session import PlaySession
from arena.programs.seat import declared_in
from arena.v1 import play_pb2
from arena.wire.channels import SERVER_OPTIONS
from arena.wire.endpoint import Endpoint
from arena.wire.terms import offer_of
from arena.wire.turns import Answer, Turn
from arena.words import ending_in_words

_POLL_SECONDS = 0.05
_PARTING_SECONDS = 0.2


class ExecBot:
    """One copy of the program, which sees the games that it is given as a match of their own.

    Its nonces are not used, since the seed decides the cards.
    """

    def __init__(self, name: str, timer: CallTimer, loop: LoopThread) -> None:
        self.info = BotInfo(name)
        self._timer, self._loop, self._changed = timer, loop, asyncio.Event()
        self._session = PlaySession(name, self._changed.set)
        self._rules: Rules | None = None
        self._timed: TimedGame | None = None
        self._game, self._results = 0, [0, 0, 0]
        """The present game's number; and how many it has won, drawn and lost."""

    def start(self, command: BotCommand, seconds: float, stack: ExitStack) -> None:
        """Run the program until the stack closes, and wait so long for its hello."""
        call, session = self._loop.call, self._session
        server = call(self._serve())
        # The program goes before the server, or it would report that it has lost its referee.
        stack.callback(lambda: call(server.stop(_PARTING_SECONDS)))
        endpoint = Endpoint((session.address,), self._server.token)
        self._process = stack.enter_context(_running(command, endpoint))
        stack.callback(lambda: call(self._end_match()))
        call(self._wait("connect to ARENA_URL", seconds, lambda: session.hello is not None))
        assert session.hello is not None
        self.info = BotInfo(self.info.name, *declared_in(session.hello))

    def sit(self, terms: Terms, timed: TimedGame, seat: int, seed: int) -> SeatDriver:
        if terms.rules != self._rules:
            self._loop.call(self._offer_match(terms, timed.lineup[seat]))
        if timed is not self._timed:
            self._timed, self._game = timed, self._game + 1
        return ProgramDriver(self, self._loop, terms, timed, seat)

    async def answer(self, offer: play_pb2.Offer, turn: Turn) -> Answer:
        session, patience = self._session, turn.time_left + GRACE_SECONDS
        session.ask(replace(turn, game=self._game))
        task = f"answer a turn of game {turn.game}"
        took = await self._wait(task, patience, lambda: session.answer is not None)
        assert session.answer
        return Answer(session.answer.move, one_line(session.answer.error), took)

    def tell_fault(self, fault: play_pb2.Fault) -> None:
        fault.game = self._game
        self._session.tell_fault(fault)

    async def finish(self, end: play_pb2.GameEnd) -> None:
        end.game, places = self._game, list(end.places)
        self._session.end_game(end)
        if end.seat < len(places):  # Once for a pair.
            self._results[2 if places[end.seat] > 1 else 1 if places.count(1) > 1 else 0] += 1

    async def _serve(self) -> grpc.aio.Server:
        options = [*SERVER_OPTIONS, ("grpc.max_receive_message_length", limits().frame_bytes)]
        server = grpc.aio.server(options=options)
        self._server = PlayServer(self._session, server)
        self._session.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        await server.start()
        return server

    async def _offer_match(self, terms: Terms, you: int) -> None:
        await self._end_match()
        session, self._rules = self._session, terms.rules
        session.offer(offer_of(terms, you=you))
        seconds = terms.conditions.absence_ms / 1000
        await self._wait(session.TAKE_SEAT, seconds, lambda: session.ready)

    async def _end_match(self) -> None:
        self._session.end_match(self._results)
        self._game, self._results = 0, [0, 0, 0]

    async def _wait(self, task: str, seconds: float, done: Callable[[], bool]) -> float:
        """Returns how long it took."""
        self._timer.start()
        while not done():
            self._changed.clear()
            try:
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._changed.wait()
            except TimeoutError:
                if (status := self._process.poll()) is not None:
                    how = ending_in_words(status)
                    raise self._stopped(f"{task}: the program {how}") from None
            if not done() and self._timer.read() > seconds:
                raise self._stopped(f"{task} within {seconds:.3g} s")
        return self._timer.read()

    def _stopped(self, what: str) -> BotStopped:
        why = f" ({self._server.trouble})" if self._server.trouble else ""
        return BotStopped(f"{self.info.name} did not {what}{why}")


@contextmanager
def _running(command: BotCommand, endpoint: Endpoint) -> Iterator[subprocess.Popen[bytes]]:
    environment = command.environment(endpoint)
    try:
        process = subprocess.Popen(
            command.arguments, env=environment, stdin=subprocess.DEVNULL, cwd=command.folder
        )
    except OSError as error:
        raise command.cannot_start(error) from None
    try:
        yield process
    finally:
        for end in (process.terminate, process.kill):
            with suppress(subprocess.TimeoutExpired):
                process.wait(_PARTING_SECONDS)
            end()
        process.wait()
