import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest

from arena.local import play
from arena.local.learn import PolicyBot, env
from arena.rules import GAMES
from arena.sdk import Conditions, Failure, Seat, Sitting
from tests.local.learn.episodes import play_episode
from tests.rules.positions import house, position

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("name", GAMES)
def test_a_live_bot_is_given_just_what_the_environment_showed(name):
    rules = house(name, max_deals=2)
    table = env(rules)
    table.reset(seed=7)
    first, _ = play_episode(table, Random(1))
    table.reset()
    second, _ = play_episode(table, Random(2))
    given = []

    class Echo(PolicyBot):
        def start(self):
            self.agent = f"seat_{self.sitting.seat}"
            turns = (first, second)[self.sitting.game - 1]
            self.actions = (turn[-1] for turn in turns if turn[0] == self.agent)

        def policy(self, observation, mask):
            given.append((self.agent, observation.tobytes(), mask.tobytes()))
            return next(self.actions)

    play(*[Echo] * rules.sides, game=rules, games=2, seed=7)
    assert given == [(agent, seen, mask) for agent, seen, mask, _ in first + second]
    assert table.view("seat_0").deal_number == 2


@pytest.mark.parametrize(
    ("action", "cause"),
    [(None, "not an object of type NoneType"), (np.int64(999), "are 0 to 44, not 999")],
)
def test_a_policy_that_returns_no_action_is_told_why(action, cause):
    class Wrong(PolicyBot):
        def policy(self, observation, mask):
            return action

    view = position("two-handed").view(1)
    seat = Seat(Wrong, Sitting("m1", 1, 1, view.rules, Conditions(), ("ann", "bob"), 1))
    seat.follow(view.events)
    answer = seat.answer(view.hand, view.legal, 1.0, 0.0)
    assert isinstance(answer, Failure)
    assert cause in answer.error


def python(*arguments, folder):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.long
def test_the_example_trains_and_its_bot_enters_as_it_is(tmp_path):
    for file in ("train.py", "bot.py"):
        shutil.copy(ROOT / "examples" / "learning" / file, tmp_path)
    python("train.py", "--deals", "20", folder=tmp_path)
    weights = np.load(tmp_path / "weights.npy")
    assert np.isfinite(weights).all()
    assert weights.any()
    command = "-m arena play bot.py random --game single-pack --games 2 --jobs 1 --seed 1 --json"
    standings = json.loads(python(*command.split(), folder=tmp_path))["standings"]
    (ours,) = (row for row in standings if row["bot"] != "random")
    assert (ours["won"] + ours["drawn"] + ours["lost"], ours["faults"]) == (2, 0)


def test_the_manuals_loop_plays_a_game_to_its_end():
    manual = (ROOT / "docs" / "learning.md").read_text("utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert names["terminated"]
    assert names["table"].agents == []
