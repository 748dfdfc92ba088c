"""`arena verify`, `arena replay` and `arena export`."""

import json

import pytest

from arena.cli.records.stepping import Place, Stepper
from arena.local import play
from arena.match import Match, seal
from sample_bots import Greedy
from tests.local.bots import spec
from tests.local.commands import arena
from tests.match.playing import dealing_for, record_of, terms_of

RECORD = record_of("standard", 0.02)
DATA, DIGEST = seal(RECORD)
FAULTS = sum(RECORD.faults())
BROKEN = """\
from arena.sdk import Bot

class Broken(Bot):
    turns = 0

    def move(self, view):
        self.turns += 1
        print("thinking")
        return {}[self.turns]
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "match.json").write_bytes(DATA)
    return tmp_path / "match.json"


@pytest.fixture
def broken(tmp_path):
    (tmp_path / "broken.py").write_text(BROKEN, "utf-8")
    return tmp_path / "broken.py"


def printed(*words, **options):
    done = arena(*words, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_verify_reports_what_it_checked(offline, file):
    assert "It replays: 2 games, 6 deals" in offline.text("verify", file)
    report = offline.json("verify", file, "--digest", DIGEST.upper())
    assert (report["digest"], report["published"], report["faults"]) == (DIGEST, True, FAULTS)
    assert "not the published" in offline.refusal("verify", file, "--digest", "0" * 64)
    assert offline.run("verify", file, "--digest", "")[0] == 2


def test_verify_advises_a_published_digest_only_where_there_can_be_one(offline, file):
    assert "--digest" in offline.text("verify", file)
    file.write_bytes(seal(play(Greedy, Greedy, game="single-pack", games=1).record).data)
    report = offline.text("verify", file)
    assert "local play" in report
    assert "--digest" not in report


@pytest.mark.parametrize("command", ["verify", "replay", "export"])
def test_a_cut_record_is_refused_in_one_line(offline, file, command):
    file.write_bytes(DATA[:-50])
    assert "match.json': it is cut short" in offline.refusal(command, file)


def test_down_a_pipe_replay_tells_the_whole_story_with_all_hands_open(offline, file):
    story = offline.text("replay", file)
    moves = [move for game in RECORD.games for deal in game.deals for move in deal.each_move()]
    assert story.count("picked up") == 6 * 4
    assert story.count("] played ") == sum(move.startswith("play") for move in moves)
    assert f"Fault {FAULTS}, of" in story
    one = offline.text("replay", file, "--game", 2, "--deal", 3)
    assert (one.count("Deal "), one.count("Deal 3"), one.count("Game 1")) == (1, 1, 0)
    assert "game 2 has 3 deals" in offline.refusal("replay", file, "--game", 2, "--deal", 4)
    assert "the match has 2 games" in offline.refusal("replay", file, "--game", 3)


def test_suits_are_letters_where_the_output_has_no_symbols(file):
    story = printed("replay", file, "--deal", 1, PYTHONIOENCODING="cp1252")
    assert " played AS" in story
    assert "\\u" not in story


def test_replay_as_json_has_every_move(offline, file):
    [game] = offline.json("replay", file, "--game", 2)["games"]
    assert [[each["move"] for each in deal["moments"][1:]] for deal in game["deals"]] == [
        deal.each_move() for deal in RECORD.games[1].deals
    ]


def test_a_walkover_has_a_story_and_nothing_to_export(offline, file):
    terms = terms_of()
    file.write_bytes(seal(Match(terms, dealing_for(terms)).end([0], "ann stayed away")).data)
    assert "Game 2 was won by bob: ann stayed away" in offline.text("replay", file)
    assert offline.text("replay", file, "--faults") == "There were no faults.\n"
    assert offline.text("export", file) == ""


def test_keys_step_by_move_trick_deal_game_and_fault():
    stepper = Stepper(RECORD)

    def after(*keys):
        for key in keys:
            stepper.press(key)
        return stepper.place

    def screen():
        return "\n".join(line.plain for line in stepper.screen(24))

    assert after("p", "D", "G", "F", "?") == Place(1, 1, 0)
    assert after("n", "\x1b[C", "\xe0M", "\x00K") == Place(1, 1, 2)
    assert after("d", "d", "d") == Place(2, 1, 0)
    assert after("p") == Place(1, 3, len(RECORD.games[0].deals[2].each_move()))
    assert "Game 1 was" in screen()
    assert after("G", "g", "g") == Place(2, 1, 0)
    after("G", "f", "f")
    assert "Fault 2, of" in screen()
    assert after("f", "F") == after()
    assert "Fault 2, of" in screen()

    stepper.place, tricks = Place(1, 1, 0), 0
    while after() != after("t"):
        assert len(stepper.screen(24)) == 24
        tricks += "took the trick" in screen()
    plays = sum(deal.moves.count("play") for game in RECORD.games for deal in game.deals)
    assert (stepper.place[:2], tricks) == ((2, 3), plays / 4)


def test_faults_are_listed_by_number_and_each_has_a_report(offline, file):
    listed = offline.json("replay", file, "--faults")
    assert [row["fault"] for row in listed] == list(range(1, FAULTS + 1))
    assert listed[-1]["reason"] in offline.text("replay", file, "--faults", "--game", 2)
    report = offline.json("replay", file, "--fault", 2)
    assert report.items() >= listed[1].items()
    assert report["move"] == report["view"]["legal"][0]
    text = offline.text("replay", file, "--fault", 2)
    assert report["reason"] in text
    assert text.count("picked up") == 1
    assert f"has {FAULTS} faults" in offline.refusal("replay", file, "--fault", 999)


def test_a_local_bot_is_given_the_view_and_its_answer_or_traceback_is_shown(offline, file, broken):
    asking = ("replay", file, "--fault", 2, "--bot")
    assert "which is legal." in offline.text(*asking, "counter")
    assert "return {}[self.turns]" in offline.text(*asking, broken)
    retrial = offline.json(*asking, broken)["retrial"]
    assert retrial["error"].startswith("KeyError")
    assert not retrial["legal"]
    assert "no file" in offline.refusal(*asking, "missing.py")


def test_a_bot_that_writes_to_the_descriptor_does_not_spoil_the_json(file):
    done = arena("replay", file, "--fault", 1, "--bot", spec("Chatters"), "--json")
    assert json.loads(done.stdout)["retrial"]["legal"]
    assert "through the descriptor" in done.stderr


@pytest.mark.long
def test_debug_stops_at_the_start_of_that_move_and_again_where_it_raises(file, broken):
    asking = ("replay", file, "--fault", 4, "--bot", broken, "--debug")
    typed = "p f'before {self.turns}'\nc\np f'after {self.turns}'\nc\n"
    shown = printed(*asking, typed=typed, PYTHONBREAKPOINT="")
    earlier = shown.count("thinking") - 1
    assert earlier > 0
    assert shown.index("-> self.turns += 1") < shown.index(f"'before {earlier}'")
    assert shown.index("-> return {}[self.turns]") < shown.index(f"'after {earlier + 1}'")
    assert "bdb.py" not in shown
    assert "the debugger was quit" in printed(*asking, typed="q\n", PYTHONBREAKPOINT="")
    assert "(Pdb)" not in printed(*asking, PYTHONBREAKPOINT="0")


@pytest.mark.parametrize(
    "flags", [["--bot", "random"], ["--fault", 1, "--debug"], ["--fault", 1, "--faults"]]
)
def test_flags_that_do_not_go_together_are_wrong_usage(offline, file, flags):
    assert offline.run("replay", file, *flags)[0] == 2


def test_an_export_replaces_no_other_kind_of_file(offline, file, broken):
    assert "is not an export" in offline.refusal("export", file, "--output", broken)
    assert broken.read_text("utf-8") == BROKEN


def test_a_failed_export_loses_no_file(offline, file, tmp_path):
    output = tmp_path / "old.jsonl"
    offline.text("export", file, "--output", output)
    old = output.read_bytes()
    assert "no file" in offline.refusal("export", file, "missing.json", "--output", output)
    assert "one of the records" in offline.refusal("export", file, "--output", file)
    assert (output.read_bytes(), file.read_bytes()) == (old, DATA)
