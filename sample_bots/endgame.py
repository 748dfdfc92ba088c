"""Looking ahead when two play and the talon is gone, so that each knows the other's cards.

The search goes a whole trick at a time, on packed hands: a `Game` is too slow to see far. A value
is the lead in points that the rest of the deal brings to the player who leads to the trick.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from math import inf
from typing import NamedTuple

from arena.rules import Game
from arena.sdk import Card, Move
from sample_bots.bits import ONE, packed
from sample_bots.open_hands import Lead, OpenHands, Reply
from sample_bots.rollout import Effort, worth_of_the_game

POSITIONS_A_ROLLOUT = 16
"""So many positions take about as long as a rollout."""

Position = tuple[int, int, float, float]
"""The leader's hand and the other, then the points that each needs for a claim."""

_open_hands = lru_cache(maxsize=4)(OpenHands)


class _Finding(NamedTuple):
    """What a search of a position showed."""

    depth: int
    at_least: float
    at_most: float
    best: Lead


class _OutOfEffortError(Exception):
    pass


class Endgame:
    """Alpha-beta, deeper and deeper while the effort lasts, then the likeliest cards to the end."""

    def __init__(self, game: Game, led: Card | None, effort: Effort) -> None:
        assert game.trump
        assert game.seat is not None
        rules, leader = game.rules, 1 - game.seat if led else game.seat
        self._led, self._effort, self._tricks = led, effort, len(game.hand(game.seat))
        self._cards = [move.card for move in game.legal if move.card]
        self._open = _open_hands(rules, game.trump)
        self._last_trick, self._win = rules.card_values.last_trick, worth_of_the_game(rules)
        self._found: dict[Position, _Finding] = {}
        hand, other_hand = packed(game.hand(leader)), packed(game.hand(1 - leader))
        hand += ONE[led] if led else 0
        self._start = hand, other_hand, _needs(game, leader), _needs(game, 1 - leader)

    def best_move(self, favourite: Move) -> Move:
        """Of moves that do equally well, the favourite."""
        cards = sorted(self._cards, key=lambda card: card is not favourite.card)
        with suppress(_OutOfEffortError):
            for depth in range(1, self._tricks):
                floor = -inf
                for card in cards.copy():
                    if (value := self._playing(card, depth, floor)) > floor:
                        floor = value
                        cards.remove(card)
                        cards.insert(0, card)
        return Move.play(cards[0])

    def _playing(self, card: Card, depth: int, floor: float) -> float:
        """What a card is worth to the player whose turn it is."""
        start, led = self._start, self._led
        if led:
            return -self._trick(start, ONE[led], [self._open.reply(led, card)], depth, -inf, -floor)
        return self._trick(start, ONE[card], self._open.replies(card, start[1]), depth, floor, inf)

    def _value(self, position: Position, depth: int, floor: float, ceiling: float) -> float:
        """With the best lead. Outside the floor and the ceiling, it is only a bound."""
        found = self._found.get(position)
        if found and found.depth >= depth:
            if found.at_least >= ceiling or found.at_least == found.at_most:
                return found.at_least
            if found.at_most <= floor:
                return found.at_most
        if self._effort.spent:
            raise _OutOfEffortError
        self._effort.spend(1 / POSITIONS_A_ROLLOUT)

        leads = self._open.leads(position[0], position[1])
        best, most = found.best if found else leads[0], -inf
        if not depth:
            most = self._trick(position, best.card, best.replies[:1], 1, -inf, inf)
            self._found[position] = _Finding(depth, most, most, best)
            return most
        leads.remove(best)
        for lead in (best, *leads):
            value = self._trick(position, lead.card, lead.replies, depth, max(floor, most), ceiling)
            if value > most:
                best, most = lead, value
                if most >= ceiling:
                    break
        at_least, at_most = most if most > floor else -inf, most if most < ceiling else inf
        self._found[position] = _Finding(depth, at_least, at_most, best)
        return most

    def _trick(
        self,
        position: Position,
        led: int,
        replies: Iterable[Reply],
        depth: int,
        floor: float,
        ceiling: float,
    ) -> float:
        """The value of a lead, against the best of these replies."""
        hand, other_hand, needs, other_needs = position
        hand -= led
        least = value = inf
        for card, wins, points in replies:
            if not hand:
                points += self._last_trick
            if points >= (other_needs if wins else needs):
                value = -self._win if wins else self._win
            elif not hand:
                value = -points if wins else points
            elif wins:
                then = other_hand - card, hand, other_needs - points, needs
                value = -points - self._value(then, depth - 1, -points - ceiling, -points - floor)
            else:
                then = hand, other_hand - card, needs - points, other_needs
                value = points + self._value(then, depth - 1, floor - points, ceiling - points)
            if value < least:
                least, ceiling = value, min(ceiling, value)
                if least <= floor:
                    break
        return least


def _needs(game: Game, seat: int) -> float:
    """Endless if no claim is in reach, so that the same hands are always the same position."""
    rules = game.rules
    needs = game.target - game.scores[seat] - game.points(seat)
    cards = sum(rules.card_points[card.number] for card in game.hand(0) + game.hand(1))
    in_reach = cards + max(rules.card_points) + rules.card_values.last_trick
    return needs if rules.may_claim and needs <= in_reach else inf
