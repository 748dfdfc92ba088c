"""The luck of a game with a talon: of the hands, and then of each card drawn.

To play such a deal out tells little, as one trick taken otherwise changes every later draw. So the
real moves are followed, and each card is weighed against the others that might have been on top.
"""

from collections.abc import Sequence

import numpy as np

from arena.match import DealRecord
from arena.pinochle.worth.race import Floats, Race
from arena.rules import CARDS, Card, Event, EventKind, Game, Rank, arranged, cards, meld_table
from arena.rules.cards import counted

# These were fitted to played games. No value could bias a rating.
_ANNOUNCED = 0.5
"""The share of a meld's points that holding its cards is worth."""
_AWAITED = 0.5
"""The chance that a card which would be drawn is waited for."""
_WINNER = 1.2
"""What a trump, and an ace or a ten, adds to a lead, in the points of an average card."""

_ONE_OF = np.eye(len(CARDS))


def luck_of_the_draws(race: Race, deals: Sequence[DealRecord]) -> Floats:
    """The share of a win of each of the two sides, and then its points."""
    game, luck = Game(race.rules), np.zeros(2)
    for deal in deals:
        game.deal(cards(deal.pack))
        dealt = TalonDeal(race, game)
        luck += dealt.luck_of_the_hands()
        for move in deal.each_move():
            seen = len(game.events)
            game.apply(move)
            luck += dealt.follow(game.events[seen:])
    return np.stack([luck, -luck], 1)


class TalonDeal:
    """One deal, from just after the cards are dealt. All luck is seat 0's: a share, and points."""

    def __init__(self, race: Race, game: Game) -> None:
        assert game.trump
        self._race, self._game = race, game
        self._melds = meld_table(game.rules, game.trump).melds
        self._needs = np.array([counted(meld.cards) for meld in self._melds], float)
        self._points = np.array([[_ANNOUNCED * meld.points for meld in self._melds]] * 2)
        """By seat; nothing for a meld that it has announced."""
        winners = [(card.suit is game.trump) + (card.rank >= Rank.TEN) for card in CARDS]
        self._tricks = np.array(winners) * _WINNER * game.rules.deal_points / len(game.rules.pack)
        self._talon = np.array(counted(game.talon[:-1]), float)
        """Which cards lie face down. Their order is never looked at."""

    def luck_of_the_hands(self) -> Floats:
        """Against the same two hands, dealt the other way round."""
        lead = self._lead(self._hands(), self._talon)
        worth = self._worth(np.array([lead, -lead]))
        return np.asarray(worth[0] - worth.mean(0))

    def follow(self, events: Sequence[Event]) -> Floats:
        """The luck of the draws, if any, among the events of the last move."""
        for event in events:
            if event.kind is EventKind.MELD:
                laid = tuple(arranged(event.cards))
                self._points[event.seat, [meld.cards == laid for meld in self._melds]] = 0
        draws = [(event.seat, event.cards[0]) for event in events if event.kind is EventKind.DRAW]
        if not draws or self._talon.sum() < 2:  # The last two cards leave nothing to chance.
            return np.zeros(2)
        hands = self._hands()
        for seat, card in draws:
            hands[seat, card.number] -= 1
        return sum((self._draw(hands, seat, card) for seat, card in draws), np.zeros(2))

    def _draw(self, hands: Floats, seat: int, card: Card) -> Floats:
        possible = np.flatnonzero(self._talon)
        after = np.repeat(hands[None], len(possible), 0)
        after[:, seat] += _ONE_OF[possible]
        worth = self._worth(self._lead(after, self._talon - _ONE_OF[possible]))
        usual = self._talon[possible] @ worth / self._talon.sum()
        hands[seat, card.number] += 1
        self._talon[card.number] -= 1
        return np.asarray(worth[possible.searchsorted(card.number)] - usual)

    def _hands(self) -> Floats:
        return np.array([counted(self._game.hand(seat)) for seat in (0, 1)], float)

    def _lead(self, hands: Floats, talon: Floats) -> Floats:
        """How many more points the hand of seat 0 promises than the other."""
        lacking = (self._needs - hands[..., None, :]).clip(0)
        drawn = _AWAITED * (1 - 0.5 ** talon[..., None, None, :])
        worth = ((drawn**lacking).prod(-1) * self._points).sum(-1) + hands @ self._tricks
        lead: Floats = worth[..., 0] - worth[..., 1]
        return lead

    def _worth(self, leads: Floats) -> Floats:
        game = self._game
        scores = np.array([game.scores[side] + game.points(side) for side in (0, 1)])
        chances = self._race.chances(scores + np.outer(leads, [0.5, -0.5]), game.deals - 1)[:, 0]
        return np.stack([chances, leads / 2], 1)
