import re
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from arena.dashboard import leagues, seasons
from arena.dashboard.filters import segment
from arena.league.formats import Divisions, Groups, Knockout, Swiss
from arena.service import bots
from arena.service.access import new_token
from arena.service.leagues import update
from arena.service.people import owners, roster
from arena.service.rating import ratings
from arena.service.season import rulings
from arena.service.season.history import read_for_report, read_history
from arena.service.tasks import Task
from arena.store import Presence
from arena.v1 import leagues_pb2, owners_pb2
from arena.v1.roster_pb2 import RosterRow
from arena.wire.plain import plain
from tests.dashboard.site import pages_of, text_of
from tests.service.ladder import Ladder

PRIVATE = leagues_pb2.LeagueSettings(private=True)


async def play(stage, names, **options):
    await stage.season(names, **options)
    await stage.connect(stage.ids, tables=10)
    await stage.finish_all()


async def test_a_ladder_is_paged_with_its_groups_apart(site, stage, monkeypatch):
    monkeypatch.setattr(leagues, "_RUNGS", 3)
    await play(stage, "abc")
    await play(stage, "de", name="apart")
    await stage.register("f")
    first, last = (site.json(f"/leagues/partnership?page={page}") for page in (1, 9))
    rungs = plain(await ratings.ladder(stage.store, "partnership"))["rungs"]
    assert first["ladder"] == [rung for rung in rungs if rung["group"] == 1]
    assert {rung["bot"] for rung in last["ladder"]} == {"d", "e"}
    assert (first["ladder_pages"]["next"], last["ladder_pages"]["next"]) == ("?page=2", "")
    assert {line["bot"] for line in first["history"]} == set("abc")
    assert [season["name"] for season in first["seasons"]] == ["apart", "spring"]
    assert "2 groups that have never met" in site.get("/leagues/partnership").text
    assert site.json("/leagues/main")["unrated"] == list("abcdef")
    for page in ("0", "-1", "x", "9" * 5000, "%D9%A3"):
        assert site.get(f"/leagues/partnership?page={page}").status == 404


@pytest.mark.long
@pytest.mark.parametrize(
    ("format", "words"),
    [
        (Swiss(), "Byes:"),
        (Knockout(), "Semi-finals"),
        (Groups(groups=2, advance=1), "qualifies"),
        (Divisions(), "relegated"),
    ],
)
async def test_a_season_is_shown_by_its_format(site, stage, monkeypatch, format, words):
    await play(stage, "abcde", format=format, games=1)
    shown, told = site.json("/seasons/spring"), await stage.show()
    assert shown["standings"] == told["standings"]
    for ours, theirs in zip(shown["stages"], told["stages"], strict=True):
        assert theirs.items() <= ours.items()
    assert words in site.get("/seasons/spring").text

    monkeypatch.setattr(seasons, "_LINES", 2)
    parts = [site.json(f"/seasons/spring?page={page}")["stages"][0] for page in (1, 2, 3)]
    lines = [line for part in parts for group in part["groups"] for line in group["lines"]]
    assert lines == [line for group in told["stages"][0]["groups"] for line in group["lines"]]


async def test_a_swiss_by_points_shows_its_tie_breaks_though_they_add_up_to_nothing(site, stage):
    by_points = leagues_pb2.LeagueSettings(rank_by=leagues_pb2.RANK_BY_POINTS)
    await play(stage, "abcd", format=Swiss(rounds=1), games=1, settings=by_points)
    [group] = site.json("/seasons/spring")["stages"][0]["groups"]
    assert sum(line["tie_break"] for line in group["lines"]) == 0
    assert "Opponents' points" in site.get("/seasons/spring").text


async def test_the_early_rounds_of_a_tall_bracket_are_a_paged_list(site, stage, monkeypatch):
    monkeypatch.setattr(seasons, "_TREE_ROUNDS", 1)
    monkeypatch.setattr(seasons, "_TIES", 1)
    await play(stage, "abcde", format=Knockout(), games=1)
    parts = [site.json(f"/seasons/spring?ties={page}")["stages"][0] for page in (1, 2, 3)]
    names = [round["name"] for part in parts for round in part["earlier"]]
    assert names == ["Semi-finals", "Semi-finals", "Quarter-finals"]
    assert "Ties 1–1 of 3" in site.get("/seasons/spring").text


async def test_a_void_is_shown_with_its_reason_and_counts_nowhere(site, stage):
    await play(stage, "abc")
    void, *kept = await stage.log()
    await rulings.void(stage.store, void.match, "the power failed")
    await stage.work(Task.RATE)
    assert re.search("Void</span> <bdi>the power failed", site.get("/seasons/spring").text)

    cross, names = site.json("/seasons/spring/cross-table"), {v: k for k, v in stage.ids.items()}
    points = [sum(score[0] for score in row if score) for row in cross["points"]]
    assert points == [line["points"] for line in (await stage.show())["standings"]]
    one, other = (cross["rows"].index(names[each.bot]) for each in void.entrants)
    assert cross["points"][one][other] is None

    id = void.entrants[0].bot
    [conduct] = [r.conduct[n] for r in kept for n, each in enumerate(r.entrants) if each.bot == id]
    bot = site.json(f"/bots/{names[id]}")
    assert (bot["league"], bot["leagues"]) == ("partnership", ["partnership", "main"])
    assert bot["conduct"] == {
        "hands": 4,
        "made": conduct.made,
        "set": conduct.set,
        "moves": conduct.moves,
        "spent_ms": 0,
        "bank_ms": 0,
        "faults": 0,
    }
    assert [match["state"] for match in bot["matches"]] == ["finished", "void"]
    assert [version["games"] for version in bot["versions"]] == [2]
    assert len(bot["opponents"]) == 1


async def test_a_ladder_match_is_shown_with_no_season(site, store, clock):
    ladder = Ladder(store, clock)
    await ladder.open("ab")
    await ladder.round()
    await ladder.connect("")
    await ladder.work()
    assert [(each["id"], each["season"]) for each in site.json("/bots/a")["matches"]] == [
        ("0-1", "")
    ]
    assert ">the ladder<" in site.get("/bots/a").text
    assert 'href="/matches/0-1"' in site.get("/").text


async def test_following_next_gives_each_fixture_once(site, stage, monkeypatch):
    def walk(link):
        while link:
            page = site.json(f"/seasons/spring/fixtures{link}")
            yield from (match["id"] for match in page["fixtures"])
            link = page["fixture_pages"]["next"]

    await stage.season("abcdef")
    whole = site.json("/seasons/spring/fixtures")["fixtures"]
    monkeypatch.setattr(seasons, "_FIXTURES", 2)
    monkeypatch.setattr(seasons.history, "_MOST_SEARCHED", 7)
    assert list(walk("?from=1")) == [f"1-{number}" for number in range(1, 16)]
    own = [match["id"] for match in whole if "c" in [each["bot"] for each in match["players"]]]
    assert (list(walk("?bot=C")), len(own)) == (own, 5)
    assert "Give its whole name" in site.get("/seasons/spring/fixtures?bot=nobody").text
    assert re.search(
        r"2 among fixtures 1–\d of 15", site.get("/seasons/spring/fixtures?bot=c").text
    )
    past_the_end = text_of(site.get("/seasons/spring/fixtures?from=999"))
    assert past_the_end.endswith("Go to the first. ← Previous The rules")
    assert site.json("/seasons/spring/fixtures?from=999")["fixture_pages"]["previous"] == "?from=14"


async def test_a_season_says_what_holds_it_up(site, stage, organiser):
    await stage.season("ab")
    await stage.connect("a")
    assert "Waiting for <bdi>b</bdi> to connect" in site.get("/seasons/spring").text
    assert "not connected: b" in site.get("/operator", organiser).text
    await rulings.pause(stage.store, "spring")
    assert "until the organiser resumes it" in site.get("/seasons/spring").text
    await rulings.cancel(stage.store, "spring")
    assert "has cancelled" in site.get("/seasons/spring/fixtures").text


async def test_the_operator_is_told_of_every_season_that_has_nothing_in_the_queue(
    site, stage, organiser
):
    soon = datetime.fromtimestamp(stage.clock() + 60, UTC)
    await stage.season("ab", name="halted", cycles=2)
    await rulings.pause(stage.store, "halted")
    await stage.season("cd", name="stuck", deadline=soon)
    await stage.season("ab", name="dropped")
    await rulings.cancel(stage.store, "dropped")
    assert "stuck it waits for its deadline" in text_of(site.get("/operator", organiser))
    await stage.store.uploads.retire(stage.ids["c"])
    stage.clock.seconds += 200
    await stage.work()
    text = text_of(site.get("/operator", organiser))
    assert "halted it is paused, with 2 of its fixtures to play stuck it cannot begin: " in text
    assert not re.search("No fixture is waiting|dropped", text)


async def test_a_season_invites_entries_only_while_they_count(site, stage):
    await stage.season("ab", name="named", start=datetime.fromtimestamp(stage.clock() + 999, UTC))
    assert "enter a bot" not in site.get("/seasons/named").text
    await stage.season([], deadline=datetime.fromtimestamp(stage.clock() + 60, UTC))
    pages = pages_of("partnership", "spring", "a")[2:-1]
    assert all("enter a bot" in site.get(path).text for path in pages)
    stage.clock.seconds += 200
    for text in (site.get(path).text for path in pages):
        assert ("enter a bot" in text, "The deadline has passed" in text) == (False, True)
    assert "(passed)" in site.get("/").text


async def test_the_front_page_shows_finished_seasons_after_the_open_ones(site, stage):
    await play(stage, "ab", name="over")
    await stage.work(Task.SCHEDULE)
    await stage.season("cd", name="open")
    shown = [(season["name"], season["state"]) for season in site.json("/")["seasons"]]
    assert shown == [("open", "playing"), ("over", "finished")]


async def test_the_operators_page_is_the_organisers_alone(site, store, organiser):
    bot = (await bots.register(store, "a")).token
    for way in ("", "/api", "/events"):
        assert [site.get(f"{way}/operator", token).status for token in ("", bot)] == [403, 403]
    assert "python -m workers" in site.get("/operator", organiser).text


async def test_a_private_league_shows_on_no_page_of_a_stranger(site, stage, organiser):
    await play(stage, "ab", name="hush", game="standard", settings=PRIVATE)
    for way in ("", "/api", "/events"):
        for path in pages_of("standard", "hush", "a")[1:]:
            assert site.get(way + path).status == 404
    for path in ("/", "/api/", "/bots/a", "/api/bots/a"):
        assert "standard" in site.get(path, organiser).text
        assert not re.search("standard|hush", site.get(path).text)
    assert "unrated" in site.get("/bots/a/badge.svg").text
    assert site.get("/bots/a/badge.svg?league=standard").status == 404

    await update(stage.store, "main", PRIVATE)
    hidden, missing = site.get("/api/bots/a"), site.get("/api/bots/z")
    assert (hidden.status, hidden.text) == (404, missing.text)
    assert site.get("/bots/a/badge.svg").status == 404


async def test_no_page_shows_a_person_or_a_secret(site, stage, organiser):
    row = RosterRow(place="row 2", token=new_token(), name="Ada Example", email="ada@example.org")
    await roster.import_all(stage.store, [row], "", "secret")
    code = await owners.set_registration(stage.store, owners_pb2.REGISTRATION_MODE_INVITATION, None)
    [(_, bot)] = await roster.students(stage.store)
    stage.ids[bot.name] = bot.id
    await play(stage, [bot.name, "b"])
    paths = [*pages_of("partnership", "spring", bot.name), "/operator"]
    text = "".join(site.get(way + path, organiser).text for way in ("", "/api") for path in paths)
    assert bot.name in text
    assert "--code CODE" in site.get("/").text
    assert not [each for each in (row.name, row.email, row.token, organiser, code) if each in text]


async def test_the_line_for_a_readme_leads_to_the_badge(site, stage):
    name = "](x) <a>/.."
    await play(stage, [name, "b"])
    page = site.get(f"/bots/{segment(name)}").text
    badge, link = re.search(r"\[!\[Pinochle rating\]\(([^()\s]+)\)\]\(([^()\s]+)\)<", page).groups()
    rating = site.json(link.removeprefix(site.url))["rating"]
    image = site.get(badge.removeprefix(site.url))
    assert image.headers.get_content_type() == "image/svg+xml"
    label = ElementTree.fromstring(image.text).get("aria-label")
    assert label == f"Pinochle Elo: {rating['elo']:.0f} · provisional"


@pytest.mark.parametrize(
    ("address", "tls", "url"),
    [
        ("arena.example.org:1", False, "arena.example.org:1"),
        ("localhost:1", True, "grpcs://localhost:1"),
    ],
)
async def test_the_login_line_has_tls_only_if_the_referee_does(site, store, address, tls, url):
    await store.referees.beat("r", address, Presence({}, tls=tls))
    assert f"arena login {url}<" in site.get("/").text


async def test_a_swiss_has_the_same_report_from_its_totals_as_from_its_results(stage):
    async def agree():
        await stage.work(Task.RATE)
        season = await stage.store.seasons.named("spring")
        quick, full = [await read(stage.store, season) for read in (read_for_report, read_history)]
        assert quick.meetings
        assert not any(meeting.result for meeting in quick.meetings)
        assert season.format.report(season.field, quick) == season.format.report(season.field, full)

    await stage.season("abcde", format=Swiss())
    await agree()
    await stage.connect(stage.ids, tables=10)
    await stage.finish_all()
    await agree()
    await rulings.void(stage.store, "1-1", "the power failed")
    await agree()


def test_the_protos_can_be_downloaded(site):
    root = Path(__file__).parents[2]
    with site.open("/protos.zip") as response, ZipFile(BytesIO(response.read())) as archive:
        assert b"service PlayService" in archive.read("proto/arena/v1/play.proto")
        assert len(archive.namelist()) == len(list(root.glob("proto/**/*.proto")))
