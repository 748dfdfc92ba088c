import pytest

from arena.errors import InvalidInput
from arena.match import Conditions, FaultKind
from arena.rules import EventKind
from tests.match.playing import new_match, play_deal, terms_of


def dealt(game="partnership", **conditions):
    timed = new_match(terms_of(game, **conditions)).next_game()
    timed.deal()
    return timed


def test_only_what_a_move_takes_beyond_its_time_comes_out_of_that_seats_bank():
    timed = dealt()
    assert timed.answer("pass", 1.0) is None
    assert timed.answer("pass", 3.5) is None
    assert [timed.time_left(seat) for seat in range(4)] == [11, 11, 8.5, 11]
    assert [seat.charged for seat in timed.seats] == [0, 1.0, 3.5, 0]


def test_an_answer_in_the_last_instant_stands_and_empties_the_bank():
    timed = dealt()
    assert timed.answer("bid 250", 11.0) is None
    assert (timed.game.events[-1].points, timed.time_left(1)) == (250, 1)


def test_a_bank_lasts_for_a_game_and_is_full_again_in_the_next():
    match = new_match(terms_of())
    banks = play_deal(match).deals[0].bank_ms
    assert min(banks) < 10_000
    assert [match.next_game().time_left(seat) for seat in range(4)] == [1 + b / 1000 for b in banks]
    while not match.present.game.over:
        play_deal(match)
    assert [match.next_game().time_left(seat) for seat in range(4)] == [11] * 4


@pytest.mark.parametrize(
    ("answer", "kind", "reason"),
    [
        (("bid 5", 0.25), FaultKind.ILLEGAL, "seat 1 bid 5"),
        (("hello", 0.25), FaultKind.MALFORMED, "'hello' is not a move"),
        (("", 0.25), FaultKind.MALFORMED, "'' is not a move"),
        (("bid 250", 0.25, "KeyError"), FaultKind.ERROR, "KeyError"),
        (("bid 250", 11.001), FaultKind.TIMEOUT, "had 11.000 s"),
        (("hello", 12, "KeyError"), FaultKind.TIMEOUT, "until 12.000 s"),
    ],
)
def test_a_fault_is_charged_once_and_the_referee_makes_the_first_legal_move(answer, kind, reason):
    timed = dealt()
    fault = timed.answer(*answer)
    assert (fault.seat, fault.move, fault.kind, fault.answer) == (1, 0, kind, answer[0])
    assert (fault.charged_ms, fault.left_ms) == (round(answer[1] * 1000), 11_000)
    assert reason in fault.reason
    assert (timed.game.events[-1].kind, timed.seat, timed.faults) == (EventKind.PASS, 2, [0, 1])


def test_a_timeout_empties_the_bank_but_leaves_the_time_for_a_move():
    timed = dealt()
    timed.time_out(500)
    assert timed.time_left(1) == 1


def test_a_move_in_any_spelling_is_recorded_in_one():
    timed = dealt()
    assert timed.answer("  BID  250 ", 0) is None
    timed.award([0], "left")
    assert timed.deals[0].moves == "bid 250"


def test_the_faults_of_both_of_a_bots_seats_count_towards_its_limit():
    timed = dealt(fault_limit=2)
    timed.answer("?", 0)
    timed.answer("?", 0)
    assert not timed.game.over
    timed.answer("?", 0)
    game = timed.record()
    assert (game.places, game.forfeit) == ((1, 2), "bob reached the limit of faults, 2")
    assert (game.deals[0].moves, len(game.deals[0].faults)) == ("pass, pass", 3)
    with pytest.raises(InvalidInput, match="nobody's turn"):
        timed.answer("pass", 0)


def test_a_forfeit_costs_one_game_and_the_count_starts_again():
    match = new_match(terms_of(fault_limit=1))
    timed = match.next_game()
    timed.deal()
    timed.answer("?", 0)
    assert not match.over
    assert match.next_game().faults == [0, 0]


def test_a_bots_text_is_kept_short_and_harmless():
    fault = dealt().answer("\x1b[2J\ud800" + "x" * 10_000, 0, "a\nb")
    assert (fault.answer, fault.reason) == ("\ufffd[2J\ufffd" + "x" * 195, "a\ufffdb")


def test_a_seat_is_told_each_event_once_and_never_anothers_hand():
    timed = dealt()
    first = timed.news(2)
    assert [(event.kind, event.seat) for event in first] == [
        (EventKind.DEAL, 0),
        (EventKind.HAND, 2),
    ]
    timed.answer("pass", 0)
    second = timed.news(2)
    assert [event.kind for event in second] == [EventKind.PASS]
    timed.rewind(2)
    assert timed.news(2) == first + second


@pytest.mark.parametrize(
    "wrong", [{"move_ms": 0}, {"bank_ms": -1}, {"fault_limit": 0}, {"absence_ms": 10**9}]
)
def test_conditions_that_make_no_sense_are_refused(wrong):
    with pytest.raises(InvalidInput, match="must be from"):
        Conditions(**wrong)
