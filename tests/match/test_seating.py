from collections import Counter
from itertools import combinations

import msgspec
import pytest
from msgspec.structs import replace

from arena.errors import InvalidInput
from arena.files.export import export_lines
from arena.match import MOST_REPLAYS, Discarded, Match, Player, kept_games, verify
from arena.rules import GAMES
from tests.match.playing import (
    new_match,
    play_deal,
    play_out,
    seated,
    spoil,
    spoiled_record,
    take_turn,
)


def lineups(terms):
    return [terms.lineup(game) for game in range(1, terms.games + 1)]


def test_the_house_partners_both_entrants_and_each_has_every_seat_in_four_games():
    games = lineups(seated("house", 4))
    assert all(
        (lineup[seat] == 2) != (lineup[seat + 2] == 2) for lineup in games for seat in (0, 1)
    )
    for entrant in (0, 1):
        assert sorted(lineup.index(entrant) for lineup in games) == [0, 1, 2, 3]


@pytest.mark.parametrize(("mirrored", "size"), [(False, 3), (True, 6)])
def test_in_every_set_of_mixed_games_each_partners_each_equally(mirrored, size):
    games = lineups(seated("mixed", 24, mirrored))
    for first in range(0, 24, size):
        pairs = Counter(
            tuple(sorted(lineup[side::2]))
            for lineup in games[first : first + size]
            for side in (0, 1)
        )
        assert pairs == dict.fromkeys(combinations(range(4), 2), size // 3)


@pytest.mark.parametrize("mirrored", [False, True])
def test_mixed_sides_are_even_after_six_games_and_seats_and_neighbours_after_twelve(mirrored):
    games = lineups(seated("mixed", 12, mirrored))
    assert len({frozenset(lineup[::2]) for lineup in games[:6]}) == 6
    for seat, other in combinations(range(4), 2):
        assert len({(lineup[seat], lineup[other]) for lineup in games}) == 12


@pytest.mark.parametrize("seating", ["house", "mixed"])
def test_a_mirrored_game_gives_each_entrant_cards_that_its_opponents_had(seating):
    terms = seated(seating, 6, mirrored=True)
    for game in (1, 3, 5):
        assert terms.cards_of(game + 1) == game
        assert terms.sides(game + 1) == tuple(1 - side for side in terms.sides(game))


@pytest.mark.parametrize(
    ("seating", "change", "cause"),
    [
        ("house", {"rules": GAMES["two-handed"]}, "in two-handed nobody has a partner"),
        ("mixed", {"rules": GAMES["three-handed"]}, "is for games played in pairs"),
        ("mixed", {"games": 4}, "sets of 3: a match cannot have 4"),
        ("mixed", {"games": 3, "mirrored": True}, "sets of 6"),
        ("mixed", {"players": (Player("a"), Player("b"))}, "played by 4 bots, not 2"),
        ("house", {"players": tuple(map(Player, "aba"))}, "cannot be one of them"),
    ],
)
def test_terms_that_cannot_be_seated_are_refused_with_the_reason(seating, change, cause):
    with pytest.raises(InvalidInput, match=cause):
        replace(seated(seating, 6), **change)


def test_a_mixed_forfeit_places_the_offender_alone_last():
    match = new_match(seated("mixed", 3, fault_limit=1))
    timed = match.next_game()
    timed.deal()
    timed.answer("what?", 0.0)
    play_out(match)
    record = match.end()
    verify(record)
    assert (record.games[0].places, record.by_side(1)[0]) == ((1, 4, 1, 1), (1, 2))
    for number in (2, 3):
        game, (places, scores) = record.games[number - 1], record.by_side(number)
        assert [game.places[player] for player in game.lineup] == [*places, *places]
        assert [game.scores[player] for player in game.lineup] == [*scores, *scores]
        assert scores == game.deals[-1].scores


def test_an_entrant_that_forfeits_from_the_far_seat_loses_for_its_side():
    match = new_match(seated("house", 3, fault_limit=1))
    for _ in range(4):
        play_deal(match)
    timed = match.next_game()
    timed.deal()
    while timed.seat != 2:
        take_turn(timed)
    timed.answer("what?", 0.0)
    record = match.end()
    verify(record)
    assert (record.games[2].lineup, record.games[2].places) == ((2, 2, 0, 1), (2, 1))
    last = msgspec.json.decode(list(export_lines(record))[-1])
    assert (last["bot"], last["outcome"]["places"]) == ("ann", [2, 1])


@pytest.mark.parametrize(("mirrored", "discarded"), [(False, [2]), (True, [1, 2])])
def test_a_spoiled_game_is_recorded_and_played_again_with_fresh_cards(mirrored, discarded):
    record = spoiled_record(mirrored)
    verify(record)
    assert [each.number for each in record.discarded] == discarded
    assert record.faults() == (0, 0, 0)
    for each in record.discarded:
        assert each.game.deals[0].pack != record.games[each.number - 1].deals[0].pack
    assert (record.discarded[-1].game.places, record.discarded[-1].game.faults()) == ((), (0, 0, 1))


def test_the_steps_of_a_spoiled_game_stay_saved_when_a_later_mirrored_set_is_broken():
    match = new_match(seated("house", 2, mirrored=True))
    steps = [spoil(match, 1), *(play_deal(match, 2) for _ in range(3))]
    assert Match(match.terms, match.dealing, steps).steps_kept == 1
    assert kept_games(match.terms, steps) == []


def test_an_entrant_that_does_not_come_back_for_the_replay_loses_a_game_that_never_began():
    match = new_match(seated("house", 1))
    record = Match(match.terms, match.dealing, [spoil(match, 1)]).end([0], "gone")
    verify(record)
    assert (record.games[0].deals, record.games[0].places) == ((), (2, 1))


def test_no_match_ends_with_the_absence_of_the_house():
    with pytest.raises(InvalidInput, match="ends no match"):
        verify(replace(spoiled_record(), absent=(2,)))


def test_a_game_is_played_again_only_so_often_and_each_game_has_its_own_count():
    match = new_match(seated("house", 2))
    spoil(match, 1)
    play_deal(match, 2)
    play_deal(match, 2)
    for attempt in range(2, MOST_REPLAYS + 3):
        assert not match.hopeless
        spoil(match, attempt)
    assert match.hopeless
    play_out(match, attempt=9)
    with pytest.raises(InvalidInput, match="game 2, deal 1: a game is played again more than 3"):
        verify(match.end())


def test_a_replay_with_the_cards_that_were_seen_does_not_verify():
    match = new_match(seated("house", 1))
    spoil(match, 1)
    play_out(match, attempt=1)
    with pytest.raises(InvalidInput, match="with the same cards"):
        verify(match.end())


def test_a_game_that_the_house_did_not_spoil_cannot_be_discarded():
    record = spoiled_record()
    game = record.discarded[0].game
    for forged in (
        replace(game, deals=game.deals[:1]),
        replace(game, deals=(game.deals[0], replace(game.deals[1], faults=()))),
        replace(game, scores=(1, 1)),
    ):
        with pytest.raises(InvalidInput):
            verify(replace(record, discarded=(Discarded(2, forged),)))
