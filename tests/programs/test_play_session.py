"""The session by itself. tests/local and tests/sandbox have it behind a real server."""

import pytest
from msgspec.structs import replace

from arena.programs.play_session import PlaySession
from arena.v1 import play_pb2
from arena.wire.turns import Answer, Turn


def turn(seat, events, game=1):
    return Turn(game, seat, events, "AS", "pass", 5.0, 0.0)


def new_stream(session):
    """What is sent on it, with None for its end."""
    sent = []
    session.begin(play_pb2.Hello(), sent.append, lambda: sent.append(None))
    return sent


@pytest.fixture
def session():
    session = PlaySession("ada", lambda: None)
    session.offer(play_pb2.Offer(table=77, you=1))
    return session


def test_a_new_stream_is_told_each_seats_own_events_from_the_start(session):
    new_stream(session)
    for asked in (turn(0, "0 hand AS"), turn(2, "2 hand KS"), turn(0, "2 pass")):
        session.ask(asked)
    sent = new_stream(session)
    session.ask(turn(2, "0 pass"))
    session.ask(turn(0, "1 pass"))
    assert list(sent[0].greeting.open_tables) == [sent[0].offers[0].table] == [1]
    assert [(t.id, t.seat, t.from_start, t.events) for frame in sent for t in frame.turns] == [
        (3, 0, True, "0 hand AS, 2 pass"),
        (4, 2, True, "2 hand KS, 0 pass"),
        (5, 0, False, "1 pass"),
    ]


def test_only_the_first_answer_to_the_present_turn_counts(session):
    session.ask(turn(0, ""))
    session.ask(turn(0, ""))
    answers = [{"turn": number, "move": move} for number, move in ((1, "a"), (2, "b"), (2, "c"))]
    session.hear(play_pb2.PlayRequest(answers=answers))
    assert session.answer == Answer("b")


def test_faults_are_counted_afresh_in_each_game(session):
    sent = new_stream(session)
    for game, seat in ((1, 0), (1, 2), (2, 1)):
        session.tell_fault(play_pb2.Fault(game=game, seat=seat, count=9))
    assert [fault.count for frame in sent for fault in frame.faults] == [1, 2, 1]


def test_a_second_match_has_a_table_of_its_own_and_needs_its_own_ready(session):
    sent = new_stream(session)
    session.hear(play_pb2.PlayRequest(readies=[{"table": 1}]))
    assert session.ready
    session.end_match((3, 2, 1))
    assert sent[-1].match_ends[0] == play_pb2.MatchEnd(
        table=1, finished=True, won=3, drawn=2, lost=1
    )
    session.offer(play_pb2.Offer())
    session.hear(play_pb2.PlayRequest(readies=[{"table": 1}]))
    assert (sent[-1].offers[0].table, session.ready) == (2, False)


def test_a_bot_that_is_leaving_is_let_go_only_after_its_game(session):
    sent = new_stream(session)
    session.hear(play_pb2.PlayRequest(leaving=True))
    assert None not in sent
    session.end(play_pb2.GameEnd(game=1))
    assert sent[-1] is None


def test_a_program_that_skips_forced_moves_hears_of_them_with_its_next_turn(session):
    sent = []
    session.begin(play_pb2.Hello(skip_forced=True), sent.append, lambda: None)
    session.ask(turn(0, "0 hand AS"))
    assert session.answer == Answer("pass")
    session.ask(replace(turn(0, "0 pass"), legal="pass, bids 250 300 10"))
    assert session.answer is None
    assert [each.events for frame in sent for each in frame.turns] == ["0 hand AS, 0 pass"]
