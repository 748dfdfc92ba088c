"""A bot that imagines the hidden cards, and tries its moves out."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from math import sqrt
from statistics import NormalDist

from arena.rules import Game, imagine, imagine_many
from arena.sdk import Card, EventKind, Move, Phase, View
from sample_bots import bidding, drawing, melding
from sample_bots.constants import constant_of
from sample_bots.counter import Counter
from sample_bots.endgame import Endgame
from sample_bots.race import race
from sample_bots.rollout import Effort, worth_of_the_game

LEAST_SECONDS = 0.02
"""With less time to think than this, it is not worth the risk of starting."""
CLEAR_CUT = 0.4
"""A bid so far from `counter`'s limit, as a part of a deal's trick points, needs no search."""
AUDITIONS = 4
"""During an auction, a game is the one of so many that best explains the bidding."""
NO_SURPRISE = 0.05
"""Bidding that is within this part of a deal's trick points of `counter`'s needs no explaining."""
LAST_DRAWS = 6
"""While the talon has more cards than this, luck in the draw drowns what a rollout can tell."""
HOME_STRAIGHT = 0.3
"""Within this part of a deal's trick points of a claim, the race for it is worth a search."""
SHORTLIST = 4
"""While the talon lasts any card may be played, but only so many are tried."""
_CALLS = frozenset({EventKind.BID, EventKind.PASS})


class Search(Counter):
    """Makes the move of a rule of thumb, unless rollouts show that another is better."""

    rollouts = 300
    """The most for one decision."""
    CLEAR_CUT: float = constant_of(globals())
    SHORTLIST: int = constant_of(globals())

    def move(self, view: View) -> Move:
        favourite, seconds = super().move(view), self.thinking_time(view)
        if seconds < LEAST_SECONDS or len(moves := self.candidates(view, favourite)) == 1:
            return favourite
        effort = Effort(self.rollouts, seconds)
        if view.phase is not Phase.PLAY:
            games = plausible(view, imagine_many(view, self.rng))
            return race(moves, games, partial(chance_to_win, view.side), effort)
        if view.rules.seats == 2 and not view.talon_size and not view.rules.late_melds:
            led = view.trick[0] if view.trick else None
            return Endgame(imagine(view, self.rng), led, effort).best_move(favourite)
        return race(moves, imagine_many(view, self.rng), partial(lead_in_points, view.side), effort)

    def play(self, view: View) -> Card:
        if view.talon_size:
            return drawing.best_cards(view, self.remember(view))[0]
        return super().play(view)

    def announce(self, view: View) -> Move:
        return drawing.best_announcement(view)

    def candidates(self, view: View, favourite: Move) -> list[Move]:
        """The moves that are worth trying, the favourite first."""
        moves: Iterable[Move] = ()
        match view.phase:
            case Phase.BID if is_close(view, self):
                moves = view.legal[:2]
            case Phase.TRUMP | Phase.CONCEDE:
                moves = view.legal
            case Phase.PLAY if favourite.card and not view.talon_size:
                moves = different_plays(view, favourite)
            case Phase.PLAY if favourite.card and is_ending(view):
                cards = drawing.best_cards(view, self.remember(view))
                moves = map(Move.play, cards[: self.SHORTLIST])
        return list(dict.fromkeys((favourite, *moves)))

    def thinking_time(self, view: View) -> float:
        """A third of the time for a move. The rest, and the bank, are for a machine that stalls."""
        a_move = self.sitting.conditions.move_ms / 1000
        if view.time_charged > a_move / 2:
            return 0  # Time is going elsewhere, perhaps in a queue behind its own other tables.
        return min(a_move, view.time_left / 2) / 3


def is_ending(view: View) -> bool:
    """Whether the talon, or the game, is so near its end that rollouts can tell cards apart."""
    rules, to_go = view.rules, view.target - max(view.running_scores)
    may_be_claimed = rules.may_claim and to_go <= HOME_STRAIGHT * rules.deal_points
    return may_be_claimed or view.talon_size <= LAST_DRAWS


def is_close(view: View, bot: Search | None = None) -> bool:
    """Whether the next bid is in doubt. Near the end of a game, the score may call for any."""
    rules, bot = view.rules, bot or Search()
    if len(view.legal) == 1 or bidding.only_partner_is_left(view):
        return False
    ending = view.target - max(view.scores) < 2 * rules.deal_points
    gap = abs(view.legal[1].points - bidding.limit(view, bot))
    return gap < bot.CLEAR_CUT * (1 + ending) * rules.deal_points


def different_plays(view: View, favourite: Move) -> tuple[Move, ...]:
    """One of each run of cards that count the same, with no other player's card among them."""
    assert view.trump
    if melding.spoilt_by_playing(view, view.trump):
        return tuple(map(Move.play, view.playable))
    others = (cards for seat, cards in enumerate(view.known) if seat != view.seat)
    out, points = set(view.unseen).union(view.trick, *others), view.rules.card_points
    alike = {}
    for move in (*view.legal, favourite):
        if card := move.card:
            rivals = [other.rank for other in out if other.suit is card.suit]
            standing = sum((rank > card.rank) + (rank >= card.rank) for rank in rivals)
            alike[card.suit, points[card.number], standing] = move
    return tuple(alike.values())


def plausible(view: View, games: Iterator[Game]) -> Iterator[Game]:
    """Those games in which the others would have bid much as they did."""
    calls = []
    price = view.rules.min_bid
    for place, event in enumerate(view.events):
        if event.kind is EventKind.BID:
            price = event.points
        if event.kind in _CALLS and event.seat != view.seat:
            calls.append((event, price, view.events[:place]))

    def surprise(game: Game) -> float:
        total = 0.0
        for call, price, before in calls:
            limit = bidding.limit(View(view.rules, call.seat, game.hand(call.seat), (), before))
            total += max(price - limit if call.kind is EventKind.BID else limit - price, 0)
        return total

    while True:
        auditions = {}
        for game in islice(games, AUDITIONS):
            auditions[game] = surprise(game)
            if auditions[game] <= NO_SURPRISE * view.rules.deal_points:
                break
        yield min(auditions, key=auditions.__getitem__)


def lead_in_points(side: int, game: Game) -> float:
    """In melds and tricks, without a contract's noisy leaps. A claim outweighs them."""
    rules, sides = game.rules, game.rules.sides
    if rules.may_claim and game.over and game.places[0] != game.places[1]:
        return worth_of_the_game(rules) * (1 if game.places[side] == 1 else -1)
    return sides * game.points(side) - sum(map(game.points, range(sides)))


def chance_to_win(side: int, game: Game) -> float:
    """A guess from the scores of two sides: a lead is safer the fewer deals are left."""
    if game.over:
        return float(game.places[side] == 1)
    a_deal = game.rules.deal_points
    deals_left = 0.5 + (game.target - max(game.scores)) / a_deal
    spread = 1.2 * a_deal * sqrt(deals_left)
    return NormalDist(sigma=spread).cdf(game.scores[side] - game.scores[1 - side])
