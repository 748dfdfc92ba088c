"""An `exec:` bot: a program that is started here, and plays over gRPC as it would online."""

import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count

from arena.errors import InvalidInput, quoted
from arena.local.named_bots import BotInfo
from arena.local.seats.drivers import SeatDriver
from arena.local.seats.program_server import ProgramServer
from arena.local.watchdog import GRACE_SECONDS, BotStopped, CallTimer, exit_in_words
from arena.match import Conditions, Fault, Terms, TimedGame
from arena.names import check_name
from arena.programs.commands import BotCommand
from arena.sdk import Failure
from arena.sdk.failures import one_line
from arena.v1 import play_pb2
from arena.v1.play_pb2 import PlayRequest, PlayResponse
from arena.wire.terms import offer_of
from arena.wire.turns import add_turn, fault_to_wire, game_end

_POLL_SECONDS = 0.05
_PARTING_SECONDS = 0.2


class _Match:
    """The games that one copy of a program is given, which it sees as a match of their own."""

    def __init__(self, number: int, terms: Terms, you: int) -> None:
        self.rules = terms.rules
        self.offer = offer_of(terms, you=you)
        self.offer.table = number
        self.end = play_pb2.MatchEnd(table=number, finished=True)
        self._games = 0
        self._present: TimedGame | None = None

    def number_of(self, timed: TimedGame) -> int:
        if timed is not self._present:
            self._games, self._present = self._games + 1, timed
        return self._games

    def count(self, places: Sequence[int], side: int) -> None:
        if places[side] > 1:
            self.end.lost += 1
        elif places.count(1) > 1:
            self.end.drawn += 1
        else:
            self.end.won += 1


class ExecBot:
    """Sits at one table at a time. Its nonces are not used, since the seed decides the cards."""

    def __init__(self, name: str, timer: CallTimer) -> None:
        self.info = BotInfo(name)
        self.streams = 0
        """How many it has opened. A new one must be told each game from its start."""
        self.ids = count(1)
        self.server = ProgramServer()
        self._timer = timer
        self._process: subprocess.Popen[bytes] | None = None
        self._table: _Match | None = None

    def start(self, program: BotCommand, conditions: Conditions) -> None:
        """Run the program, and wait for its hello."""
        environment = program.environment(self.server.endpoint)
        try:
            self._process = subprocess.Popen(
                program.arguments, env=environment, stdin=subprocess.DEVNULL, cwd=program.folder
            )
        except OSError as error:
            name = quoted(program.arguments[0], 200)
            raise InvalidInput(f"cannot start {name}: {error.strerror}") from None
        self.wait("connect to ARENA_URL", conditions.absence_ms / 1000, lambda _: self.streams > 0)

    def sit(self, terms: Terms, timed: TimedGame, seat: int, seed: int) -> SeatDriver:
        table = self._table
        if table is None or table.rules != terms.rules:
            self._close_table()
            table = self._table = _Match(next(self.ids), terms, timed.lineup[seat])
            self.server.send(PlayResponse(offers=[table.offer]))
            self.wait(
                "answer its offer with a Ready",
                terms.conditions.absence_ms / 1000,
                lambda frame: any(ready.table == table.offer.table for ready in frame.readies),
            )
        return _ExecSeat(self, table, timed, seat)

    def wait(self, to: str, seconds: float, enough: Callable[[PlayRequest], bool]) -> float:
        """Read frames until one is `enough`. Returns how long that took."""
        assert self._process
        name = self.info.name
        self._timer.start()
        while True:
            if frame := self.server.receive(_POLL_SECONDS):
                if frame.HasField("hello"):
                    self._greet(frame.hello)
                if enough(frame):
                    return self._timer.read()
            elif (status := self._process.poll()) is not None:
                raise BotStopped(
                    f"{name} did not {to}: the program ended {exit_in_words(status)}{self._why()}"
                )
            if self._timer.read() > seconds:
                raise BotStopped(f"{name} did not {to} within {seconds:.3g} s{self._why()}")

    def close(self) -> None:
        # The program goes before the server, or it would report that it has lost its referee.
        if self._process:
            self._close_table()
            for end in (self._process.terminate, self._process.kill):
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_PARTING_SECONDS)
                end()
            self._process.wait()
        self.server.close()

    def _close_table(self) -> None:
        if self._table:
            self.server.send(PlayResponse(match_ends=[self._table.end]))

    def _greet(self, hello: play_pb2.Hello) -> None:
        name, offers = self.info.name, [self._table.offer] if self._table else []
        version = check_name(hello.version, "version") if hello.version else ""
        self.info = BotInfo(name, version, tuple(map(one_line, hello.games)))
        self.streams += 1
        greeting = play_pb2.Greeting(
            bot=name,
            referee=self.server.endpoint.addresses[0],
            open_tables=[offer.table for offer in offers],
        )
        self.server.send(PlayResponse(greeting=greeting, offers=offers))

    def _why(self) -> str:
        return f" ({self.server.trouble})" if self.server.trouble else ""


class _ExecSeat:
    def __init__(self, bot: ExecBot, table: _Match, timed: TimedGame, seat: int) -> None:
        self._bot, self._table, self._timed, self._seat = bot, table, timed, seat
        self._id, self._game = table.offer.table, table.number_of(timed)
        self._turn = 0
        self._stream = 0
        """The one that was last told of this seat."""

    def answer(self) -> tuple[str | Failure, float]:
        answers: list[play_pb2.Answer] = []

        def answered(frame: PlayRequest) -> bool:
            if self._stream != self._bot.streams:
                self._send_turn()
            answers.extend(answer for answer in frame.answers if answer.turn == self._turn)
            return bool(answers)

        self._turn = next(self._bot.ids)
        self._send_turn()
        patience = self._timed.time_left(self._seat) + GRACE_SECONDS
        took = self._bot.wait(f"answer a turn of game {self._timed.number}", patience, answered)
        return Failure(one_line(answers[0].error)) if answers[0].error else answers[0].move, took

    def rebuke(self, fault: Fault) -> None:
        message = fault_to_wire(self._timed, fault, table=self._id, turn=self._turn)
        message.game = self._game
        self._bot.server.send(PlayResponse(faults=[message]))

    def finish(self) -> None:
        end = game_end(self._timed, self._seat, table=self._id, from_start=self._is_news())
        end.game = self._game
        self._bot.server.send(PlayResponse(game_ends=[end]))
        if self._seat < self._table.rules.sides:  # Once for a pair.
            self._table.count(self._timed.game.places, self._seat)

    def _send_turn(self) -> None:
        frame = PlayResponse()
        add_turn(frame, self._timed, turn=self._turn, table=self._id, from_start=self._is_news())
        frame.turns[0].game = self._game
        self._bot.server.send(frame)

    def _is_news(self) -> bool:
        """Whether the present stream has yet to hear of this seat, as it is about to."""
        told, self._stream = self._stream, self._bot.streams
        return told != self._stream
