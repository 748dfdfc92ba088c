from pathlib import Path

import pytest

BOT = """
from sample_bots import Greedy

class Spoilt(Greedy):
    slips = 1.0

    def play(self, view):
        return view.playable[0] if self.rng.random() < self.slips else super().play(view)
"""


def test_a_file_is_tuned_and_named_with_its_best_values(offline):
    Path("bot.py").write_text(BOT)
    words = ("--vary", "slips=0:1", "--game", "single-pack", "--games", 20, "--jobs", 1)
    report = offline.json("tune", "bot.py", "greedy", *words, "--seed", 1)
    slips = report["best"]["slips"]
    assert 0 < slips < 1
    assert report["tuned"] == f"bot.py?slips={slips}"
    assert (report["games"], report["check_games"]) == (20, 4)
    assert report["gain_error"] > 0


@pytest.mark.long
def test_it_says_when_a_parameter_makes_no_difference(offline):
    # There is no bidding in this game.
    words = ("--vary", "CAUTION=0:0.5", "--game", "single-pack", "--games", 20, "--jobs", 1)
    assert "made no difference" in offline.run("tune", "counter", "greedy", *words)[1]
