"""`search`'s first thoughts while the talon lasts, when luck would drown what a rollout can tell.

The sum is the one that `talon` makes, with more in it. It is in points of lead, so a card in the
trick counts twice: what one player takes, the other loses. The constants were fitted by playing
`counter`, and those that are in *usual cards* scale with what the pack is worth.
"""

from arena.rules import beats, meld_table
from arena.sdk import Card, EventKind, Meld, Move, Rank, Suit, View
from sample_bots import melding
from sample_bots.memory import Memory
from sample_bots.prospects import Prospects

MELD_POINT = 1.6
"""What a point that a hand may meld weighs against one in this trick."""
ON_THE_WAY = 0.1
"""The part of the melds that are not yet ready which a trick is worth."""

# In usual cards.
KEPT_TRUMP, KEPT_ACE, KEPT_TOP_CARD = 5, 3.5, 1.8
"""What each will do once suit must be followed. Every higher card that is out halves the last."""
EXCHANGE = 7
"""What the turned card is worth more than the dix."""
LAST_LEAD, LAST_DENIAL = 4, 8
"""The worth of the talon's last trick: for the lead, and for keeping the opponent from melding."""

TRUMPED = 0.28
"""The chance that a plain lead draws a trump, for each usual card that it counts."""
OVERTRUMPED = 0.4
"""The chance that an opponent who can beat a trump lead does so."""
DRAWS_TO_A_MELD = 6
"""After so many draws, an opponent who had nothing to announce is as likely as ever to have."""


def best_cards(view: View, memory: Memory) -> list[Card]:
    """The cards that may be played, from the one with most to gain; of equals, the lowest first."""
    rules, trump, led = view.rules, memory.trump, memory.best
    opponent, points = rules.left_of(view.seat), rules.card_points
    usual_card = rules.deal_points / len(rules.pack)

    prospects, melds = Prospects.of(view), _melds(view, trump)
    hopes = {meld: chance for meld in melds if (chance := prospects.chance(meld))}
    ready = sum(melds[meld] for meld, chance in hopes.items() if chance == 1)
    on_the_way = sum(melds[meld] * chance for meld, chance in hopes.items() if chance < 1)
    last_chance = MELD_POINT * ready + usual_card * (LAST_LEAD + LAST_DENIAL * _threat(view))
    stake = last_chance / melding.turns_left(memory.talon) + ON_THE_WAY * on_the_way
    if led:
        stake += 2 * points[led.number]

    def chance_of_trick(card: Card) -> float:
        if led:
            return beats(card, led, trump)
        higher = memory.holds(opponent, card.suit, above=card.rank)
        if card.suit is trump:
            return 1 - OVERTRUMPED * higher
        tempted = min(TRUMPED * points[card.number] / usual_card, 1)
        return (1 - higher) * (1 - tempted * memory.holds(opponent, trump))

    def worth_later(card: Card) -> float:
        top = KEPT_TOP_CARD * 0.5 ** memory.out(card.suit, above=card.rank)
        if card.suit is trump:
            return usual_card * (top + KEPT_TRUMP) + points[card.number]
        return usual_card * (top + KEPT_ACE * (card.rank is Rank.ACE))

    def meld_lost(card: Card) -> float:
        without = prospects.after_playing(card)
        needing = [meld for meld in hopes if card in meld.cards]
        return sum(melds[meld] * (hopes[meld] - without.chance(meld)) for meld in needing)

    def gain(card: Card) -> float:
        own = points[card.number]
        worth_now = chance_of_trick(card) * (stake + 2 * own) - own
        return worth_now - worth_later(card) - MELD_POINT * meld_lost(card)

    return sorted(view.playable, key=lambda card: (-gain(card), card.rank))


def best_announcement(view: View) -> Move:
    """The one worth most; but while there is time, first those that leave the others possible."""
    assert view.trump
    prospects, melds = Prospects.of(view), _melds(view, view.trump)
    offered = {_move(meld): meld for meld in melds if _move(meld) in view.legal}
    unhurried = melding.turns_left(view.talon_size) > melding.TURNS_TO_SPARE

    def merit(move: Move) -> tuple[int, float]:
        meld, after = offered[move], prospects.after_announcing(offered[move])
        spoilt = sum(after.chance(other) < 1 for other in offered.values() if other is not meld)
        return -spoilt * unhurried, melds[meld]

    best = max(offered, key=merit, default=Move.DECLINE)
    if best.meld == "dix" or view.rules.free_dix:
        for dix in (Move.EXCHANGE, Move.announce("dix")):
            if dix in view.legal:
                return dix
    return best


def _melds(view: View, trump: Suit) -> dict[Meld, float]:
    """Every meld, and what it is worth to announce."""
    rules = view.rules
    exchange = EXCHANGE * rules.deal_points / len(rules.pack)
    return {
        meld: meld.points + exchange * (meld.name == "dix" and view.turned_card not in meld.cards)
        for meld in meld_table(rules, trump).melds
    }


def _move(meld: Meld) -> Move:
    return Move.announce(meld.name, meld.cards[0].suit if meld.name == "marriage" else None)


def _threat(view: View) -> float:
    """From 0 to 1: how far the opponent has come since it last had nothing to announce."""
    draws = DRAWS_TO_A_MELD
    for event in view.events:
        if event.kind is EventKind.DECLINE and event.seat != view.seat:
            draws = 0
        elif event.kind is EventKind.DRAW and event.seat == view.seat:
            draws += 1
    return min(draws / DRAWS_TO_A_MELD, 1)
