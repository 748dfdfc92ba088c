import io
import json
import os
import signal

import psutil
import pytest

from arena.cli.local.person import read_move
from arena.errors import InvalidInput
from arena.match import unseal, verify
from arena.rules import GAMES, Move, View, cards
from tests.local.bots import spec
from tests.local.commands import arena, start
from tests.waiting import eventually


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_seed_that_is_printed_gives_the_same_json_again(offline, tmp_path):
    words = ("play", "random", "random", "--game", "single-pack", "--games", 4, "--jobs", 1)
    report = offline.json(*words, "--record", "match.json")
    assert offline.json(*words, "--seed", report["seed"]) == report
    assert {line["bot"] for line in report["standings"]} == {"random", "random#2"}
    assert {"won", "drawn", "lost", "faults"} <= report["standings"][0].keys()
    assert verify(unseal((tmp_path / "match.json").read_bytes())[0])


@pytest.mark.long
def test_a_bot_that_prints_does_not_spoil_the_json():
    done = arena("play", spec("Chatters"), "greedy", "--games", 2, "--jobs", 1, "--json")
    assert json.loads(done.stdout)["games"] == 2
    assert done.stderr.count("prints to standard output") == 1
    assert "loading ♠" in done.stderr
    assert done.stderr.count("through the descriptor") == 4


def test_forfeits_are_told_with_the_way_to_their_faults(offline):
    _, out, err = offline.run("play", spec("Cheats"), "greedy", "--games", 2, "--record", "m.json")
    assert "2 games forfeited, for 3 faults" in out
    assert "arena replay --faults m.json" in err


def test_a_record_that_cannot_be_saved_is_refused_before_any_game(offline):
    refusal = offline.refusal("play", spec("Sleeps"), "greedy", "--record", "no/match.json")
    assert refusal.startswith("arena: cannot write")


def test_a_record_never_replaces_a_bots_source(offline, tmp_path):
    (tmp_path / "my_bot.py").write_text("my work")
    refusal = offline.refusal("play", "--record", "my_bot.py", "greedy", "random")
    assert "'my_bot.py' is already there, and is not a match's record" in refusal
    assert (tmp_path / "my_bot.py").read_text() == "my work"


@pytest.mark.long
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_command_and_finished_games_are_kept(number, tmp_path):
    words = ("--game", "single-pack", "--jobs", 1, "--bank", "1h", "--record", "match.json")
    with start("play", spec("HangsInGameThree"), "greedy", *words, cwd=tmp_path) as command:
        try:
            eventually((tmp_path / "pids").exists)
        finally:
            os.killpg(command.pid, number)
        out, err = command.communicate()
    eventually(lambda: all(gone(int(pid)) for pid in (tmp_path / "pids").read_text().split()))
    assert "Traceback" not in err
    if number != signal.SIGKILL:
        assert command.returncode == 130
        assert "of 100 games" in out
        assert verify(unseal((tmp_path / "match.json").read_bytes())[0])


def test_a_person_plays_a_whole_game_beside_a_partner(tmp_path):
    (tmp_path / "short.toml").write_text('base = "partnership"\nmax_deals = 2')
    words = ("--game", "short.toml", "--seed", 1, "--partner", "greedy", "--record", "match.json")
    typed = "nonsense\n" + "pass\n1\n" * 200
    done = arena("play", "you", "counter", *words, typed=typed, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    for shown in ("Hand", "Trump", "Trick", "partner played", "counter (left)", "'nonsense' is"):
        assert shown in done.stdout
    assert "You lost." in done.stdout or "You won." in done.stdout
    record, _ = unseal((tmp_path / "match.json").read_bytes())
    assert verify(record)
    assert record.faults() == (0, 0)


def test_a_person_can_leave(offline, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    status, out, err = offline.run("play", "counter", "you", "--game", "two-handed")
    assert (status, err) == (0, "")
    assert out.endswith("You left the table.\n")


def test_a_person_whose_input_ends_leaves_and_the_json_is_still_printed(offline, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("x\n"))
    status, out, err = offline.run("play", "you", "counter", "--json")
    report = json.loads(out)
    assert (status, report["games"], report["standings"]) == (0, 0, [])
    assert err.endswith("You left the table.\n")


def asked(legal):
    moves = tuple(map(Move, legal.split(", ")))
    return View(GAMES["two-handed"], 0, cards("AS TH 9C"), moves, ())


@pytest.mark.parametrize(
    ("legal", "typed", "move"),
    [
        ("play AS, play TH", "10h", "play TH"),
        ("play AS, play TH", "a♠", "play AS"),
        ("play AS, play TH", "2", "play TH"),
        ("play AS, claim", "Claim", "claim"),
        ("play AS", "", "play AS"),
        ("give AS, give TH", "as", "give AS"),
        ("pass, bid 250", "250", "bid 250"),
        ("pass, bid 250", "p", "pass"),
        ("trump S, trump H", "hearts", "trump H"),
        ("decline, meld royal-marriage", "royal marriage", "meld royal-marriage"),
    ],
)
def test_a_move_is_read_as_people_type_it(legal, typed, move):
    assert read_move(typed, asked(legal)) == move


@pytest.mark.parametrize(
    ("legal", "typed", "why"),
    [
        ("play AS, play TH", "KD", "do not hold KD"),
        ("play AS, play TH", "9c", "cannot play 9C now"),
        ("play AS, play TH", "0", "from 1 to 2"),
        ("play AS, play TH, claim", "3", "from 1 to 2"),
        ("play AS, play TH", "", "Type a number"),
        ("pass, bid 250", "255", "Your moves: pass, 250"),
        ("decline, exchange", "yes", "not one of the moves"),
    ],
)
def test_a_wrong_move_is_refused_with_the_reason(legal, typed, why):
    with pytest.raises(InvalidInput, match=why):
        read_move(typed, asked(legal))
