import json

from tests.local.bots import spec
from tests.local.commands import arena


def test_a_sound_bot_passes():
    done = arena("check", spec("Specialist"))
    assert (done.returncode, done.stderr) == (0, "")
    assert "Specialist made no fault" in done.stdout
    assert "slowest move" in done.stdout


def test_one_bug_is_shown_once_and_fails_the_check():
    done = arena("check", spec("Raises"), "--game", "standard")
    assert done.returncode == 1
    assert done.stdout.count("return 1 // 0") == 1


def test_illegal_moves_are_listed_by_decision():
    done = arena("check", spec("Cheats"), "--game", "partnership", "--json")
    report = json.loads(done.stdout)
    assert {problem["decision"] for problem in report["problems"]} == {"bid", "trump", "play"}
    assert report["faults"] == sum(problem["count"] for problem in report["problems"])


def test_a_bot_that_ends_its_process_fails_the_check():
    done = arena("check", spec("Exits"), "--json")
    assert done.returncode == 1
    assert "exit status 7" in json.loads(done.stdout)["stopped"]
