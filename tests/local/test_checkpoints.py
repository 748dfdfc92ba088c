import json

import pytest

from arena.errors import InvalidInput, Refused
from arena.league import PointsSprt
from arena.local import Checkpoint, compare, tournament
from arena.match import Conditions
from sample_bots import Greedy, RandomBot
from tests.local import bots
from tests.rules.positions import house

SHORT = house("single-pack", max_deals=1)


class Counted(RandomBot):
    seats = 0

    def start(self):
        Counted.seats += 1


@pytest.fixture
def path(tmp_path):
    compare(Counted, Greedy, game=SHORT, max_games=4, checkpoint=Checkpoint(tmp_path / "run"))
    Counted.seats = 0
    return tmp_path / "run"


def test_a_resumed_run_plays_only_what_is_missing_and_ends_as_an_unbroken_one(path):
    options = {"game": SHORT, "max_games": 10, "test": PointsSprt(0, 1)}
    resumed = compare(Counted, Greedy, checkpoint=Checkpoint(path), **options)
    assert Counted.seats == 6 * SHORT.seats // 2
    assert resumed.pairs == compare(Counted, Greedy, seed=resumed.seed, **options).pairs


def test_an_interruption_loses_no_game_or_fault_and_a_shorter_run_drops_none(tmp_path):
    def stop(comparison):
        if comparison.games == 4:
            raise KeyboardInterrupt

    def run(games, **options):
        options |= {"keep_record": True, "checkpoint": Checkpoint(tmp_path / "run")}
        return compare(Counted, bots.Raises, game=SHORT, max_games=games, **options)

    with pytest.raises(KeyboardInterrupt):
        run(100, progress=stop)
    Counted.seats = 0
    run(2)
    resumed = run(4)
    assert (Counted.seats, len(resumed.records[0].games), resumed.faults["Raises"]) == (0, 2, 12)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": -1}, "its seed was"),
        ({"new": type("Counted", (Counted,), {"version": "2"})}, r"now Counted \(version 2\)"),
        ({"game": house("single-pack", max_deals=2)}, "max_deals was 1, and is now 2"),
        ({"conditions": Conditions(move_ms=5)}, "move_ms was 1000"),
        ({"keep_record": True}, "record was not asked for"),
    ],
)
def test_another_run_is_refused_and_the_file_is_left_alone(path, change, cause):
    before, options = path.read_bytes(), {"new": Counted, "old": Greedy, "game": SHORT} | change
    with pytest.raises(Refused, match=cause):
        compare(**options, checkpoint=Checkpoint(path))
    assert path.read_bytes() == before


def test_another_commands_file_is_refused(path):
    with pytest.raises(Refused, match="its command was compare, and is now tournament"):
        tournament(Counted, Greedy, game=SHORT, checkpoint=Checkpoint(path))


def test_a_file_that_was_saved_again_in_an_editor_still_serves(path):
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), "utf-16", newline="\r\n")
    compare(Counted, Greedy, game=SHORT, max_games=4, checkpoint=Checkpoint(path))
    assert Counted.seats == 0


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-9], "not a whole checkpoint"),
        (lambda text: "import arena", "not a whole checkpoint"),
        (lambda text: text.replace("checkpoint", "match"), ": it is not a checkpoint"),
        (lambda text: text.replace('"results":[', '"results":[7,'), "is damaged"),
    ],
)
def test_a_file_that_is_no_checkpoint_is_refused(path, spoil, cause):
    path.write_text(spoil(path.read_text()))
    with pytest.raises(InvalidInput, match=cause):
        compare(Counted, Greedy, game=SHORT, checkpoint=Checkpoint(path))
