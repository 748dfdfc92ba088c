"""Choosing a card when suit must be followed: what it brings in now, less what it would later.

Everything is in points, so that one sum ducks a lost trick, gives a ten to a partner's ace and
takes with the cheapest card that is safe. The constants were found by playing against `greedy`.
"""

from operator import attrgetter

from arena.rules import beats
from arena.sdk import Card, View
from sample_bots import melding
from sample_bots.constants import constant_of
from sample_bots.memory import Memory

COMES_HOME = 0.4
"""The chance that a card which is kept ends up in a trick of its own side's, even as a loser."""
LOW_TRUMP_WINS = 0.4
"""The chance that a kept trump takes a trick however low it is, by trumping."""
PER_HIGHER_TRUMP = 0.6
"""What is left of the rest of its chance, for each higher trump that is out."""


class Constants:
    """Those that a bot can set for itself."""

    COMES_HOME: float = constant_of(globals())
    LOW_TRUMP_WINS: float = constant_of(globals())
    PER_HIGHER_TRUMP: float = constant_of(globals())


USUAL = Constants()


def best_card(view: View, memory: Memory, constants: Constants = USUAL) -> Card:
    """The card with most to gain; of equals, the lowest."""
    table = _Table(view, memory)
    spoilt = melding.spoilt_by_playing(view, memory.trump)

    def gain(card: Card) -> float:
        return table.worth_now(card) - table.worth_later(card, constants) - spoilt.get(card, 0)

    return max(sorted(view.playable, key=attrgetter("rank")), key=gain)


class _Table:
    """The trick as it stands, from the seat whose turn it is."""

    def __init__(self, view: View, memory: Memory) -> None:
        rules = view.rules
        self.memory, self.partner, self.points = memory, view.partner, rules.card_points
        self.usual_card = rules.deal_points / len(rules.pack)
        self.usual_trick = self.usual_card * (rules.seats - 1)
        """What the other players' cards add to a trick."""
        after = range(1, rules.seats - len(memory.trick))
        self.to_play = [(view.seat + step) % rules.seats for step in after]
        self.stake = self.usual_card * len(after)
        for card in memory.trick:
            self.stake += self.points[card.number]

    def worth_now(self, card: Card) -> float:
        worth = self.chance_of_trick(card) * (self.stake + self.points[card.number])
        return worth if self.memory.trick else worth + self.usual_card * self.merit_as_lead(card)

    def worth_later(self, card: Card, constants: Constants) -> float:
        """Only a trump is kept to take a trick: a plain ace that waits is likely to be trumped."""
        points = self.points[card.number]
        if card.suit is not self.memory.trump:
            return constants.COMES_HOME * points
        higher = self.memory.out(card.suit, above=card.rank)
        least = constants.LOW_TRUMP_WINS
        wins = least + (1 - least) * constants.PER_HIGHER_TRUMP**higher
        return wins * (self.usual_trick + points) + (1 - wins) * constants.COMES_HOME * points

    def chance_of_trick(self, card: Card) -> float:
        """The chance that this side takes the trick, if this card is played to it."""
        memory, best = self.memory, self.memory.best
        led = memory.trick[0].suit if best else card.suit
        if not best or beats(card, best, memory.trump):
            best, ours = card, 1.0
        else:
            ours = float(memory.winning == self.partner)
        for seat in self.to_play:
            if seat == self.partner:
                ours += (1 - ours) * memory.can_beat(seat, best, led)
            elif ours:
                ours *= 1 - memory.can_beat(seat, best, led)
        return ours

    def merit_as_lead(self, card: Card) -> float:
        """How many more trumps a lead should cost the opponents than it costs this side."""
        memory = self.memory
        if card.suit is memory.trump:
            return -1
        merit = 0.0
        for seat in self.to_play:
            must_trump = memory.must_trump(seat, card.suit)
            merit += -must_trump if seat == self.partner else must_trump
        return merit
