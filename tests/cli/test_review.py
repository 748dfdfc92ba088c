"""`arena review`, and `arena replay` at any move."""

import shlex

import pytest

from arena.local import game_at
from arena.match import seal
from tests.cli.test_other_records import LAST, played
from tests.cli.test_records import BROKEN, printed
from tests.match.playing import record_of, short
from tests.waiting import eventually

RECORD = record_of("standard")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a match.json").write_bytes(seal(RECORD).data)
    return tmp_path / "a match.json"


def test_a_review_gives_losses_worst_first_and_commands_that_open_its_moves(offline, file):
    found = offline.json("review", file, "--bot", "ANN")
    points = [loss["points"] for loss in found["losses"]]
    assert points == sorted(points, reverse=True)
    assert {"bid", "trump", "give", "play"} <= {each["kind"] for each in found["losses"]}
    assert all(loss["error"] >= 0 for loss in found["losses"])

    worst = found["costliest"][0]
    there = offline.json(*shlex.split(worst["replay"])[1:], "--bot", "counter")
    assert (there["bot"], there["move"]) == ("ann", worst["played"])
    assert there["retrial"]["answer"] == worst["better"]

    text = offline.text("review", file, "--bot", "ann")
    assert worst["replay"] in text
    assert "counter does not look ahead" in text
    assert "Stuck with the bid" in text


def test_a_wrong_name_or_two_sources_are_refused(offline, file):
    assert "name 'ann' or 'bob'" in offline.refusal("review", file, "--bot", "cy")
    assert offline.run("review", file, "--bot", "ann", "--season", "cup")[0] == 2
    assert offline.run("review", "--bot", "ann", "--league", "")[0] == 2


def test_another_game_has_figures_and_any_position_but_no_judgement(offline, file, tmp_path):
    pytest.importorskip("pyspiel")
    record = played("openspiel:connect_four")
    file.write_bytes(seal(record).data)
    found = offline.json("review", file, "--bot", "bot0")
    assert (found["losses"], found["reference"]) == ([], "")
    assert found["figures"]["faults"] == {"own": 2, "opponents": 2}
    assert "Moves are judged only in Pinochle" in offline.text("review", file, "--bot", "bot0")

    (bot := tmp_path / "last.py").write_text(LAST, "utf-8")
    there = offline.json("replay", file, "--game", 2, "--move", 10, "--bot", bot)
    assert there["retrial"]["answer"] == there["move"]
    assert there["view"]["legal"] == list(game_at(record, 2, move=10).legal)
    assert game_at(record, 2, move=10).moves == 9


def test_debug_stops_at_a_move_that_was_no_fault(file, tmp_path):
    (bot := tmp_path / "broken.py").write_text(BROKEN, "utf-8")
    place = ("--game", 2, "--deal", 2, "--move", 3)
    typed = "p 'asked', view.deal_number, view.hand\nq\n"
    shown = printed(
        "replay", file, *place, "--bot", bot, "--debug", typed=typed, PYTHONBREAKPOINT=""
    )
    game = game_at(file, 2, 2, 3)
    assert repr(("asked", 2, game.hand(game.seat))) in shown
    assert "Move 3, of" in shown


def test_a_move_that_was_not_made_is_refused(offline, file):
    assert "no move 999: deal 1 of game 1 has" in offline.refusal("replay", file, "--move", 999)
    assert offline.run("replay", file, "--move", 1, "--fault", 1)[0] == 2
    assert offline.run("replay", file, "--web", "--json")[0] == 2


@pytest.mark.long
def test_in_an_arena_it_reviews_a_bot_s_latest_matches_or_a_season_s(terminal, service):
    client, names = service.client, ["ada", "rival"]
    client.update_league("main", matchmaking=False)
    service.start_bot("ada", "random")
    service.start_bot("rival", "counter")
    client.create_league("quick", short("partnership", 2), matchmaking=False)
    client.join_league("quick", names)
    for season in "first", "second":
        client.create_season(season, names, league="quick", games=2)
        service.finished(season)
    eventually(lambda: len(client.ended_matches("ada", league="quick")) == 2)

    latest = terminal.json("review", "--bot", "ada", "--league", "quick")
    assert (latest["games"], latest["deals"]) == (4, 8)
    first = terminal.json("review", "--bot", "ada", "--season", "first")
    [match] = client.matches("first")
    assert (first["games"], {move["match"] for move in first["costliest"]}) == (2, {match.id})
    assert {move["link"] for move in first["costliest"]} == {None}

    client.update_site(address="https://arena.example.org/")
    worst = terminal.json("review", match.id, "--bot", "ada")["costliest"][0]
    place = "game={game}&deal={deal}&move={move}".format(**worst)
    assert worst["link"] == f"https://arena.example.org/matches/{match.id}?{place}"
    assert worst["link"] in terminal.text("review", "--bot", "ada", "--season", "first")
    assert "no finished match with a record in league 'main'" in terminal.refusal(
        "review", "--bot", "ada"
    )
