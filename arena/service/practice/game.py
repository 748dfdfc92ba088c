"""A practice game. Nobody hosts it: whoever has a move to make replays its turns, and adds one."""

from typing import Self

from msgspec.structs import replace

from arena.errors import NotFound, tamed
from arena.limits import limits
from arena.match import (
    Dealing,
    Fault,
    MatchSettings,
    Player,
    Record,
    Terms,
    TimedGame,
    commitment_to,
)
from arena.store import Store
from arena.store.practice import PracticeSetup, PracticeTurn
from arena.store.values import LABEL_LENGTH

PERSON = 0
"""Their seat, their side and their place among the players."""
RESIGNED, LEFT = "you resigned", "it was left idle for too long"


class PracticeGame:
    def __init__(self, setup: PracticeSetup, opponent: str) -> None:
        self.setup, self.terms = setup, _terms(setup, opponent)
        self.turns: list[PracticeTurn] = []
        self.fault: Fault | None = None
        """Of the last turn."""
        self._dealing = Dealing(setup.secret, ("",) * len(self.terms.players))
        self.timed = TimedGame(self.terms, self._dealing, 1)
        self.timed.deal()

    @classmethod
    async def read(cls, store: Store, id: str) -> Self:
        if not (setup := await store.practice.get(id)):
            raise NotFound("there is no such game: one is kept for a day after its end")
        game = cls(setup, await opponent_of(store, setup))
        await game.catch_up(store)
        return game

    @property
    def over(self) -> bool:
        return self.timed.game.over

    @property
    def bots_seat(self) -> int | None:
        """That of the bot whose turn it is, if it is a bot's."""
        return None if (seat := self.timed.game.seat) == PERSON else seat

    @property
    def names(self) -> list[str]:
        """By seat."""
        return [player.name for player in self.terms.players]

    async def catch_up(self, store: Store) -> None:
        for turn in await store.practice.turns(self.setup.id, len(self.turns)):
            self._apply(turn)
        last = self.turns[-1].at if self.turns else self.setup.began
        if not self.over and await store.now() - last > limits().practice_idle_seconds:
            self.timed.award([PERSON], LEFT)

    async def add(self, store: Store, *turns: PracticeTurn) -> bool:
        """False if somebody else has added a turn meanwhile. The game must then be read again."""
        before, now = len(self.turns), await store.now()
        for turn in turns:
            self._apply(replace(turn, move=tamed(turn.move), error=tamed(turn.error), at=now))
        return await store.practice.append(self.setup, before, self.turns[before:], over=self.over)

    def record(self) -> Record:
        """With every card. That of a game in play ends as if the person had now resigned."""
        timed = self.timed
        if not self.over:
            twin = PracticeGame(self.setup, self.names[1])
            for turn in (*self.turns, PracticeTurn(resigns=True)):
                twin._apply(turn)
            timed = twin.timed
        # A forfeit is the whole side's.
        places = tuple(timed.game.places[side] for side in self.terms.sides(1))
        absence = ((PERSON,), timed.forfeit) if PERSON in timed.losers else ((), "")
        games = (replace(timed.record(), places=places),)
        return Record(self.terms, commitment_to(self.setup.secret), self._dealing, games, *absence)

    def _apply(self, turn: PracticeTurn) -> None:
        self.turns.append(turn)
        if turn.resigns:
            self.timed.award([PERSON], RESIGNED)
        elif self.timed.game.seat is None:
            self.timed.deal()
        else:
            self.fault = self.timed.answer(turn.move, turn.took, turn.error)


async def opponent_of(store: Store, setup: PracticeSetup) -> str:
    """Its name as it now is."""
    return await store.bots.name(setup.opponent) if setup.upload else setup.opponent


def _terms(setup: PracticeSetup, opponent: str) -> Terms:
    """Those of a match with a player for each seat, of which only the first game is played."""
    rules, rival = setup.rules, Player(opponent, setup.upload[:LABEL_LENGTH])
    others = (
        Player(setup.partner) if rules.side_of(seat) == PERSON else rival
        for seat in range(1, rules.seats)
    )
    settings = MatchSettings(rules=rules, seating="mixed" if rules.seats > rules.sides else "team")
    players = (Player("You"), *others)
    return Terms("practice", rules, players, settings.games_in_a_set, seating=settings.seating)
