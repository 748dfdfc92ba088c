"""One local game, refereed by the same `TimedGame` as a game online, and its bots' failures."""

import random
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from arena.local.seats.drivers import LoadedBot
from arena.match import Dealing, Fault, FaultKind, GameRecord, Terms, TimedGame
from arena.sdk import Failure, Repeats

_HEADINGS = {
    FaultKind.ILLEGAL: "illegal move",
    FaultKind.MALFORMED: "not a move",
    FaultKind.TIMEOUT: "timeout",
}


class BotFailure(NamedTuple):
    bot: str
    game: int
    fault: Fault | None
    """None if `finish` failed, which costs the bot nothing."""
    failure: Failure


class FailurePrinter:
    """Writes each kind of failure to standard error in full the first time, and seldom after."""

    def __init__(self) -> None:
        self._repeats: defaultdict[str, Repeats] = defaultdict(Repeats)

    def tell(self, failures: Iterable[BotFailure]) -> None:
        for failed in failures:
            if text := self._repeats[failed.bot].describe(failed.failure):
                what = "fault" if failed.fault else "error in finish()"
                print(f"{failed.bot}'s {what} in game {failed.game}: {text}", file=sys.stderr)


class PlayedGame(NamedTuple):
    record: GameRecord
    failures: list[BotFailure]


class LocalGame:
    """What happens here depends on the dealing and the game's number, and on no earlier game."""

    def __init__(
        self,
        terms: Terms,
        dealing: Dealing,
        number: int,
        players: Sequence[LoadedBot],
        *,
        isolated: bool = False,
    ) -> None:
        """`isolated` is as for `new_engine`."""
        self.timed = timed = TimedGame(terms, dealing, number, isolated=isolated)
        self.failures: list[BotFailure] = []
        self._terms = terms
        # Games that share their cards share their bots' luck too, which cancels more of it.
        self._seed_text = f"{dealing.secret}/{terms.cards_of(number)}"
        seed_shared_generators(self._seed("all"))
        self._drivers = [
            players[player].sit(terms, timed, seat, self._seed(seat))
            for seat, player in enumerate(timed.lineup)
        ]
        timed.deal()

    def play(self) -> PlayedGame:
        game = self.timed.game
        while not game.over:
            self.turn()
        self.finish()
        return PlayedGame(self.timed.record(), self.failures)

    def turn(self, move: str = "") -> None:
        """Ask the seat whose turn it is, or make that move for it. Deal again if a deal ends."""
        timed = self.timed
        seat = timed.seat
        answer, took = (move, 0.0) if move else self._drivers[seat].answer()
        if isinstance(answer, Failure):
            fault, failure = timed.answer("", took, answer.error), answer
        else:
            fault, failure = timed.answer(answer, took), None
        if fault:
            if failure is None or fault.kind is not FaultKind.ERROR:
                failure = Failure(f"{_HEADINGS[fault.kind]}: {fault.reason}")
            self.failures.append(BotFailure(self._name(seat), timed.number, fault, failure))
            self._drivers[seat].tell_fault(fault)
        if timed.game.seat is None and not timed.game.over:
            timed.deal()

    def hand_over(self, seat: int, bot: LoadedBot) -> None:
        """Give a seat to another bot, which is told the game so far."""
        self._drivers[seat] = bot.sit(self._terms, self.timed, seat, self._seed(seat))

    def finish(self) -> None:
        for seat, driver in enumerate(self._drivers):
            if failure := driver.finish():
                self.failures.append(BotFailure(self._name(seat), self.timed.number, None, failure))

    def _name(self, seat: int) -> str:
        return self._terms.players[self.timed.lineup[seat]].name

    def _seed(self, whose: int | str) -> int:
        return int.from_bytes(sha256(f"{self._seed_text}/{whose}".encode()).digest()[:8])


def seed_shared_generators(seed: int) -> None:
    """Authors reach for these before they find `Bot.rng`."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
