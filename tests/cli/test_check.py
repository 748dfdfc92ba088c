import json

from tests.local.bots import spec


def test_a_sound_bot_passes(offline):
    status, out, err = offline.run("check", spec("Specialist"))
    assert (status, err) == (0, "")
    assert "Specialist made no fault" in out
    assert "slowest move" in out


def test_one_bug_is_shown_once_and_fails_the_check(offline):
    status, out, _ = offline.run("check", spec("Raises"), "--game", "standard")
    assert (status, out.count("return 1 // 0")) == (1, 1)


def test_illegal_moves_are_listed_by_decision(offline):
    report = json.loads(offline.run("check", spec("Cheats"), "--game", "partnership", "--json")[1])
    assert {problem["decision"] for problem in report["problems"]} == {"bid", "trump", "play"}
    assert report["faults"] == sum(problem["count"] for problem in report["problems"])


def test_a_bot_that_ends_its_process_fails_the_check(offline):
    status, out, _ = offline.run("check", spec("Exits"), "--json")
    assert status == 1
    assert "exited with status 7" in json.loads(out)["stopped"]
