"""Random full games that agree with all that one seat has seen, for bots that search.

A pack is found that fits the view, and the view's moves are then made from it. So an imagined game
is a real one: the rules have judged every move in it.
"""

from collections.abc import Iterator
from random import Random

from arena.errors import InvalidInput
from arena.rules.events import Event, EventKind
from arena.rules.game import Game
from arena.rules.imagination.hidden_draws import HiddenDraws
from arena.rules.imagination.hidden_hands import HiddenHands
from arena.rules.moves import Move, MoveKind, announcing
from arena.rules.ruleset import Ruleset
from arena.rules.view import View

_PLAIN_MOVES = {
    EventKind.PASS: Move.PASS,
    EventKind.EXCHANGE: Move.EXCHANGE,
    EventKind.DECLINE: Move.DECLINE,
    EventKind.CONCEDE: Move.CONCEDE,
    EventKind.CLAIM: Move.CLAIM,
}


def imagine(view: View, rng: Random) -> Game:
    """A random game that would give this seat this very view. Its events begin with this deal.

    >>> from arena.rules import GAMES
    >>> game = Game(GAMES["partnership"])
    >>> game.deal(game.rules.pack)
    >>> imagine(game.view(1), Random(0)).view(1) == game.view(1)
    True
    """
    return next(imagine_many(view, rng))


def imagine_many(view: View, rng: Random) -> Iterator[Game]:
    """Such games without end, each independent of the others. The view is studied only once."""
    rules = view.rules
    while not view.events:
        yield Game(rules)
    hidden = HiddenDraws(view) if rules.talon_size else HiddenHands(view)
    if not hidden.possible:
        raise InvalidInput(f"no deal of {rules.name} agrees with this view")

    start = Game(rules)
    start.scores, start.target, start.deals = view.scores, view.target, view.deal_number - 1
    moves = [move for event in view.events if (move := _move_behind(event, rules))]
    # The only moves that a seat can miss are the gifts that follow the naming of trump.
    gap = next((n for n, move in enumerate(moves, 1) if move.kind is MoveKind.TRUMP), 0)
    while True:
        pack, gifts = hidden.deal(rng)
        game = start.copy()
        game.deal(pack)
        for move in moves[:gap] + gifts + moves[gap:]:
            game.apply(move)
        yield game


def _move_behind(event: Event, rules: Ruleset) -> Move | None:
    kind = event.kind  # Its `==`, which `match` would use, is written in Python and is slow.
    if kind is EventKind.PLAY:
        return Move.play(event.cards[0])
    if kind is EventKind.BID:
        return Move.bid(event.points)
    if kind is EventKind.GIVE:
        return Move.give(event.cards[0])
    if kind is EventKind.TRUMP and rules.has_auction and event.suit:
        return Move.trump(event.suit)
    if kind is EventKind.MELD and rules.talon_size:
        return announcing(event.meld, event.cards)
    return _PLAIN_MOVES.get(kind)
