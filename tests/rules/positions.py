"""Positions set up for a test, and ways to play on from them."""

import random
from collections import Counter
from dataclasses import replace

from arena.rules import GAMES, EventKind, Game, Move, MoveKind, cards

# Nobody can meld anything but dixes: seat 0 has them in hearts, 1 in diamonds, 2 in clubs.
FLAT = {
    0: "AS AS AH AH KD KD KC KC JS JS 9H 9H",
    1: "AD AD AC AC KS KS KH KH JH JH 9D 9D",
    2: "TS TS TH TH QS QS QH QH JC JC 9C 9C",
    3: "TD TD TC TC QD QD QC QC JD JD 9S 9S",
}


def suited(rules):
    """A whole suit for each seat. With spades as trump, seat 1 takes every trick."""
    return {
        seat: " ".join(card for card in rules.pack if card.suit == suit)
        for seat, suit in enumerate("CSHD")
    }


def house(game, **changes):
    return replace(GAMES[game], **changes)


def receivers(rules, dealer=0):
    """The seat that is dealt each card, from the top of the pack."""
    seats = [(dealer + 1 + step) % rules.seats for step in range(rules.seats)]
    return [seat for packet in rules.packets for seat in seats for _ in range(packet)]


def stacked(rules, hands=None, *, turned="", draws="", dealer=0):
    """A pack that deals these cards. The places left open are filled in the pack's order."""
    seats = receivers(rules, dealer)
    pack = [None] * len(rules.pack)
    if turned:
        pack[len(seats) if rules.talon_size else -1] = cards(turned)[0]
    for place, card in enumerate(cards(draws), len(seats) + 1):
        pack[place] = card
    for seat, hand in (hands or {}).items():
        for card in cards(hand):
            pack[next(p for p, s in enumerate(seats) if s == seat and not pack[p])] = card
    rest = (Counter(rules.pack) - Counter(pack)).elements()
    return [card or next(rest) for card in pack]


def position(rules, hands=None, moves="", *, scores=None, **stacking):
    """A game whose first deal gave these hands, after these moves."""
    game = Game(GAMES.get(rules, rules))
    game.scores = scores or game.scores
    game.deal(stacked(game.rules, hands, **stacking))
    return play(game, moves)


def play(game, moves):
    for move in filter(None, moves.split(", ")):
        game.apply(move)
    return game


def contract(points, trump):
    """The moves by which seat 1 wins the first deal's auction and names trump."""
    return f"bid {points}, pass, pass, pass, trump {trump}"


def play_out(game):
    """Finish the deal with the first legal move each time."""
    while game.seat is not None:
        game.apply(game.legal[0])
    return game


def happened(game, kind):
    return [event for event in game.events if event.kind is kind]


def melded(game, seat):
    return [(e.meld, e.points) for e in happened(game, EventKind.MELD) if e.seat == seat]


def taken(game):
    """Trick points by side."""
    points = [0] * game.rules.sides
    for event in happened(game, EventKind.TRICK):
        points[game.rules.side_of(event.seat)] += event.points
    return tuple(points)


def shuffled(rules, rng):
    return rng.sample(rules.pack, len(rules.pack))


def random_move(game, rng):
    """Any move may come, but seldom one that ends the deal early."""
    if rng.random() < 0.004:
        return rng.choice(game.legal)
    if game.legal[0] is Move.PASS:
        return rng.choice((Move.PASS, *game.legal[:2]))
    return rng.choice([m for m in game.legal if m.kind not in (MoveKind.CLAIM, MoveKind.CONCEDE)])


def random_game(rules, seed):
    """Yield one game before each of its moves, and after each of its deals."""
    rng, game = random.Random(seed), Game(rules)
    while not game.over:
        game.deal(shuffled(rules, rng))
        while game.seat is not None:
            yield game
            game.apply(random_move(game, rng))
        yield game
