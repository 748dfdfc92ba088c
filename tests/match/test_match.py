from collections import Counter

import msgspec
import pytest

from arena.errors import InvalidInput
from arena.match import GameRecord, Match, seal, unseal, verify
from arena.rules import GAMES
from tests.match.playing import new_match, play_deal, play_out, take_turn, terms_of


def stored(steps):
    return msgspec.json.decode(msgspec.json.encode(steps), type=list[GameRecord])


def without_last_charges(record):
    """The time of a seat's last move before a resumption is not saved."""
    content = msgspec.to_builtins(record)
    for game in content["games"]:
        for deal in game["deals"]:
            for fault in deal.get("faults", ()):
                del fault["last_charged_ms"]
    return content


@pytest.mark.parametrize("game", GAMES)
def test_resuming_after_any_deal_gives_the_same_match(game):
    whole = new_match(terms_of(game, games=3, bank_ms=20_000))
    steps = play_out(whole, faulty=0.02)
    record = whole.end()
    assert sum(record.faults())
    assert verify(record)
    for saved in range(len(steps) + 1):
        match = Match(whole.terms, whole.dealing, stored(steps[:saved]))
        assert match.steps_kept == saved
        play_out(match, faulty=0.02)
        assert without_last_charges(match.end()) == without_last_charges(record)


def test_a_new_attempt_keeps_the_saved_deals_and_changes_all_later_cards():
    whole = new_match(terms_of())
    steps = play_out(whole)
    match = Match(whole.terms, whole.dealing, steps[:2])
    later = play_out(match, attempt=2)
    record = match.end()
    assert record.games[0].deals[:2] == whole.end().games[0].deals[:2]
    assert not {step.deals[0].pack for step in later} & {step.deals[0].pack for step in steps}
    assert [deal.attempt for deal in record.games[0].deals] == [1, 1, 2]
    assert verify(record)


@pytest.mark.parametrize("game", ["partnership", "three-handed"])
def test_a_mirrored_set_has_the_same_cards_and_starts_again_if_it_is_broken(game):
    sides = GAMES[game].sides
    whole = new_match(terms_of(game, games=2 * sides, mirrored=True, bank_ms=60_000))
    steps, a_set = play_out(whole), 3 * sides
    assert len(steps) == 2 * a_set
    for saved in range(len(steps)):
        match = Match(whole.terms, whole.dealing, steps[:saved])
        assert match.steps_kept == saved // a_set * a_set
        play_out(match, attempt=2)
        record = match.end()
        packs = [tuple(deal.pack for deal in each.deals) for each in record.games]
        assert packs == [packs[0]] * sides + [packs[-1]] * sides
        assert packs[0] != packs[-1]
        assert verify(record)


@pytest.mark.parametrize("game", GAMES)
def test_each_player_has_each_side_once_in_a_set_of_games(game):
    terms = terms_of(game)
    sides = terms.rules.sides
    for first in range(1, 13, sides):
        lineups = [terms.lineup(number) for number in range(first, first + sides)]
        assert all(sorted(seat) == list(range(sides)) for seat in zip(*lineups, strict=True))
        assert all(lineup == lineup[:sides] * (len(lineup) // sides) for lineup in lineups)


def test_three_players_sit_in_every_order_once_in_six_games():
    assert len(Counter(map(terms_of("three-handed").lineup, range(1, 7)))) == 6


def test_an_absent_player_loses_the_game_in_play_and_the_rest_but_not_those_finished():
    match = new_match(terms_of(games=3))
    while not match.present.game.over:
        first = play_deal(match)
    winner = first.places.index(1)
    timed = match.next_game()
    timed.deal()
    take_turn(timed)
    record = match.end([winner], "gone")
    assert [game.places[winner] for game in record.games] == [1, 2, 2]
    assert [(len(game.deals), game.forfeit) for game in record.games[1:]] == [
        (1, "gone"),
        (0, "gone"),
    ]
    assert verify(record)


@pytest.mark.parametrize("game", ["partnership", "three-handed"])
@pytest.mark.parametrize("deals", range(6))
@pytest.mark.parametrize("turns", [None, 0, 2])
@pytest.mark.parametrize("everybody", [False, True])
def test_absence_at_any_point_gives_a_record_that_replays(game, deals, turns, everybody):
    match = new_match(terms_of(game))
    for _ in range(deals):
        play_deal(match)
    if turns is not None:
        timed = match.next_game()
        timed.deal()
        for _ in range(turns):
            take_turn(timed)
    absent = range(match.terms.rules.sides) if everybody else [1]
    record = match.end(absent, "gone")
    verify(unseal(seal(record).data)[0])
    for each in record.games[deals // 3 :]:
        assert each.forfeit == "gone"
        assert all(each.places[player] == len(each.places) for player in absent)


def test_leaving_after_the_last_move_costs_nothing():
    match = new_match(terms_of())
    play_out(match)
    assert match.end([0], "gone") == match.end()


@pytest.mark.parametrize(
    ("changes", "why"),
    [({"games": 0}, "at least one game"), ({"games": 3, "mirrored": True}, "sets of 2")],
)
def test_terms_that_cannot_be_played_are_refused(changes, why):
    with pytest.raises(InvalidInput, match=why):
        terms_of(**changes)
