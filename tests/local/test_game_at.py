import pytest

from arena.errors import NotFound
from arena.local import game_at
from arena.match import decisions
from tests.match.playing import record_of


def test_the_game_at_any_move_is_the_one_that_its_seat_was_asked_about():
    record = record_of("standard", 0.05, fault_limit=3)
    turns = list(decisions(record, 2))
    assert turns[-1].move == ""
    for turn in (*turns[::7], turns[-1]):
        game = game_at(record, 2, turn.view.deal_number, turn.turn)
        seen = game.view(game.seat)
        assert (seen.events, seen.legal) == (turn.view.events, turn.view.legal)


def test_it_can_be_played_on():
    record = record_of()
    deal, game = record.games[0].deals[1], game_at(record, deal=2, move=10)
    for move in deal.each_move()[9:]:
        game.apply(move)
    assert game.scores == deal.scores


@pytest.mark.parametrize(
    ("place", "reason"),
    [
        ((3, 1, 1), "no game 3: the match has 2 games"),
        ((0, 1, 1), "no game 0"),
        ((1, 4, 1), "no deal 4: game 1 has 3 deals"),
        ((1, 2, 999), r"no move 999: deal 2 of game 1 has \d+ moves"),
        ((1, 2, -1), "no move -1"),
    ],
)
def test_a_place_that_the_record_lacks_is_refused(place, reason):
    with pytest.raises(NotFound, match=reason):
        game_at(record_of(), *place)
