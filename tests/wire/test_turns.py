import random

import pytest
from msgspec.structs import replace

from arena.match import Dealing, Player, Terms, TimedGame
from arena.rules import GAMES, MoveKind, visible
from arena.v1 import play_pb2
from arena.wire.events import cards_from_wire, events_from_wire
from arena.wire.legal import legal_from_text
from arena.wire.play import add_turns, fitting, turns_in
from arena.wire.terms import rules_from_wire, rules_to_wire
from arena.wire.turns import Turn


def sent(turns, columns=False):
    add_turns(frame := play_pb2.PlayResponse(), turns, columns=columns)
    return play_pb2.PlayResponse.FromString(frame.SerializeToString())


def turns(game, deals=3):
    """Each turn of some random deals, with the game that it was made from."""
    rules, rng = GAMES[game], random.Random(game)
    terms = Terms("1-1", rules, tuple(map(Player, "abc"[: rules.sides])), games=1)
    timed = TimedGame(terms, Dealing.from_seed(1, rules.sides), 1)
    while len(timed.deals) < deals and not timed.game.over:
        timed.deal()
        while timed.game.seat is not None:
            yield Turn.next_in(timed), timed.game
            moves = [move for move in timed.game.legal[:8] if move.kind is not MoveKind.CLAIM]
            timed.answer(rng.choice(moves), 0)


@pytest.mark.parametrize("name", GAMES)
def test_the_wire_carries_exactly_what_a_seat_may_see_in_every_game(name):
    assert rules_from_wire(rules_to_wire(GAMES[name])) == GAMES[name]
    told = [[] for _ in range(GAMES[name].seats)]
    for made, game in turns(name):
        [turn] = turns_in(sent([made]))
        told[turn.seat] += events_from_wire(turn.events)
        assert told[turn.seat] == visible(game.events, turn.seat)
        assert cards_from_wire(turn.hand) == game.hand(turn.seat)
        assert legal_from_text(turn.legal) == game.legal
    assert all(told)


@pytest.mark.parametrize(
    ("name", "ranges"),
    [("partnership", [(250, 4000, 10)]), ("double-deck", [(50, 60, 1), (65, 1000, 5)])],
)
def test_bids_travel_as_ranges(name, ranges):
    [turn] = sent([next(turns(name))[0]]).turns
    assert turn.legal == ["pass"]
    assert [(each.low, each.high, each.step) for each in turn.bids] == ranges


def test_columns_carry_what_messages_do_and_only_pinochle():
    made = [
        replace(turn, id=2**52 + n, table=n, from_start=n == 1, time_charged=n / 7)
        for n, (turn, _) in enumerate(turns("double-deck"))
    ]
    other = Turn(1, 0, "1 move a", "", "pass, bids 1 2 3", 1.0, 0.0, view="a board")
    frame, mixed = sent(made, columns=True), sent([other, *made], columns=True)
    assert frame.turn_columns.ids == [turn.id for turn in made]
    assert frame.turn_columns.legal[0] == "pass, bids 50 60 1, bids 65 1000 5"
    assert mixed.turns[0].legal == ["pass", "bids 1 2 3"]
    assert (turns_in(frame), turns_in(mixed)) == (made, [other, *made])


def test_a_frame_takes_turns_until_it_is_full_and_at_least_one():
    long, wide = (
        Turn(1, 0, "e" * 400, "", "pass", 1, 0),
        Turn(1, 0, "", "", "a", 1, 0, view="é" * 200),
    )
    assert [fitting([long] * 9, size) for size in (1, 1000, 9000)] == [1, 3, 9]
    assert (fitting([wide] * 9, 1000), fitting([], 1000)) == (3, 0)
