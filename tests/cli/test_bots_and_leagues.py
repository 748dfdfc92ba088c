import os
import shlex
import subprocess

import pytest

from arena.rules import GAMES
from tests.end_to_end.running_arena import ARENA
from tests.waiting import eventually

SERVICE = {"workers": 0}


def test_the_command_that_registering_prints_brings_the_bot_online(terminal, service):
    line = terminal.text("bot", "register", "ada").splitlines()[-1]
    url, token, *words = shlex.split(line.replace("my_bot.py", "random"))
    service.start_part(*words, **dict(each.split("=", 1) for each in (url, token)))
    eventually(lambda: ["ada", "yes"] in [row[:2] for row in terminal.rows("bot", "list")])


def test_a_bot_can_enter_only_the_games_that_it_plays(terminal):
    terminal.text("bot", "register", "picky", "--games", "standard, two-handed")
    [bot] = [bot for bot in terminal.json("bot", "list") if bot["name"] == "picky"]
    assert (set(bot["games"]), bot["online"]) == ({"standard", "two-handed"}, False)
    terminal.text("league", "create", "trio", "--game", "three-handed")
    assert "does not play three-handed" in terminal.refusal("league", "join", "trio", "picky")


@pytest.mark.long
@pytest.mark.parametrize("name", ["[red]x[/]", ":smile:", "--x", "it's $HOME", "札" * 40])
def test_a_name_is_printed_as_it_is_and_its_suggested_commands_work(terminal, name):
    assert f"Registered {name}." in terminal.text("bot", "register", "--", name)
    assert name in terminal.text("bot", "list")
    advice = terminal.text("league", "create", "--", name).partition("Enter some: arena")[2]
    assert name in terminal.text("league", "list")
    added = terminal.text(*shlex.split(advice)[:-1], name).splitlines()
    assert (added[0], added[-1].split(maxsplit=1)) == (f"League {name}", ["Bots", name])
    advice = terminal.text("ladder", "--league", name).partition("Start a season: arena")[2]
    assert "at least 2 bots, not 1" in terminal.refusal(*shlex.split(advice))


@pytest.mark.parametrize("game", GAMES)
def test_a_league_can_be_made_of_any_game(terminal, game):
    terminal.text("league", "create", f"of {game}", "--game", game)
    assert terminal.json("league", "show", f"of {game}")["rules"]["name"] == game


def test_house_rules_are_copied_into_the_league(terminal, tmp_path):
    file = tmp_path / "friday.toml"
    file.write_text('base = "standard"\r\ntarget = 1000\r\n', encoding="utf-16")
    terminal.text("league", "create", "club", "--game", file)
    file.unlink()
    assert "friday (from standard), to 1000" in terminal.text("league", "show", "club")


def test_set_changes_only_the_settings_that_it_is_given(terminal):
    settings = "--move-time 250ms --bank 5 --fault-limit 2 --absence 1.5m --entry closed"
    terminal.text("league", "create", "blitz", *settings.split())
    league = terminal.json("league", "set", "BLITZ", "--bank", "0")
    assert league["conditions"] == {
        "move_ms": 250,
        "bank_ms": 0,
        "fault_limit": 2,
        "absence_ms": 90_000,
    }
    assert ["blitz", "partnership", "250ms", "0s", "closed", "any", "0"] in terminal.rows(
        "league", "list"
    )


def test_a_bot_joins_only_an_open_league_and_may_leave_any(terminal):
    token = terminal.json("bot", "register", "joiner")["token"]
    terminal.text("league", "create", "gated")
    assert terminal.json("league", "join", "gated", token=token)["entrants"] == ["joiner"]
    terminal.text("league", "set", "gated", "--entry", "closed")
    assert terminal.json("league", "leave", "gated", token=token)["entrants"] == []
    assert "closed" in terminal.refusal("league", "join", "gated", token=token)


def test_the_organiser_adds_and_removes_bots_all_or_none(terminal):
    for name in "abc":
        terminal.text("bot", "register", name)
    terminal.text("league", "create", "abc")
    assert "nobody" in terminal.refusal("league", "add", "abc", "a,nobody")
    assert terminal.json("league", "show", "abc")["entrants"] == []
    assert terminal.json("league", "add", "abc", "a,b", "c")["entrants"] == ["a", "b", "c"]
    assert terminal.json("league", "remove", "abc", "a", "c")["entrants"] == ["b"]


def test_joining_with_no_token_says_what_to_do_instead(terminal):
    line = terminal.refusal("league", "join", "main", token="")
    assert "ARENA_TOKEN" in line
    assert "arena league join main BOT" in line


def test_a_name_is_taken_whatever_its_case(terminal):
    terminal.text("bot", "register", "Twin")
    assert "already" in terminal.refusal("bot", "register", "twin", "--json")
    assert "already" in terminal.refusal("league", "create", "MAIN", "--json")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bot register a,b", "comma"),
        ("bot register caf\udce9", "UTF-8"),
        ("bot register new --games standrad", "did you mean 'standard'"),
        ("league create new --game standrad", "did you mean 'standard'"),
        ("league create new --move-time 0", "time for a move"),
        ("league set main --fault-limit -1", "negative"),
        ("league set main --bank 99999h", "too large"),
        ("league show nowhere", "nowhere"),
        ("ladder --league nowhere --rebuild", "nowhere"),
        ("season show never --wait", "never"),
        ("match list never", "never"),
        ("match show 9-9", "9-9"),
    ],
)
def test_a_refusal_is_one_line_that_names_its_cause(terminal, line, cause):
    assert cause in terminal.refusal(*line.split())


@pytest.mark.long
def test_the_organisers_commands_take_no_other_token(terminal):
    bots = terminal.json("bot", "register", "upstart")["token"]
    for token in ("", "wrong", bots):
        for line in (
            "bot register new",
            "league create new",
            "league set main --bank 1",
            "season create new",
            "ladder --rebuild",
            "status",
        ):
            assert "token" in terminal.refusal(*line.split(), token=token)


@pytest.mark.parametrize(
    "line",
    [
        "league set main",
        "league set '' --bank 1",
        "season create new --league ''",
        "league set main --bank soon",
        "league set main --entry ajar",
        "league join main ,",
        "season create new --bots ,",
        "status --fixtures 0",
    ],
)
def test_wrong_usage_exits_with_2(terminal, line):
    assert terminal.run(*shlex.split(line))[:2] == (2, "")


def test_an_arena_with_no_seasons_says_how_to_start_one(terminal):
    assert "arena season create" in terminal.text("season", "list")
    assert terminal.json("season", "list") == terminal.json("ladder") == []


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_closed_pipe_gives_no_traceback(service, flags):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as closed:
        done = subprocess.run(
            [*ARENA, "league", "list", *flags],
            env=os.environ | service.env(),
            stdout=closed,
            stderr=subprocess.PIPE,
        )
    assert (done.returncode, done.stderr) == (1, b"")


def test_the_organiser_sets_the_site_renames_a_bot_and_bans_its_owner(terminal):
    terminal.text("site", "set", "--title", "Spring", "--address", "https://arena.example.org")
    assert terminal.json("site", "set", "--contact", "a\tb")["title"] == "Spring"
    assert terminal.json("site", "set", "--title", "")["title"] == "Pinochle Arena"
    assert ["contact", "a", "b"] in map(str.split, terminal.text("site", "show").splitlines())
    assert "with no path" in terminal.refusal("site", "set", "--address", "arena.example.org")
    invitation = terminal.text("owner", "registration", "invitation")
    assert "https://arena.example.org/sign-up?code=" in invitation

    token = terminal.json("owner", "add", "Team Rude")["token"]
    terminal.text("bot", "register", "rude", token=token)
    assert terminal.json("bot", "rename", "rude", "polite") == {"name": "polite"}
    assert "with 1 bot" in terminal.text("owner", "ban", "team rude", "--yes")
    assert "has banned" in terminal.refusal("whoami", token=token)
    assert "banned" in terminal.text("owner", "list")
    terminal.text("owner", "unban", "Team Rude")
    assert terminal.json("whoami", token=token)["bots"] == ["polite"]
