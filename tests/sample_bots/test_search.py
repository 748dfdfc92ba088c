import re
from dataclasses import replace
from itertools import count, islice, repeat
from pathlib import Path
from random import Random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.rules import GAMES, Game, Move, imagine_many
from arena.sdk import Conditions
from sample_bots import Counter, RandomBot, Search, bidding, rollout
from sample_bots.race import race
from sample_bots.rollout import Effort
from sample_bots.search import different_plays, plausible
from tests.rules.house import house_rules
from tests.rules.positions import FLAT, contract, house, position, random_game
from tests.sample_bots.games import choice, played, seated, turns
from tests.sample_bots.test_whole_games import check_game


class Hasty(Search):
    rollouts = 24


@pytest.fixture
def rollouts(monkeypatch):
    """Every game that is rolled out. On the bot's clock each takes a millisecond."""
    games, play_out = [], rollout.play_out
    monkeypatch.setattr(rollout, "play_out", lambda game: games.append(game) or play_out(game))
    monkeypatch.setattr(rollout, "perf_counter", lambda: len(games) / 1000)
    return games


def opening_lead(**clock):
    game = next(game for game in random_game(GAMES["partnership"], 1) if game.legal[0].card)
    return replace(game.view(game.seat), **clock)


@pytest.mark.long
@pytest.mark.parametrize("name", GAMES)
def test_its_moves_are_legal_and_it_claims_exactly_when_that_wins(name):
    check_game(house(name, max_deals=2, target=300), [Hasty, Counter, Counter], seed=1)


@pytest.mark.long
@settings(max_examples=15, deadline=None)
@given(house_rules(), st.integers(0, 999))
def test_the_same_holds_under_house_rules(rules, seed):
    check_game(replace(rules, max_deals=1), [Hasty, RandomBot, RandomBot], seed)


def test_on_an_ample_clock_a_seed_repeats_its_game():
    rules = house("partnership", max_deals=1)
    first, second, counters = (played(rules, [b, b], 3).events for b in (Hasty, Hasty, Counter))
    assert first == second != counters


def test_a_decision_stops_at_its_count_of_rollouts(rollouts):
    seated(Hasty).move(opening_lead())
    assert len(rollouts) == Hasty.rollouts


def test_a_decision_stops_at_a_third_of_the_time_for_a_move_whatever_the_bank(rollouts):
    seated(Search, conditions=Conditions(move_ms=90)).move(opening_lead(time_left=10))
    assert 29 <= len(rollouts) <= 31


@pytest.mark.parametrize(
    ("move_ms", "clock"),
    [(50, {"time_left": 10}), (1000, {"time_left": 0.1}), (1000, {"time_charged": 0.6})],
)
def test_short_of_time_it_makes_counters_move_without_searching(rollouts, move_ms, clock):
    view = opening_lead(**clock)
    bot = seated(Search, conditions=Conditions(move_ms=move_ms))
    assert bot.move(view) == seated(Counter).move(view)
    assert not rollouts


def test_of_cards_that_count_the_same_with_none_out_between_them_one_is_tried():
    game = position("partnership", FLAT | {1: FLAT[0], 0: FLAT[1]}, contract(250, "H"))
    assert len(different_plays(game.view(1), Move("play AS"))) == 6
    hands = {1: "AS AS TS TS KS QS QS JS JS 9S 9S AH"}
    view = position("partnership", hands, contract(250, "S")).view(1)
    assert different_plays(view, Move("play AS")) == ("play AS", "play KS", "play 9S", "play AH")


def test_a_race_keeps_its_favourite_unless_another_move_is_clearly_better():
    game = position("partnership", FLAT, contract(250, "H"))
    favourite, other = game.legal[:2]

    def winner(bonus):
        noise = (100 * (-1) ** (turn // 2) for turn in count())

        def worth(finished):
            luck = next(noise)
            return luck + bonus if finished.events[len(game.events)].cards[0] is other.card else 0

        return race([favourite, other], repeat(game), worth, Effort(40, 3600))

    assert (winner(1), winner(50)) == (favourite, other)


def test_it_imagines_a_stronger_hand_for_a_player_who_has_bid():
    view = position("partnership", {2: FLAT[2]}, "bid 300").view(2)

    def usual_strength(games):
        hands = (game.hand(1) for game in islice(games, 60))
        return fmean(max(s.points for s in bidding.appraise(view.rules, hand)) for hand in hands)

    any_games = usual_strength(imagine_many(view, Random(0)))
    assert usual_strength(plausible(view, imagine_many(view, Random(0)))) > any_games + 30


def test_it_outbids_opponents_who_would_go_out_though_counter_would_not():
    hands = {2: "AS AS TS KS QS 9S AH AD JC JH 9H 9D"}
    game = position("partnership", hands, "bid 250", scores=(1400, 1490))
    assert choice(Counter, game) is Move.PASS
    assert choice(Search, game) is game.legal[1]


@pytest.mark.long
def test_the_manuals_small_search_bot_takes_more_tricks_than_a_random_one():
    page = (Path(__file__).parents[2] / "docs" / "sample-bots.md").read_text("utf-8")
    example = {}
    exec(re.search(r"(?s)# A small search bot.*?```python\n(.*?)```", page)[1], example)
    lead = 0
    for seed, side in [(seed, side) for seed in range(3) for side in (0, 1)]:
        game = Game(house("four-handed", max_deals=1))
        sides = [example["Dreamer"], RandomBot][:: -1 if side else 1]
        assert all(move in view.legal for _, view, move in turns(game, sides, seed))
        points = game.view(0).points_taken
        lead += points[side] - points[1 - side]
    assert lead > 0
