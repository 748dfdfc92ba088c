import gc
import random
import re
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from arena.errors import ArenaError, Refused
from arena.local.learn import gym_env, vector_env
from arena.rules import GAMES, EventKind
from arena.sdk import Bot
from tests.rules.positions import house


class First(Bot):
    def move(self, view):
        return view.legal[0]


def play_episode(table, seed):
    """The learner's views, the last one too, and its rewards."""
    rng, views, rewards, over = random.Random(seed), [], [], False
    observation, info = table.reset(seed=seed)
    while True:
        views.append(view := table.view())
        assert (observation == table.encoding.observe(view)).all()
        assert (info["action_mask"] == table.action_masks()).all()
        assert (info["seat"], bool(view.legal)) == (view.seat, not over)
        if over:
            return views, rewards
        action = rng.choice(np.flatnonzero(table.action_masks()))
        observation, reward, over, _, info = table.step(action)
        rewards.append(reward)


@pytest.mark.filterwarnings("error::UserWarning", "error::DeprecationWarning")
@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("name", GAMES)
def test_gymnasiums_own_check_passes_without_a_warning(name, compact):
    with gym_env(name, compact=compact) as table:
        check_env(table)


@pytest.mark.parametrize("name", ["partnership", "single-pack", "three-handed"])
def test_the_rewards_add_up_to_the_learners_lead_or_to_its_place(name):
    rules = house(name, max_deals=2)
    with gym_env(rules, reward="points", compact=True) as table:
        views, points = play_episode(table, 1)
    with gym_env(rules, compact=True) as table:
        same_views, wins = play_episode(table, 1)
    assert views == same_views
    scores = list(views[-1].events[-1].scores)
    own = scores.pop(views[-1].side)
    assert views[-1].deal_number == 2
    assert sum(points) == pytest.approx((own - np.mean(scores)) / rules.target)
    assert wins == [0] * (len(wins) - 1) + [np.sign(own - np.array(scores)).mean()]


def test_each_bot_has_its_seats_and_is_told_of_the_end_even_of_an_abandoned_episode():
    finished = []

    class Opponent(First):
        def finish(self, outcome):
            finished.append((self.sitting.seat, type(self).__name__))

    class Partner(Opponent):
        pass

    with gym_env(opponent=Opponent, partner=Partner) as table:
        seats = [table.reset(seed=seed)[1]["seat"] for seed in range(12)]
    assert set(seats) == {0, 1, 2, 3}
    names = [None, "Opponent", "Partner", "Opponent"]
    assert finished == [
        (seat, names[seat - own]) for own in seats[:-1] for seat in range(4) if seat != own
    ]


def test_as_its_own_partner_the_learner_plays_both_seats_of_a_side():
    with gym_env("four-handed", partner="you", episode="deal") as table:
        views, _ = play_episode(table, 1)
        seen, *_ = np.split(table.state(), 4)
        assert table.state() in table.state_space
    assert {view.seat for view in views} in ({0, 2}, {1, 3})
    assert sum(view.phase == "play" for view in views) == 24
    assert (seen == table.encoding.observe(views[-1])).all()


def test_an_episode_in_which_the_learner_would_have_no_turn_is_skipped():
    class Rash(Bot):
        def move(self, view):
            return "claim"

    with gym_env("two-handed", opponent=Rash) as table:
        for seed in range(6):
            views, rewards = play_episode(table, seed)
            assert (views[0].seat, rewards) == (1, [1])
            assert views[-1].events[-2].kind is EventKind.CLAIM


def test_an_action_that_the_mask_forbids_ends_the_episode_at_a_cost():
    with gym_env("two-handed", compact=True) as table:
        with pytest.raises(ResetNeeded):
            table.step(0)
        table.reset(seed=1)
        assert table.step(table.encoding.action("claim"))[1:4] == (-1, True, False)
        with pytest.raises(ResetNeeded):
            table.step(0)


@pytest.mark.parametrize(
    ("move", "message"),
    [(lambda: 1 / 0, "Broken failed: ZeroDivisionError"), (lambda: "claim", "Broken failed: seat")],
)
def test_a_bots_fault_stops_the_training_and_is_named(move, message):
    class Broken(Bot):
        def move(self, view):
            return move()

    with gym_env(opponent=Broken, compact=True) as table, pytest.raises(Refused, match=message):
        play_episode(table, 1)


def test_a_program_can_be_the_opponent_and_is_stopped_at_the_close(tmp_path):
    (script := tmp_path / "first.py").write_text(
        "import sys\n"
        "for line in sys.stdin:\n"
        "    word, _, rest = line.strip().partition(' ')\n"
        "    if word == 'legal': first = rest.split(', ')[0]\n"
        "    if word in ('isready', 'go'): print('ready' if word != 'go' else first, flush=True)\n"
    )
    before, episodes = psutil.Process().children(), []
    for opponent in (f"pipe:{sys.executable} {script}", First):
        with gym_env("single-pack", opponent=opponent, episode="deal", compact=True) as table:
            episodes.append(play_episode(table, 1))
            table.reset()
            table.step(table.action_masks().argmax())
    assert episodes[0] == episodes[1]
    assert psutil.Process().children() == before


def test_the_trainers_own_seeds_are_left_alone():
    def draws(between):
        random.seed(5)
        np.random.seed(5)
        kept = between()
        first = random.random(), np.random.random()
        del kept
        gc.collect()
        return first, random.random()

    def unclosed():
        (table := gym_env()).reset()
        return table

    assert draws(unclosed) == draws(list)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("processes", [False, True])
def test_each_row_of_a_vector_plays_as_one_environment_would_and_always_has_a_move(processes):
    options = {"episode": "deal", "reward": "points", "compact": True}
    tables = vector_env("single-pack", num_envs=2, processes=processes, **options)
    with gym_env("single-pack", **options) as second:
        tables.reset(seed=7)
        second.reset(seed=8)
        ended = 0
        while ended < 2:
            actions = tables.action_masks().argmax(1)
            observations, rewards, over, _, infos = tables.step(actions)
            observation, reward, terminated, _, _ = second.step(actions[1])
            if terminated:
                observation, _ = second.reset()
                ended += 1
            assert (rewards[1], over[1]) == (reward, terminated)
            assert (observations[1] == observation).all()
            assert (tables.state()[1] == second.state()).all()
            assert (infos["action_mask"] == tables.action_masks()).all()
            assert infos["action_mask"].any(1).all()
    tables.close()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "gredy"}, "did you mean 'greedy'"),
        ({"opponent": "you"}, "the opponent must be a bot"),
        ({"game": "two-handed", "partner": "greedy"}, "two-handed has no partners"),
        (
            {"opponent": type("Only", (First,), {"games": ["standard"]})},
            "does not play partnership",
        ),
        ({"compact": "yes"}, "compact must be False or True"),
        ({"num_envs": 0}, "num_envs must be at least 1"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(ArenaError, match=message):
        vector_env(**{"num_envs": 1, **options})


def test_the_manuals_loop_plays_a_deal_to_its_end():
    manual = (Path(__file__).parents[3] / "docs" / "learning.md").read_text("utf-8")
    names = {}
    exec(re.search(r"```python\n([^`]*gym_env[^`]*)```", manual)[1], names)
    assert names["over"]
    assert names["reward"] != 0
