import random

import pytest

from arena.match import Dealing, Player, Terms, TimedGame
from arena.rules import GAMES, MoveKind, visible
from arena.v1 import play_pb2
from arena.wire.events import cards_from_wire, events_from_wire
from arena.wire.terms import rules_from_wire, rules_to_wire
from arena.wire.turns import add_turn, legal_from_wire


def turns(game, deals=3):
    """Each turn of some random deals as it arrives, with the game that it was made from."""
    rules, rng = GAMES[game], random.Random(game)
    terms = Terms("1-1", rules, tuple(map(Player, "abc"[: rules.sides])), games=1)
    timed = TimedGame(terms, Dealing.from_seed(1, rules.sides), 1)
    while len(timed.deals) < deals and not timed.game.over:
        timed.deal()
        while timed.game.seat is not None:
            frame = play_pb2.PlayResponse()
            add_turn(frame, timed, turn=1, table=1, from_start=False)
            yield play_pb2.PlayResponse.FromString(frame.SerializeToString()).turns[0], timed.game
            moves = [move for move in timed.game.legal[:8] if move.kind is not MoveKind.CLAIM]
            timed.answer(rng.choice(moves), 0)


@pytest.mark.parametrize("name", GAMES)
def test_the_wire_carries_exactly_what_a_seat_may_see_in_every_game(name):
    assert rules_from_wire(rules_to_wire(GAMES[name])) == GAMES[name]
    told = [[] for _ in range(GAMES[name].seats)]
    for turn, game in turns(name):
        told[turn.seat] += events_from_wire(turn.events)
        assert told[turn.seat] == visible(game.events, turn.seat)
        assert cards_from_wire(turn.hand) == game.hand(turn.seat)
        assert legal_from_wire(turn) == game.legal
    assert all(told)


@pytest.mark.parametrize(
    ("name", "ranges"),
    [("partnership", [(250, 4000, 10)]), ("double-deck", [(50, 60, 1), (65, 1000, 5)])],
)
def test_bids_travel_as_ranges(name, ranges):
    turn, _ = next(turns(name))
    assert turn.legal == ["pass"]
    assert [(each.low, each.high, each.step) for each in turn.bids] == ranges
