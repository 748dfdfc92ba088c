from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.rules import GAMES, EventKind, Game, Move
from sample_bots import Counter, Greedy, RandomBot
from tests.rules.house import house_rules
from tests.rules.positions import happened, house
from tests.sample_bots.games import played, seated, turns

BOTS = [RandomBot, Greedy, Counter]


def check_game(rules, sides, seed):
    game = Game(rules)
    for _, view, move in turns(game, sides, seed):
        assert move in view.legal
        if Move.CLAIM in view.legal:
            claimed = game.copy()
            claimed.apply(Move.CLAIM)
            assert (move is Move.CLAIM) == (claimed.places[view.side] == 1)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("bot", BOTS)
def test_moves_are_legal_and_a_claim_is_made_exactly_when_it_wins(bot, name):
    check_game(GAMES[name], [bot] * 3, seed=1)


@pytest.mark.long
@settings(max_examples=60)
@given(house_rules(), st.permutations(BOTS), st.integers(0, 999))
def test_the_same_holds_under_house_rules(rules, sides, seed):
    check_game(rules, sides, seed)


@pytest.mark.long
@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize(("stronger", "weaker"), [(Counter, Greedy), (Greedy, RandomBot)])
def test_each_bot_outscores_the_one_before_with_the_same_cards(stronger, weaker, name):
    rules = house(name, max_deals=3)
    sides = range(rules.sides)
    leads = []
    for seed in range(12):
        lead = 0
        for side in sides:
            scores = played(rules, [stronger if s == side else weaker for s in sides], seed).scores
            lead += scores[side] - fmean(scores)
        leads.append(lead)
    assert sum(leads) > 0
    assert sum(lead > 0 for lead in leads) >= 8


@pytest.mark.parametrize("name", [name for name, rules in GAMES.items() if rules.has_auction])
def test_random_bots_play_most_deals_out_and_reach_the_target(name):
    games = [played(GAMES[name], [RandomBot] * 2, seed) for seed in range(5)]
    deals = sum(game.deals for game in games)
    assert sum(len(happened(game, EventKind.FORFEIT)) for game in games) < deals / 4
    assert not any(happened(game, EventKind.CONCEDE) for game in games)
    assert all(max(game.scores) >= game.target for game in games)


@pytest.mark.parametrize("name", GAMES)
def test_a_new_counter_makes_the_same_move_as_one_that_has_sat_through_the_game(name):
    for _, view, move in turns(Game(house(name, max_deals=2)), [Counter] * 3, seed=2):
        assert seated(Counter).move(view) == move
