"""What a move cost against another, and the plain counts of a game, for a review.

Both moves are played out on the real cards. The other move was chosen without sight of them, so one
cost is mostly luck, but their mean is not. The best move in hindsight would find fault with anyone.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist

from arena.match import GameRecord
from arena.pinochle import OUT_OF_REACH, contracts, quick_play
from arena.rules import Event, EventKind, Game, Move, Ruleset

_NEARLY = 0.1
"""As a part of a deal's trick points."""
_MELDING = frozenset({EventKind.MELD, EventKind.EXCHANGE, EventKind.TURN_UP})


def kind_of(game: Game, seat: int, move: str, other: str) -> str:
    """The kind of decision that lies between two moves of that seat, whose turn it is."""
    return "claim" if Move.CLAIM in (move, other) else game.view(seat).phase.value


def cost_of(game: Game, seat: int, move: str, other: str) -> float:
    """How many points further ahead the seat's side would have been after the `other` move."""
    worth = _result if Move.CLAIM in (move, other) else _lead
    side = game.rules.side_of(seat)
    return worth(game.copy(), other, side) - worth(game.copy(), move, side)


def _lead(game: Game, move: str, side: int) -> float:
    """Over the mean of the other sides, once the deal is played out."""
    game.target = OUT_OF_REACH
    game.apply(move)
    quick_play()(game)
    scores = _softened(game)
    return scores[side] - (sum(scores) - scores[side]) / (game.rules.sides - 1)


def _softened(game: Game) -> list[float]:
    """The scores, with a contract that was nearly made, or only just, counted as partly made.

    Whether a rollout scrapes home is mostly chance. Without that leap, a cost in play has the same
    mean, and takes half as many games to show.
    """
    scores, deal = list[float](game.scores), game.view(0)
    if deal.bidder is not None and deal.played:
        side = game.rules.side_of(deal.bidder)
        before, points, contract = deal.scores[side], game.points(side), deal.contract
        if (scores[side] > before) == (points >= contract):  # Some rules set it for other reasons.
            made = NormalDist(contract, _NEARLY * game.rules.deal_points).cdf(points)
            scores[side] = before + made * max(points, contract) - (1 - made) * contract
    return scores


def _result(game: Game, move: str, side: int) -> float:
    """A claim is about the game and not about points. Winning it is worth the target."""
    game.apply(move)
    quick_play()(game)
    won = game.places[side] == 1 if game.over else 0.5
    return won * game.rules.target


def counts_of(
    rules: Ruleset, game: GameRecord, events: Sequence[Event]
) -> Counter[tuple[int, str]]:
    """By player: its contracts `made`, `set` and `stuck`; its `meld`, `tricks` and `taken`."""
    counts, bids = contracts(rules, game), 0
    for event in events:
        player = game.lineup[event.seat]
        if event.kind is EventKind.DEAL:
            bids = 0
        elif event.kind is EventKind.BID:
            bids += 1
        elif event.kind is EventKind.CONTRACT:
            counts[player, "contracts"] += 1
            counts[player, "stuck"] += not bids
        elif event.kind is EventKind.TRICK:
            counts[player, "tricks"] += 1
            counts[player, "taken"] += event.points
        elif event.kind in _MELDING:
            counts[player, "meld"] += event.points
    return counts
