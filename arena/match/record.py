"""The record of a match: all that is needed to play it again, move for move."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from arena.games.rules import MOVES_A_SAVE, Rules, Score
from arena.match.dealing import Dealing
from arena.match.terms import Terms

_Count = Annotated[int, Meta(ge=0, lt=1 << 53)]
"""What any language's reader of JSON holds exactly."""
_Score = (
    Annotated[int, Meta(ge=-(1 << 31), lt=1 << 31)]
    | Annotated[float, Meta(ge=-(1 << 31), lt=1 << 31)]
)


class FaultKind(StrEnum):
    ILLEGAL = "illegal"
    MALFORMED = "malformed"
    TIMEOUT = "timeout"
    ERROR = "error"


class Fault(Struct, frozen=True):
    """A turn to which a bot gave no legal answer in time."""

    seat: int
    move: int
    """How many moves of the deal came before it."""
    kind: FaultKind
    answer: str
    reason: str
    charged_ms: _Count
    left_ms: _Count
    """The time that the seat had for this move."""
    last_charged_ms: _Count
    """What its move before was charged. With `left_ms`, this completes the view that it had."""


class DealRecord(Struct, frozen=True, omit_defaults=True):
    attempt: _Count
    """Greater than that of the deal before if the match was resumed between the two."""
    pack: str
    """The shuffled cards, top first, with spaces between. Only Pinochle has them."""
    moves: str
    """With a comma and a space between. After a fault, the move is the referee's."""
    scores: tuple[_Score, ...]
    """Each side's total after the deal."""
    spent_ms: tuple[_Count, ...]
    """The time that each seat was charged in the deal."""
    bank_ms: tuple[_Count, ...]
    """What each seat had left in its bank after it."""
    faults: tuple[Fault, ...] = ()

    def each_move(self) -> list[str]:
        return self.moves.split(", ") if self.moves else []


def moves_before(rules: Rules, deal: int) -> int:
    """Where the count of that deal's moves starts. Only Pinochle counts afresh in each deal."""
    return 0 if rules.has_deals else (deal - 1) * MOVES_A_SAVE


class PlacedFault(NamedTuple):
    """A fault, after the numbers by which people find it. All count from 1."""

    game: int
    deal: int | None
    """None in a game that has no deals."""
    turn: int
    fault: Fault


class GameRecord(Struct, frozen=True, omit_defaults=True):
    lineup: tuple[int, ...]
    """The player in each seat."""
    deals: tuple[DealRecord, ...]
    """Empty if the game never began."""
    places: tuple[int, ...]
    """For each entrant; 1 is best. Empty while the game goes on, and if it is spoiled."""
    scores: tuple[_Score, ...]
    """For each entrant."""
    forfeit: str = ""
    """Why it was forfeited, if it was."""
    spoiled: bool = False
    """Whether a fault of the house's bot broke it off."""

    def moves(self) -> int:
        return sum(len(deal.each_move()) for deal in self.deals)

    def faults(self) -> tuple[int, ...]:
        """How many faults each player was charged."""
        charged = [self.lineup[fault.seat] for deal in self.deals for fault in deal.faults]
        return tuple(map(charged.count, range(max(self.lineup) + 1)))


class Discarded(Struct, frozen=True):
    """A game that was played again: it was spoiled, or the game that mirrored it was."""

    number: int
    game: GameRecord


class Record(Struct, frozen=True):
    terms: Terms
    commitment: str
    dealing: Dealing
    games: tuple[GameRecord, ...]
    absent: tuple[int, ...] = ()
    """The players whose absence ended the match."""
    reason: str = ""
    """What they failed to do."""
    discarded: tuple[Discarded, ...] = ()
    """In the order in which they were played. They count for nothing."""

    def names(self, game: int) -> tuple[str, ...]:
        """The name of the player in each seat, in the game of that number (from 1)."""
        return tuple(self.terms.players[player].name for player in self.terms.lineup(game))

    def by_side(self, game: int) -> tuple[tuple[int, ...], tuple[Score, ...]]:
        """The places and the scores of that game's sides, as its seats were told them."""
        played, count = self.games[game - 1], self.terms.rules.sides
        places, scores = [1] * count, list[Score]([0] * count)
        for entrant, side in enumerate(self.terms.sides(game)):
            places[side] = max(places[side], min(played.places[entrant], count))
            scores[side] = played.scores[entrant]
        return tuple(places), tuple(scores)

    def each_fault(self) -> Iterator[PlacedFault]:
        """Of the games that count, in order."""
        rules = self.terms.rules
        for game_number, game in enumerate(self.games, 1):
            for number, deal in enumerate(game.deals, 1):
                shown = number if rules.has_deals else None
                for fault in deal.faults:
                    turn = moves_before(rules, number) + fault.move + 1
                    yield PlacedFault(game_number, shown, turn, fault)

    def faults(self) -> tuple[int, ...]:
        """How many faults each player was charged, in the games that count."""
        by_game = [game.faults() for game in self.games]
        players = range(len(self.terms.players))
        return tuple(sum(faults[player] for faults in by_game) for player in players)
