"""A match: its games one after another, from the start or from where it was last saved."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from arena.errors import InvalidInput
from arena.match.deal_replay import replay_deal
from arena.match.dealing import Dealing, commitment_to
from arena.match.record import Discarded, GameRecord, Record
from arena.match.terms import Terms
from arena.match.timed_game import TimedGame, forfeit_places

MOST_REPLAYS = 3
"""How often one game, or one mirrored set, is played again for faults of the house's bot."""


class Match:
    """Until it is over: deal in `next_game()`, answer until no seat is to move, save `step()`."""

    def __init__(
        self,
        terms: Terms,
        dealing: Dealing,
        steps: Iterable[GameRecord] = (),
        *,
        isolated: bool = False,
    ) -> None:
        """`steps` are those that earlier attempts saved. `isolated` is as for `new_engine`."""
        self._isolated = isolated
        self.terms = terms
        self.dealing = dealing
        self._earlier, self._discarded = _sorted_out(terms, steps)
        if self._earlier and not (self._earlier[-1].places or terms.rules.resumes):
            self._earlier.pop()
        saved = [*self._earlier, *(each.game for each in self._discarded)]
        self.steps_kept = sum(len(game.deals) for game in saved)
        # The last game is played again even if it is over, so that there is always a present one.
        deals = self._earlier.pop().deals if self._earlier else ()
        self.present = TimedGame(terms, dealing, len(self._earlier) + 1, isolated=self._isolated)
        for deal in deals:
            for _ in replay_deal(self.present, deal):
                pass

    @property
    def over(self) -> bool:
        present = self.present
        return present.game.over and not present.spoiled and present.number == self.terms.games

    @property
    def hopeless(self) -> bool:
        """Whether the present game is spoiled, and has been played again as often as it may be."""
        first = self.terms.cards_of(self.present.number)
        spoiled = [
            self.terms.cards_of(each.number) for each in self._discarded if each.game.spoiled
        ]
        return self.present.spoiled and spoiled.count(first) >= MOST_REPLAYS

    def next_game(self) -> TimedGame:
        """The game that the next deal belongs to: the present one, unless that is over.

        A spoiled game begins anew, and must be dealt by a later attempt, to get fresh cards.
        """
        if self.present.game.over:
            self._earlier.append(self.present.record())
            self._discarded += _take_back(self.terms, self._earlier)
            self.present = TimedGame(
                self.terms, self.dealing, len(self._earlier) + 1, isolated=self._isolated
            )
        return self.present

    def step(self) -> GameRecord:
        """What the last deal added to the match."""
        return self.present.record(first_deal=-1)

    def end(self, absent: Collection[int] = (), reason: str = "") -> Record:
        """The record of the match, however it ended.

        Absent players lose the game in play and all that never began. Finished games stand.
        """
        if self.terms.house in absent:
            raise InvalidInput("the absence of the house's bot ends no match")
        if self.present.spoiled:
            self.next_game()
        present, games = self.present, list(self._earlier)
        if present.game.deals:
            if not present.game.over:
                present.award(absent, reason)
            games.append(present.record())
        if self.over and (present.losers, present.forfeit) != (frozenset(absent), reason):
            absent, reason = (), ""  # To leave after the last move costs nothing.
        entrants = len(self.terms.entrants)
        places = forfeit_places(entrants, absent)
        games += [
            GameRecord(self.terms.lineup(number), (), places, (0,) * entrants, reason)
            for number in range(len(games) + 1, self.terms.games + 1)
        ]
        return Record(
            self.terms,
            commitment_to(self.dealing.secret),
            self.dealing,
            tuple(games),
            tuple(sorted(absent)),
            reason,
            tuple(self._discarded),
        )


def kept_games(terms: Terms, steps: Iterable[GameRecord]) -> list[GameRecord]:
    """The games of these saved steps, but for a set of mirrored games that is not whole."""
    return _sorted_out(terms, steps)[0]


def _sorted_out(
    terms: Terms, steps: Iterable[GameRecord]
) -> tuple[list[GameRecord], list[Discarded]]:
    games: list[GameRecord] = []
    discarded: list[Discarded] = []
    for step in steps:
        if games and not games[-1].places:
            games[-1] = replace(step, deals=games[-1].deals + step.deals)
        else:
            games.append(step)
        discarded += _take_back(terms, games)
    if terms.repeats_chance:
        # The cards of a broken set of games were seen, so all of that set starts again.
        finished = sum(1 for game in games if game.places)
        del games[terms.cards_of(finished + 1) - 1 :]
    return games, discarded


def _take_back(terms: Terms, games: list[GameRecord]) -> list[Discarded]:
    """If the last game is spoiled, remove it and any that it mirrors."""
    if not games[-1].spoiled:
        return []
    first = terms.cards_of(len(games))
    taken = [Discarded(*each) for each in enumerate(games[first - 1 :], first)]
    del games[first - 1 :]
    return taken
