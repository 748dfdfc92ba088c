"""One local game, refereed by the same `TimedGame` as a game online."""

import random
import sys
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from arena.local.tables.chairs import Contestant
from arena.local.tables.mishaps import Mishap
from arena.match import Dealing, GameRecord, Terms, TimedGame
from arena.sdk import Failure


class PlayedGame(NamedTuple):
    record: GameRecord
    mishaps: list[Mishap]


class Table:
    """What happens here depends on the dealing and the game's number, and on no earlier game."""

    def __init__(
        self, terms: Terms, dealing: Dealing, number: int, players: Sequence[Contestant]
    ) -> None:
        self.timed = timed = TimedGame(terms, dealing, number)
        self.mishaps: list[Mishap] = []
        self._terms = terms
        # Games that share their cards share their bots' luck too, which cancels more of it.
        self._luck = f"{dealing.secret}/{terms.cards_of(number)}"
        seed_shared_generators(self._seed("all"))
        self._chairs = [
            players[player].sit(terms, timed, seat, self._seed(seat))
            for seat, player in enumerate(timed.lineup)
        ]
        timed.deal()

    def play(self) -> PlayedGame:
        game = self.timed.game
        while not game.over:
            self.turn()
        self.finish()
        return PlayedGame(self.timed.record(), self.mishaps)

    def turn(self, move: str = "") -> None:
        """Ask the seat whose turn it is, or make that move for it. Deal again if a deal ends."""
        timed = self.timed
        seat = timed.seat
        answer, took = (move, 0.0) if move else self._chairs[seat].answer()
        if isinstance(answer, Failure):
            fault, failure = timed.answer("", took, answer.error), answer
        else:
            fault, failure = timed.answer(answer, took), None
        if fault:
            self.mishaps.append(Mishap.of(self._name(seat), timed.number, fault, failure))
            self._chairs[seat].rebuke(fault)
        if timed.game.seat is None and not timed.game.over:
            timed.deal()

    def hand_over(self, seat: int, contestant: Contestant) -> None:
        """Give a seat to another bot, which is told the game so far."""
        self._chairs[seat] = contestant.sit(self._terms, self.timed, seat, self._seed(seat))

    def finish(self) -> None:
        for seat, chair in enumerate(self._chairs):
            if failure := chair.finish():
                self.mishaps.append(Mishap(self._name(seat), self.timed.number, None, failure))

    def _name(self, seat: int) -> str:
        return self._terms.players[self.timed.lineup[seat]].name

    def _seed(self, whose: int | str) -> int:
        return int.from_bytes(sha256(f"{self._luck}/{whose}".encode()).digest()[:8])


def seed_shared_generators(seed: int) -> None:
    """Authors reach for these before they find `Bot.rng`."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
