"""Choosing a card while the talon lasts: any card may be played, and tricks are for melding.

As in `tricks`, a card's worth now is set against its worth later, in points, and the constants
were found by playing against `greedy`.
"""

from operator import attrgetter

from arena.rules import beats
from arena.sdk import Card, View
from sample_bots import melding
from sample_bots.constants import constant_of
from sample_bots.memory import Memory

TRUMPS_A_LEAD = 0.6
"""The chance that an opponent who has a trump spends it on a plain lead."""
COMES_HOME = 0.3
"""The chance that a plain card which is kept as a loser still ends up in a trick of its own."""
TOP_CARD_WINS = 0.6
"""The chance that a kept plain card takes a trick, if no higher is out. Each that is halves it."""
TRUMP_TAKES = 1.5
"""A kept trump can wait for a good card to take: one worth this many usual cards."""
URGENCY = 0.4
"""The part of a ready meld that is at risk each time a trick to announce it is let go."""


class Constants:
    """Those that a bot can set for itself."""

    TRUMPS_A_LEAD: float = constant_of(globals())
    TOP_CARD_WINS: float = constant_of(globals())
    TRUMP_TAKES: float = constant_of(globals())
    URGENCY: float = constant_of(globals())


USUAL = Constants()


def best_card(view: View, memory: Memory, constants: Constants = USUAL) -> Card:
    """The card with most to gain; of equals, the lowest."""
    rules, trump, led = view.rules, memory.trump, memory.best
    opponent, points = rules.left_of(view.seat), rules.card_points
    usual_card = rules.deal_points / len(rules.pack)

    hopes = melding.hopes(view, memory)
    saved_for = melding.riding_on(view.hand, hopes)
    ready = max((hope.meld.points for hope in hopes if hope.chance == 1), default=0)
    urgency = 1 if melding.turns_left(memory.talon) <= 2 else constants.URGENCY
    stake = (points[led.number] if led else usual_card) + urgency * ready
    trumped = 0 if led else constants.TRUMPS_A_LEAD * memory.holds(opponent, trump)

    def chance_of_trick(card: Card) -> float:
        if led:
            return beats(card, led, trump)
        unbeaten = 1 - memory.holds(opponent, card.suit, above=card.rank)
        return unbeaten if card.suit is trump else unbeaten * (1 - trumped)

    def worth_later(card: Card) -> float:
        own = points[card.number]
        if card.suit is trump:
            return own + constants.TRUMP_TAKES * usual_card
        wins = constants.TOP_CARD_WINS * 0.5 ** memory.out(card.suit, above=card.rank)
        return wins * (own + usual_card) + (1 - wins) * COMES_HOME * own

    def gain(card: Card) -> float:
        worth_now = chance_of_trick(card) * (stake + points[card.number])
        return worth_now - worth_later(card) - saved_for[card]

    return max(sorted(view.playable, key=attrgetter("rank")), key=gain)
