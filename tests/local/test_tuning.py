from typing import ClassVar

import pytest

from arena.errors import InvalidInput, Refused
from arena.local import Checkpoint, tune
from arena.sdk import Bot

pytestmark = pytest.mark.usefixtures("installed_games")


class Planted(Bot):
    """Takes two, which scores more, the more often the nearer it is to aim=0.8 and depth=3."""

    games = ("flawed",)
    aim = 0.1
    depth = 3
    unused = 0.0
    seeds: ClassVar = []

    def start(self):
        self.seeds.append((self.aim, self.rng.random()))

    def move(self, view):
        miss = abs(self.aim - 0.8) + abs(self.depth - 3) / 10
        return view.legal[self.rng.random() > miss]


class Shallow(Planted):
    depth = 9


@pytest.fixture(autouse=True)
def no_games_yet():
    Planted.seeds.clear()


@pytest.mark.long
def test_it_finds_a_planted_optimum_and_reports_the_true_gain():
    vary = {"aim": (0, 1), "DEPTH": (1, 10)}
    tuning = tune(Shallow, Planted, vary, game="flawed", games=600, seed=1)
    assert tuning.best == {"aim": pytest.approx(0.8, abs=0.08), "DEPTH": 3}
    assert [type(value) for value in tuning.best.values()] == [float, int]
    # Untuned it never takes two, which is worth half a point in each of ten moves.
    (gain, error), true = tuning.gain, 5 * (1 - abs(tuning.best["aim"] - 0.8))
    assert abs(gain - true) < 2 * error + 0.02 < 0.3
    assert f"{tuning.best} gains +{gain:.3f} ± " in repr(tuning)


@pytest.mark.long
@pytest.mark.parametrize("games", [20, 45, 202])
def test_it_keeps_within_its_games_and_checks_on_fresh_chance(games):
    tuning = tune(Planted, Planted, {"aim": (0.5, 1)}, game="flawed", games=games, seed=1)
    assert len(Planted.seeds) / 2 == tuning.games == games // 2 * 2
    draws, checked = [draw for _, draw in Planted.seeds], 4 * tuning.check.pairs
    assert tuning.check.pairs >= games // 10
    assert set(draws[-checked:]).isdisjoint(draws[:-checked])
    assert {aim for aim, _ in Planted.seeds[-checked:]} == {0.1, tuning.best["aim"]}


@pytest.mark.parametrize("game", ["flawed", "flawed(seats=4)"])
def test_a_parameter_that_changes_nothing_gains_nothing(game):
    tuning = tune(Planted, Shallow, {"unused": (-1, 1)}, game=game, games=40, seed=1)
    assert tuning.gain == (0, 0)


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path):
    def run(**options):
        return tune(Planted, Shallow, {"aim": (0, 1)}, game="flawed", games=100, seed=1, **options)

    def stop(tuning):
        if tuning.games == 54:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(checkpoint=Checkpoint(tmp_path / "run"), progress=stop)
    resumed = run(checkpoint=Checkpoint(tmp_path / "run"))
    assert len(Planted.seeds) == 2 * 100
    assert resumed == run()


@pytest.mark.long
def test_a_file_that_is_edited_meanwhile_is_refused(tmp_path):
    file = tmp_path / "bot.py"
    source = "import sample_bots\nclass B(sample_bots.Greedy): x = 0.0\n"
    file.write_text(source)

    def edit(tuning):
        file.write_text(f"{source}y = 1")

    with pytest.raises(Refused, match="bot was changed during the run"):
        tune(
            str(file), "greedy", {"x": (0, 1)}, game="single-pack", games=20, jobs=1, progress=edit
        )


@pytest.mark.parametrize(
    ("bot", "vary", "cause"),
    [
        (Planted, {}, "at least one parameter"),
        (Planted, {"aim": (1, 1)}, "from a lower number to a higher"),
        (Planted, {"aim": (0, float("inf"))}, "within"),
        (Planted, {"aims": (0, 1)}, "did you mean 'aim'"),
        (Planted, {"depth": (1, 2.5)}, "must be a whole number"),
        ("exec:bot", {"aim": (0, 1)}, "takes no parameters"),
    ],
)
def test_what_cannot_be_tuned_is_refused_before_any_game(bot, vary, cause):
    with pytest.raises(InvalidInput, match=cause):
        tune(bot, Planted, vary, game="flawed")
    assert Planted.seeds == []
