"""Choosing a card: what it should bring in now, against what it would bring in later."""

from arena.rules import beats
from arena.sdk import Card, Suit, View
from sample_bots.memory import VOID, Memory

P = dict(
    side=0.6,
    sdecay=0.5,
    tr=1.0,
    tdecay=0.6,
    tfloor=0.4,
    own=0.4,
    come=0.8,
    draw=0.0,
    ppart=0.7,
    stake=1.0,
)


def choose(view: View, memory: Memory) -> Card:
    rules, trump = view.rules, memory.trump
    points = rules.card_points
    usual_card = rules.deal_points / len(rules.pack)
    to_play = [
        (view.seat + step) % rules.seats for step in range(1, rules.seats - len(memory.trick))
    ]
    stake = (
        sum(points[card.number] for card in memory.trick) + usual_card * len(to_play) * P["come"]
    )
    partner = view.partner
    best = memory.best
    out: dict[Suit, list[int]] = {}

    def chance(card: Card) -> float:
        led = memory.trick[0].suit if best else card.suit
        if best is None or beats(card, best, trump):
            top, ours = card, 1.0
        else:
            top, ours = best, float(memory.winning == partner)
        for seat in to_play:
            if seat == partner:
                ours += (1 - ours) * overtakes(memory, seat, led, top) * P["ppart"]
            elif ours:
                ours *= 1 - overtakes(memory, seat, led, top)
        return ours

    def gain(card: Card) -> float:
        if card.suit not in out:
            out[card.suit] = memory.out(card.suit)
        higher = out[card.suit][card.rank]
        if card.suit == trump:
            later = P["tr"] * (P["tfloor"] + (1 - P["tfloor"]) * P["tdecay"] ** higher)
        else:
            later = P["side"] * P["sdecay"] ** higher
        own = points[card.number]
        keep = later * usual_card * (rules.seats - 1) * P["stake"] + own * (
            later + (1 - later) * P["own"]
        )
        return chance(card) * (stake + own) - keep - card.rank * 1e-3

    return max(view.playable, key=gain)


def overtakes(memory: Memory, seat: int, led: Suit, best: Card) -> float:
    """The chance that a seat can beat the best card in a trick."""
    trump = memory.trump
    if led == trump:
        return memory.holds(seat, trump, best.rank)
    void = 1 - memory.holds(seat, led)
    if best.suit == trump:
        return void and void * memory.holds(seat, trump, best.rank)
    return memory.holds(seat, led, best.rank) + (void and void * memory.holds(seat, trump, VOID))
