"""A match: its games one after another, from the start or from where it was last saved."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from arena.match.deal_replay import replay_deal
from arena.match.dealing import Dealing, commitment_to
from arena.match.record import GameRecord, Record
from arena.match.terms import Terms
from arena.match.timed_game import TimedGame


class Match:
    """Until it is over: deal in `next_game()`, answer until no seat is to move, save `step()`."""

    def __init__(self, terms: Terms, dealing: Dealing, steps: Iterable[GameRecord] = ()) -> None:
        """`steps` are those that earlier attempts saved."""
        self.terms = terms
        self.dealing = dealing
        self._earlier = _joined(steps)
        if terms.mirrored:
            # The cards of a broken set of games were seen, so all of that set starts again.
            finished = sum(1 for game in self._earlier if game.places)
            del self._earlier[terms.cards_of(finished + 1) - 1 :]
        self.steps_kept = sum(len(game.deals) for game in self._earlier)
        # The last game is played again even if it is over, so that there is always a present one.
        deals = self._earlier.pop().deals if self._earlier else ()
        self.present = TimedGame(terms, dealing, len(self._earlier) + 1)
        for deal in deals:
            for _ in replay_deal(self.present, deal):
                pass

    @property
    def over(self) -> bool:
        return self.present.game.over and self.present.number == self.terms.games

    def next_game(self) -> TimedGame:
        """The game that the next deal belongs to: the present one, unless that is over."""
        if self.present.game.over:
            self._earlier.append(self.present.record())
            self.present = TimedGame(self.terms, self.dealing, self.present.number + 1)
        return self.present

    def step(self) -> GameRecord:
        """What the last deal added to the match."""
        return self.present.record(first_deal=-1)

    def end(self, absent: Collection[int] = (), reason: str = "") -> Record:
        """The record of the match, however it ended.

        Absent players lose the game in play and all that never began. Finished games stand.
        """
        present, games = self.present, list(self._earlier)
        if present.game.deals:
            if not present.game.over:
                present.award(absent, reason)
            games.append(present.record())
        if self.over and (present.losers, present.forfeit) != (frozenset(absent), reason):
            absent, reason = (), ""  # To leave after the last move costs nothing.
        players = range(len(self.terms.players))
        places = tuple(len(players) if player in absent else 1 for player in players)
        games += [
            GameRecord(self.terms.lineup(number), (), places, (0,) * len(players), reason)
            for number in range(len(games) + 1, self.terms.games + 1)
        ]
        commitment = commitment_to(self.dealing.secret)
        return Record(
            self.terms, commitment, self.dealing, tuple(games), tuple(sorted(absent)), reason
        )


def _joined(steps: Iterable[GameRecord]) -> list[GameRecord]:
    games: list[GameRecord] = []
    for step in steps:
        if games and not games[-1].places:
            games[-1] = replace(step, deals=games[-1].deals + step.deals)
        else:
            games.append(step)
    return games
