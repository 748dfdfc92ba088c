"""Matches played by chance, with no referee. What a seat does depends only on the position."""

from dataclasses import replace
from functools import cache
from random import Random

import msgspec

from arena.match import Conditions, Dealing, Match, Player, Terms
from arena.match.record_file import _digest
from arena.rules import GAMES, Move

NAMES = ("ann", "bob", "zoë", "dee")


def short(game, deals=3):
    return replace(GAMES[game], name=f"short {game}", max_deals=deals)


def terms_of(rules="partnership", games=2, mirrored=False, **conditions):
    rules = short(rules) if isinstance(rules, str) else rules
    players = tuple(Player(name, "v1") for name in NAMES[: rules.sides])
    return Terms("1-1", rules, players, games, Conditions(**conditions), mirrored)


def seated(seating, games, mirrored=False, **conditions):
    players = tuple(map(Player, NAMES if seating == "mixed" else (*NAMES[:2], "house")))
    rules = short("partnership", 2)
    return Terms("1-1", rules, players, games, Conditions(**conditions), mirrored, seating=seating)


def spoil(match, attempt):
    """Deal, and play until the house's bot is to move, which fails. Returns the step."""
    timed = match.next_game()
    timed.deal(attempt)
    while timed.lineup[timed.seat] != match.terms.house:
        take_turn(timed)
    timed.answer("", 0.001, "ValueError: no")
    return match.step()


def dealing_for(terms, seed=0):
    nonces = tuple(f"{player}f" * 4 for player in range(len(terms.players)))
    return Dealing(Dealing.from_seed(seed, 0).secret, nonces)


def take_turn(timed, faulty=0.0):
    """One move that is mostly sound and quick; with chance `faulty`, a fault of some kind."""
    game = timed.game
    rng = Random(f"{timed.number} {len(game.events)} {game.hand(timed.seat)}")
    move = rng.choice([move for move in game.legal[:2] if move != Move.CLAIM])
    if rng.random() >= faulty:
        return timed.answer(move, rng.choice([0.002, 0.002, 0.3, 1.25]))
    return rng.choice(
        [
            lambda: timed.answer("bid 1", 0.004),
            lambda: timed.answer("what?", 1.5),
            lambda: timed.answer("", 0.001, "ValueError: no"),
            lambda: timed.answer(move, timed.time_left(timed.seat) + 0.5),
        ]
    )()


def play_deal(match, attempt=1, faulty=0.0):
    timed = match.next_game()
    timed.deal(attempt)
    while timed.game.seat is not None:
        take_turn(timed, faulty)
    return match.step()


def play_out(match, attempt=1, faulty=0.0):
    steps = []
    while not match.over:
        steps.append(play_deal(match, attempt, faulty))
    return steps


def new_match(terms, seed=0):
    return Match(terms, dealing_for(terms, seed))


@cache
def record_of(game="partnership", faulty=0.0, games=2, fault_limit=100, deals=3):
    match = new_match(terms_of(short(game, deals), games, fault_limit=fault_limit, bank_ms=60_000))
    play_out(match, faulty=faulty)
    return match.end()


@cache
def spoiled_record(mirrored=False):
    """Of two games with the house, of which the second was spoiled in its second deal."""
    match = new_match(seated("house", 2, mirrored))
    steps = [play_deal(match) for _ in range(3)] + [spoil(match, 1)]
    resumed = Match(match.terms, match.dealing, steps)
    play_out(resumed, attempt=2)
    return resumed.end()


def resealed(content):
    """A forger's file: whatever it holds, with a digest that agrees."""
    content = {key: value for key, value in content.items() if key != "digest"}
    return msgspec.json.encode({**content, "digest": _digest(content)})
