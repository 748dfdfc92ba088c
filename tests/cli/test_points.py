import pytest

from tests.harness import Service
from tests.referee.raw_bot import Club, RawBot, first_legal

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def service(tmp_path_factory, installed_games):
    with Service(tmp_path_factory.mktemp("service"), fits=False) as running:
        yield running


def season_of(terminal, club, league, game, names, *options):
    for name in names:
        token = club.client.register(name, games=["*"]).token
        bot = RawBot(name, token, club.referee.address, first_legal, games=["*"]).connect()
        club.callback(bot.stream.cut)
    terminal.text("league", "create", league, "--game", game, "--move-time", "60", *options)
    terminal.text("league", "add", league, *names)
    return terminal.text("season", "create", league, "--league", league, "--games", "1", "--wait")


def test_points_are_on_the_ladder_in_the_standings_and_in_the_export(terminal, service):
    with Club(service) as club:
        game = "liars-dice(seats=4,dice=1)"
        printed = season_of(terminal, club, "dice", game, "abcde", "--rank-by", "points")
    assert "Points are scores above the table's mean" in printed
    assert ["Ranked", "by", "points"] in terminal.rows("league", "show", "dice")
    assert "Points a game" in terminal.text("ladder", "--league", "dice")
    rungs = terminal.json("ladder", "--league", "dice")
    assert [rung["points"] for rung in rungs] == sorted((r["points"] for r in rungs), reverse=True)
    rows = terminal.json("season", "export", "dice")["standings"]
    assert {row["bot"]: row["rated_points"] for row in rows} == {
        r["bot"]: r["points"] for r in rungs
    }
    assert all(row["rated_points_low"] < row["rated_points"] for row in rows)
    assert sum(row["points"] for row in rows) == 0

    terminal.text("league", "set", "dice", "--rank-by", "elo")
    assert "points" not in terminal.json("ladder", "--league", "dice")[0]


def test_a_score_difference_that_is_not_whole_is_shown_as_it_is(terminal, service):
    with Club(service) as club:
        printed = season_of(terminal, club, "halves", "flawed(seats=6)", "uvwxyz")
    assert [line.split()[-1] for line in printed.splitlines()[-6:]] == ["+0"] * 2 + ["-0.5"] * 4
    rows = terminal.json("season", "export", "halves")["standings"]
    assert [(row["points"], row["score_difference"]) for row in rows[1:3]] == [
        (0.9, 0),
        (0.3, -0.5),
    ]
