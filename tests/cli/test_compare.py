import json
import os
import shlex
import signal

import pytest

from arena.local.comparing import DEFAULT_TEST
from tests.local.bots import spec
from tests.local.commands import start
from tests.waiting import eventually


def test_a_clear_case_is_decided_by_the_librarys_own_test(offline):
    words = ("--game", "single-pack", "--seed", 1, "--jobs", 1)
    report = offline.json("compare", "counter", "random", *words)
    assert report["verdict"] == "better"
    assert report["elo"] > report["error"] > 0
    assert report["points_a_deal"] > report["points_a_deal_error"] > 0
    assert report["games"] == 2 * sum(report["pairs"])
    for name in ("elo0", "elo1", "alpha", "beta"):
        assert report[name] == getattr(DEFAULT_TEST, name)


def test_ctrl_c_prints_what_is_known(tmp_path):
    words = ("--game", "single-pack", "--jobs", 1, "--bank", "1h")
    with start("compare", spec("HangsInGameThree"), "greedy", *words, cwd=tmp_path) as command:
        try:
            eventually((tmp_path / "pids").exists)
        finally:
            os.killpg(command.pid, signal.SIGINT)
        out, _ = command.communicate()
    assert command.returncode == 130
    assert "undecided" in out
    assert "Points a deal" in out


def test_a_test_that_makes_no_sense_is_refused(offline):
    status, out, err = offline.run("compare", "counter", "greedy", "--elo0", 30)
    assert (status, out) == (2, "")
    assert "elo0 must be below elo1" in err


@pytest.mark.long
def test_an_undecided_run_says_who_is_behind_and_how_to_go_on(offline):
    words = ("compare", "random", "counter", "--game", "single-pack", "--record", "games.json")
    status, out, err = offline.run(*words, "--by", "points", "--max-games", 8, "--seed", 1)
    assert status == 0
    assert out.startswith("random is behind counter so far, though the test is still undecided.")
    assert "The pairs that swung most" in out
    *_progress, hint, replay, swapped = err.splitlines()
    assert swapped == replay.replace("games.json", "games-swapped.json")
    assert "deal" in offline.text(*shlex.split(replay.partition("arena ")[2])).lower()

    resume = shlex.split(hint.removeprefix("To go on, add "))[:2]
    report = offline.json(*words, *resume, "--by", "points")
    assert (report["verdict"], report["by"], report["seed"]) == ("not better", "points", 1)
    assert (report["points1"], report["more_games"], len(report["swings"])) == (2.6, 0, 5)
    for file in "games.json", "games-swapped.json":
        assert f"{report['games'] // 2} games" in offline.text("verify", file)


def test_a_report_by_points_warns_of_faults(offline):
    words = ("compare", spec("Raises"), "greedy", "--by", "points", "--max-games", 2, "--jobs", 1)
    assert "Do not rely on this" in offline.run(*words)[1]
    assert "rare forfeit" in json.loads(offline.run(*words, "--json")[1])["caveat"]


@pytest.mark.long
def test_it_says_when_the_two_bots_made_the_same_moves(offline):
    # Nothing is passed between partners in this game.
    words = ("compare", "counter?PASSED_CARD=1", "counter", "--max-games", "2", "--jobs", "1")
    assert "made the same moves throughout" in offline.text(*words)
    assert offline.json(*words, "--game", "standard", "--seed", "1")["same_moves"] is False
