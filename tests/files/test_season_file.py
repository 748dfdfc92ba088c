from datetime import UTC, datetime

import pytest

from arena.errors import InvalidInput
from arena.files.season_file import read_season_file, season_arguments
from arena.files.times import read_moment, read_zone
from arena.league.formats import Divisions, Gauntlet, Groups, RoundRobin, Swiss
from arena.wire.times import closing_time

CLEAN = """name = "Café cup"
bots = ["ada", "bob"]
format = "swiss"
rounds = 5
allowance = "5m"
timezone = "America/New_York"
deadline = "2030-03-14 23:59"
"""
DEADLINE = datetime(2030, 3, 15, 3, 59, tzinfo=UTC)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "cup.toml").write_bytes(text.encode(encoding))
        return season_arguments(read_season_file(tmp_path / "cup.toml"))

    return read


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("", "", "utf-8"),
        ("\n", "\r\n", "utf-8-sig"),
        ("\n", "\r\n", "utf-16"),
        (" = ", "\xa0=\xa0", "cp1252"),
        ('"Café cup"', "“Café cup”", "cp1252"),
        ('["ada", "bob"]', "[‘ada’, ‘bob’]", "utf-8"),
        ('["ada", "bob"]', '"ada, bob,"', "utf-8"),
        ("name", "[season]\nName", "utf-8"),
        ("name", "```toml\nname", "utf-8"),
        ("swiss", "Swiss", "utf-8"),
        ("= 5", '= "5"', "utf-8"),
        ('"5m"', "300", "utf-8"),
        ('"5m"', "5 minutes # or so", "utf-8"),
        ('timezone = "America/New_York"', "time-zone = america/new york", "utf-8"),
        ('"2030-03-14 23:59"', "2030-03-14 23:59", "utf-8"),
        ('"2030-03-14 23:59"', "2030-03-15T03:59Z", "utf-8"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_season(read, old, new, encoding):
    assert read(CLEAN.replace(old, new), encoding) == {
        "name": "Café cup",
        "bots": ["ada", "bob"],
        "format": Swiss(5),
        "allowance": 300,
        "deadline": DEADLINE,
    }


@pytest.mark.parametrize(
    ("typed", "covered"),
    [("23:59", 60), ("11:59 pm", 60), ("23:59:00", 1), ("23:59:30", 31), ("23:59:59", 60)],
)
def test_a_deadline_covers_its_minute_or_second_and_a_start_is_as_typed(read, typed, covered):
    times = f"2030-03-14T{typed}\nstart = 2030-03-14 {typed}"
    season = read(CLEAN.replace('"2030-03-14 23:59"', times))
    closes = closing_time(season["deadline"].timestamp()) - DEADLINE.timestamp()
    assert covered - 0.001 < closes < covered
    assert season["start"] == season["deadline"].replace(microsecond=0)


@pytest.mark.parametrize(
    ("lines", "format"),
    [
        ('format = "Round-Robin"\ncycles = 2', RoundRobin(2)),
        ('challengers = "ada"\ncycles = 3', Gauntlet(cycles=3)),
        ('format = "groups"\ngroups = 4\nextra-matches = 0', Groups(4, extra_matches=0)),
        ('format = "divisions"\nsizes = [4, 6]', Divisions(sizes=(4, 6))),
        ('follows = "spring"', None),
        ('follows = "spring"\npromote = 2', Divisions(promote=2)),
    ],
)
def test_the_options_make_the_format(read, lines, format):
    assert read(f'name = "cup"\n{lines}')["format"] == format


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing", "no settings"),
        ("games = 2", "has no name"),
        (CLEAN + "gmaes = 2", "in '.*cup.toml': .* did you mean 'games'"),
        (CLEAN + "Rounds = 2", "rounds is set twice"),
        (CLEAN + "games = 1.5", "games: '1.5' should be a whole number"),
        (CLEAN + "games = true", "games: 'true' should be a whole number"),
        (CLEAN + "league = main", "line 8, 'league = main', is not TOML"),
        (CLEAN + "cycles = 2", "cycles is for the format round_robin, .* and this is swiss"),
        (CLEAN + "[options]\ngames = 2", "remove the heading 'options'"),
        (CLEAN.replace("swiss", "swis"), "did you mean 'swiss'"),
        (CLEAN.replace('"ada", "bob"', ""), "bots: it is empty"),
        (CLEAN.replace("timezone", "#"), "deadline: .* has no time zone"),
        ('name = "cup"\nfollows = "a"\ndivisions = 3', "both lay out the divisions"),
    ],
)
def test_a_mistake_is_named(read, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "2030/3/14 23:59",
        "2030–03–14  23.59",
        "14.03.2030 23:59",
        "14/03/2030 23:59",
        "3/14/2030 11:59\u202fPM",
        "14-Mar-2030 11:59pm",
        "Thursday, March 14th, 2030 at 11:59 p.m.",
        "15 March 2030, 4:59 Europe/Paris",
        "2030-03-15 03:59:00.000 (UTC)",
        "2030-03-15 09:29 UTC+5:30",
        "2030-03-14T19:59−0800",
        "2030-03-14 15:59 AoE",
        "2030-03-14 24:00 -03:59",
        "2030-03-15 12am -03:59",
        "2030-03-15 noon +08:01",
    ],
)
def test_a_moment_is_read_as_people_type_it(text):
    assert read_moment(text, read_zone("America/New_York")) == DEADLINE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2030-03-14", "not a date with a time of day"),
        ("2030-03-14 midnight", "not a date with a time of day"),
        ("03/04/2030 12:00", "write 2030-04-03 or 2030-03-04"),
        ("14/03/30 12:00", "four digits"),
        ("2030-02-30 12:00", "day is out of range"),
        ("2030-03-14 24:01", "no such time"),
        ("2030-03-14 13:00 pm", "from 1 to 12"),
        ("Friday 14 March 2030 12:00", "is a Thursday"),
        ("2030-03-10 02:30", "does not exist in America/New_York"),
        ("2030-11-03 01:30", "comes twice .* 01:30 -0400 or 2030-11-03 01:30 -0500"),
        ("2030-03-14 12:00 EST", "'EST' is not a time zone"),
        ("2030-03-14 12:00 Paris", "did you mean 'Europe/Paris'"),
    ],
)
def test_a_moment_that_is_not_just_one_is_refused(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_moment(text, read_zone("America/New_York"))
