import re
from pathlib import Path

import pytest

from arena.errors import InvalidInput
from arena.rules import Event, EventKind, Suit, cards
from arena.wire.events import cards_from_wire, events_from_wire, events_to_wire

PROTO = Path(__file__).parents[2] / "proto/arena/v1/game.proto"
WRITTEN = {
    "0 deal 2 1500 -250 90": Event(EventKind.DEAL, 0, points=1500, number=2, scores=(-250, 90)),
    "1 hand AS AS 9C @1": Event(EventKind.HAND, 1, cards("AS AS 9C"), seen_by=(1,)),
    "0 turn-up 0 JS": Event(EventKind.TURN_UP, 0, cards("JS")),
    "1 bid 250": Event(EventKind.BID, 1, points=250),
    "2 pass": Event(EventKind.PASS, 2),
    "1 contract 250": Event(EventKind.CONTRACT, 1, points=250),
    "1 trump H": Event(EventKind.TRUMP, 1, suit=Suit.HEARTS),
    "3 give TD @1 @3": Event(EventKind.GIVE, 3, cards("TD"), seen_by=(1, 3)),
    "1 meld pinochle 40 1 JD QS": Event(EventKind.MELD, 1, cards("JD QS"), 40, None, "pinochle", 1),
    "1 exchange 10 9S JS": Event(EventKind.EXCHANGE, 1, cards("9S JS"), 10),
    "1 decline": Event(EventKind.DECLINE, 1),
    "3 play AS": Event(EventKind.PLAY, 3, cards("AS")),
    "3 trick 0": Event(EventKind.TRICK, 3),
    "0 draw 9C": Event(EventKind.DRAW, 0, cards("9C")),
    "0 claim 1020": Event(EventKind.CLAIM, 0, points=1020),
    "1 concede": Event(EventKind.CONCEDE, 1),
    "1 forfeit": Event(EventKind.FORFEIT, 1),
    "0 score 138 202 -5": Event(EventKind.SCORE, 0, scores=(138, 202, -5)),
}


def test_every_kind_of_event_is_written_as_the_protocol_says():
    assert [event.kind for event in WRITTEN.values()] == list(EventKind)
    assert [text.split()[1] for text in WRITTEN] == re.findall(r"SEAT (\S+)", PROTO.read_text())
    assert events_to_wire(WRITTEN.values()) == ", ".join(WRITTEN)
    assert events_from_wire(", ".join(WRITTEN)) == tuple(WRITTEN.values())
    assert events_from_wire(events_to_wire([])) == ()


def test_an_event_of_a_later_release_is_skipped():
    assert events_from_wire("1 sneeze 3 @1, 2 pass") == (Event(EventKind.PASS, 2),)


@pytest.mark.parametrize("text", ["pass", "1 bid", "1 bid high", "1 play ZZ", "1 draw AS @me"])
def test_a_broken_event_is_named(text):
    with pytest.raises(InvalidInput, match=f"'{text}' is not an event"):
        events_from_wire(f"2 pass, {text}")


def test_a_broken_hand_is_named():
    with pytest.raises(InvalidInput, match="'AS ZZ' is not a list of cards"):
        cards_from_wire("AS ZZ")
