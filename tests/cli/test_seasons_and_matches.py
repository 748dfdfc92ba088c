import json
import os
import signal
import subprocess
import sys

import pytest

from arena.match import unseal
from tests.end_to_end.running_arena import ARENA
from tests.waiting import eventually

pytestmark = pytest.mark.long

SERVICE = {"fits": True}
RUDE = """
from arena.sdk import Bot

class Rude(Bot):
    def move(self, view):
        raise RuntimeError("\\x1b[2J[red]oops[/]")
"""


@pytest.fixture(scope="module", autouse=True)
def spring(service):
    """A finished season of three, in which `rude` forfeits every game. `away` never connects."""
    (service.folder / "rude.py").write_text(RUDE)
    service.start_bot("ada")
    service.start_bot("bob")
    service.start_bot("rude", service.folder / "rude.py")
    service.client.register("away")
    service.client.update_league("main", move_time=30)
    service.client.create_season("spring", ["ada", "bob", "rude"], games=2)
    service.finished("spring")


def match_of(terminal, *bots):
    return next(
        match["id"]
        for match in terminal.json("match", "list", "spring")
        if {player["bot"] for player in match["players"]} == set(bots)
    )


def test_a_season_is_shown_in_games_best_first(terminal):
    season = terminal.json("season", "show", "spring")
    assert (season["state"], season["fixtures"], season["played"]) == ("finished", 3, 3)
    last = [season["standings"][-1][key] for key in ("bot", "won", "drawn", "lost", "faults")]
    assert last == ["rude", 0, 0, 4, 12]
    table = terminal.rows("season", "show", "spring")
    assert table[-1][:7] == ["3", "rude", "0", "0", "0", "4", "12"]
    assert ["spring", "main", "finished", "3", "3"] in terminal.rows("season", "list")


def test_create_with_wait_prints_what_show_prints_at_the_end(terminal):
    line = "season create summer --bots ada,rude --games 3 --cycles 2 --allowance 2m --wait"
    season = terminal.json(*line.split())
    assert season == terminal.json("season", "show", "summer")
    assert (season["state"], season["played"], season["allowance_ms"]) == ("finished", 2, 120_000)
    assert season["standings"][0]["won"] == 6


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("new --bots ada", "at least 2"),
        ("new --bots ada,ADA", "more than once"),
        ("new --bots ada,nobody", "nobody"),
        ("new --league nowhere", "nowhere"),
        ("Spring", "already"),
    ],
)
def test_a_refused_season_leaves_nothing_behind(terminal, service, line, cause):
    before = [season.name for season in service.client.seasons()]
    assert cause in terminal.refusal("season", "create", *line.split(), "--json")
    assert [season.name for season in service.client.seasons()] == before


def test_matches_are_listed_over_all_pages(terminal, service):
    listed = terminal.json("match", "list", "spring")
    assert [match.id for match in service.client.matches("spring", page_size=1)] == [
        match["id"] for match in listed
    ]
    assert [row[-2] for row in terminal.rows("match", "list", "spring")[2:]] == ["finished"] * 3


def test_a_match_shows_its_games_and_saves_its_record(terminal, tmp_path):
    id, file = match_of(terminal, "ada", "bob"), tmp_path / "match.json"
    match = terminal.json("match", "show", id, "--record", file)
    assert unseal(file.read_bytes())[1] == match["digest"]
    rows = terminal.rows("match", "show", id)
    assert rows[-1] == ["Digest", match["digest"]]
    for number, game in enumerate(match["games"], 1):
        winner = match["players"][game["places"].index(1)]["bot"]
        assert [*map(str, (number, *game["scores"], game["deals"])), "won", "by", winner] in rows


def test_a_season_is_replayed_and_exported_by_id(terminal, tmp_path):
    ids, file = [each["id"] for each in terminal.json("match", "list", "spring")], tmp_path / "out"
    assert f"Match {ids[0]}, partnership" in terminal.text("replay", ids[0], "--deal", 1)
    terminal.text("export", "--season", "spring", "--output", file)
    text = file.read_text("utf-8")
    assert text == terminal.text("export", *ids)
    assert {json.loads(line)["match"] for line in text.splitlines()} == set(ids)
    assert "is not a match's record" in terminal.refusal("match", "show", ids[0], "--record", file)
    assert "99-1" in terminal.refusal("replay", "99-1")


def test_faults_are_shown_and_a_bot_cannot_drive_the_terminal_through_them(terminal):
    shown = terminal.text("match", "show", match_of(terminal, "ada", "rude"))
    faults = [line for line in shown.splitlines() if line.startswith("rude, game ")]
    assert len(faults) == 6
    assert all("[red]oops[/]" in line for line in faults)
    assert "\x1b" not in shown


def test_a_first_place_that_two_of_three_share_is_a_draw_as_in_the_standings(terminal):
    terminal.text("league", "create", "trio", "--game", "three-handed", "--move-time", "30")
    terminal.text("league", "join", "trio", "ada,bob,rude")
    season = terminal.json("season", "create", "of three", "--league", "trio", "--wait")
    assert [line["drawn"] for line in season["standings"]] == [9, 9, 0]
    first = terminal.json("match", "list", "of three")[0]
    assert terminal.text("match", "show", first["id"]).count("drawn by ada, bob;") == 3


def test_a_walkover_is_shown_as_not_rated(terminal):
    terminal.text("season", "create", "wet", "--bots", "ada,away", "--allowance", "1", "--wait")
    [match] = terminal.json("match", "list", "wet")
    assert terminal.rows("match", "list", "wet")[-1][-2:] == ["walkover", "2-0"]
    games = terminal.text("match", "show", match["id"]).splitlines()
    assert sum("won by ada" in line and "not rated" in line for line in games) == 2


def test_a_rebuilt_ladder_has_the_same_figures(terminal):
    ladder = terminal.json("ladder")
    assert [rung["elo"] for rung in ladder] == sorted((r["elo"] for r in ladder), reverse=True)
    last = ladder[-1]
    *_, row, note = terminal.rows("ladder")
    assert row[:5] == ["?", "rude", *(str(round(last[key])) for key in ("elo", "error", "games"))]
    assert "provisional:" in note
    assert terminal.json("ladder", "--rebuild") == ladder


def test_every_command_says_whom_a_stalled_season_waits_for(terminal, service, tmp_path):
    created = terminal.text("season", "create", "stalled", "--bots", "ada,away", "--cycles", "3")
    assert "Follow it: arena season show --wait stalled" in created
    eventually(lambda: "Waiting for away" in terminal.text("season", "show", "stalled"))
    eventually(lambda: service.client.status().fixtures_waiting == 3)

    status = terminal.json("status", "--fixtures", "2")
    assert [referee["address"] for referee in status["referees"]] == [service.referees[0].address]
    assert [each["season"] for each in status["waiting"]] == ["stalled"] * 2
    first = status["waiting"][0]
    assert "away" in first["reason"]
    shown = terminal.text("status", "--fixtures", "2")
    assert first["reason"] in shown
    assert "and 1 more" in shown

    assert "Waiting." in terminal.text("match", "show", first["match"])
    file = tmp_path / "early.json"
    assert "not ended" in terminal.refusal("match", "show", first["match"], "--record", file)
    assert not file.exists()


def test_a_wait_outlasts_the_referee_and_ends_quietly_at_ctrl_c(service):
    service.client.register("gone")
    service.client.create_season("long", ["bob", "gone"])
    # Not by `preexec_fn`, which would run gRPC's fork handlers, and they may write to stderr.
    interruptible = (
        "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); "
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    with subprocess.Popen(
        [sys.executable, "-c", interruptible, *ARENA, "season", "show", "long", "--wait"],
        env=os.environ | service.env(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as waiter:
        try:
            assert waiter.stderr.readline() == "Waiting for gone to connect.\n"
            service.referees[0].kill()
            assert "not answering" in waiter.stderr.readline()
            service.referees[0].start()
            assert "gone to connect" in waiter.stderr.readline()
            waiter.send_signal(signal.SIGINT)
            out, err = waiter.communicate()
        finally:
            waiter.kill()
    assert (waiter.returncode, out, "Traceback" in err) == (130, "", False)
