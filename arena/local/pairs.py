"""A mirrored pair of games between two bots: the same cards, with the seats swapped."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from arena.games.rules import Rules, Score
from arena.league.points import deals_in, lead_in
from arena.local.match_setup import terms_for
from arena.local.named_bots import BotInfo
from arena.local.results import result_of
from arena.local.seats.drivers import LoadedBot
from arena.local.seats.game import BotFailure, LocalGame
from arena.match import Conditions, Dealing, GameRecord, Record, Terms, commitment_to


class Half(NamedTuple):
    """One game of a pair, from the new bot's side."""

    halves: int
    """2 if it was placed above the old one, 1 if level and 0 if below."""
    lead: Score
    """Its score, less the old one's. A forfeit is charged as a league would charge it."""
    deals: int
    """A game with no deals counts as one."""


class PlayedPair(NamedTuple):
    halves: tuple[Half, Half]
    faults: dict[str, int]
    games: tuple[GameRecord, ...]
    """Empty unless they are kept."""
    same_moves: bool = False
    """Whether each bot made just the moves that the other made in its seat."""


class Pairing:
    """The first bot against the second. Any others keep their seats while those two swap theirs.

    A pair is the game of one number in two matches on the same cards, which differ only in who sits
    where. One mirrored match would move every bot, and deal other cards for a seed than 0.1.0 did.
    """

    def __init__(
        self,
        bots: Sequence[BotInfo],
        rules: Rules,
        conditions: Conditions,
        seed: int,
        keep_games: bool = False,
    ) -> None:
        first, second, *rest = bots
        orders = bots, [second, first, *rest]
        # How many games there are is known only at the end, and nothing in play depends on it.
        self.matches = [terms_for(each, rules, 2, conditions) for each in orders]
        self._dealing = Dealing.from_seed(seed, rules.sides)
        self._keep_games = keep_games

    def play(self, bots: Sequence[LoadedBot], pair: int) -> tuple[PlayedPair, list[BotFailure]]:
        halves, games, failures = [], [], []
        for terms, (new, old) in zip(self.matches, ((0, 1), (1, 0)), strict=True):
            seated = [bots[new], bots[old], *bots[2:]]
            played = LocalGame(terms, self._dealing, pair, seated).play()
            halves.append(_half(played.record, terms, new, old))
            games.append(played.record)
            failures += played.failures
        faults = Counter(failed.bot for failed in failures if failed.fault)
        kept = tuple(games) if self._keep_games else ()
        one, other = ([deal.moves for deal in game.deals] for game in games)
        return PlayedPair((halves[0], halves[1]), dict(faults), kept, one == other), failures

    def records(self, pairs: Sequence[Sequence[GameRecord]]) -> list[Record]:
        """A record of each of the two matches, from the games of the first so many pairs."""
        commitment = commitment_to(self._dealing.secret)
        return [
            Record(
                replace(terms, games=len(pairs)),
                commitment,
                self._dealing,
                tuple(pair[match] for pair in pairs),
            )
            for match, terms in enumerate(self.matches)
        ]


def _half(game: GameRecord, terms: Terms, new: int, old: int) -> Half:
    result, rules = result_of(game), terms.rules
    if rules.widest_lead is None:  # Then there is no telling what a forfeit should cost.
        lead = game.scores[new] - game.scores[old]
    else:
        lead = lead_in(result, rules, new, old) or 0
    return Half(round(2 * result.outcome(new, old)), lead, deals_in(result, rules))
