from itertools import islice
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from arena.local.learn import Encoding, env
from arena.rules import GAMES, Game
from tests.local.learn.plain_observer import PlainObserver
from tests.rules.house import house_rules
from tests.rules.positions import random_game


def differences(encoding, ours, plain):
    assert ours.dtype == plain.dtype
    return [
        name
        for name, place in encoding.segments.items()
        if ours[place].tobytes() != plain[place].tobytes()
    ]


def check_the_environment(rules, turns):
    """Seats are observed at random, so that each is now and then several moves behind."""
    table, rng = env(rules, compact=True), Random(1)
    plain = PlainObserver(table.encoding)
    table.reset(seed=1)
    for _ in table.agent_iter(turns):
        for agent in rng.sample(table.possible_agents, rng.randrange(3)):
            ours = table.observe(agent)["observation"]
            assert differences(table.encoding, ours, plain.observe(table.view(agent))) == []
        seen, _, terminated, _, _ = table.last(observe=rng.random() < 0.8)
        view = table.view(table.agent_selection)
        if seen:
            assert differences(table.encoding, seen["observation"], plain.observe(view)) == []
        table.step(None if terminated else rng.choice(np.flatnonzero(table.encoding.mask(view))))


@pytest.mark.long
@pytest.mark.parametrize("name", GAMES)
def test_the_environment_shows_to_the_bit_what_a_view_plainly_says(name):
    check_the_environment(GAMES[name], turns=300)


@pytest.mark.long
@settings(max_examples=25, deadline=None)
@given(house_rules())
def test_so_it_does_under_house_rules(rules):
    check_the_environment(rules, turns=70)


@pytest.mark.parametrize("name", GAMES)
def test_so_does_an_encoding_given_one_view_even_before_and_between_deals(name):
    rules, encoding = GAMES[name], Encoding(name)
    plain, rng = PlainObserver(encoding), Random(1)
    for games in ([Game(rules)], islice(random_game(rules, seed=5), 150)):
        for game in games:
            view = game.view(rng.randrange(rules.seats))
            assert differences(encoding, encoding.observe(view), plain.observe(view)) == []
