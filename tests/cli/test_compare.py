import os
import signal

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
