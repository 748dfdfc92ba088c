import gzip
import json
import re
import zipfile
from datetime import UTC, datetime
from io import BytesIO

import pytest

from arena.dashboard.manage.staff import on_a_page
from arena.league_settings import SETTINGS
from arena.service import leagues
from arena.service.people import courses
from arena.service.tasks import Task
from arena.wire.plain import plain
from tests.dashboard.manage.reading import alert, rows, words
from tests.service.stage import create_season

NEW_SEASON = "/manage/leagues/main/new-season"


def as_shown(html):
    """The settings that a browser would send back untouched."""
    inputs = re.findall(r'<input name="(\w+)" value="(.*?)"', html)
    selects = re.findall(r'(?s)<select name="(\w+)">.*?value="(\w*)" selected', html)
    return {name: value for name, value in inputs + selects if name in SETTINGS}


async def test_a_league_is_made_with_house_rules_and_any_settings(staff, store):
    rules = "quick.toml", 'base = "standard"\r\ntarget = 300\r\n'.encode("utf-16")
    untouched = as_shown(staff.get("/manage/new-league").text)
    assert untouched.keys() == SETTINGS.keys()
    typed = untouched | {"move_time": "250 ms", "entry": "closed", "luck": "true"}
    refused = staff.post("/manage/new-league/create", name="main", house_rules=rules)
    assert alert(refused.text).endswith("Choose 'quick.toml' again, since no file is kept.")
    page = staff.do("/manage/new-league/create", name="a/b", house_rules=rules, **typed)
    league = plain(await leagues.show(store, "a/b"))
    assert (league["rules"]["target"], league["conditions"]["move_ms"]) == (300, 250)
    assert (league["entry"], league["luck"], as_shown(page)) == ("closed", True, typed)


async def test_only_the_settings_that_were_changed_are_sent(staff, stage, store):
    await stage.register(["counter"])
    staff.do("/manage/leagues/main/settings", seating="house", anchor="counter", bank="1234ms")
    shown = as_shown(staff.get("/manage/leagues/main").text)
    assert (shown["house"], shown["anchor"]) == ("counter", "counter")
    staff.do("/manage/leagues/main/settings", **shown | {"seating": "team", "anchor": ""})
    league = await leagues.show(store, "main")
    assert (league.house, league.anchor, league.conditions.bank_ms) == ("", "", 1234)


def test_a_refused_form_is_open_again_as_it_was_typed(staff):
    typed = {"key": "Settings", "mirrored": "true", "bank": "7s"}
    page = staff.post("/manage/leagues/main/settings", **typed).text
    assert alert(page).endswith("set Admit to uploads, or Mirrored to no.")
    assert ("<details open>" in page, as_shown(page)["bank"]) == (True, "7s")
    assert "<details open>" not in staff.get("/manage/leagues/main").text


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("late_days: 'x' should be a number", "Late days: 'x' should be a number"),
        ("a penalty needs days: give --late-days", "a penalty needs days: give Late days"),
        ("the bot's name '--luck' is taken", "the bot's name '--luck' is taken"),
        ("use `arena token rotate --person`", "use `arena token rotate --person`"),
    ],
)
def test_advice_names_fields_and_leaves_quotations_alone(message, reworded):
    assert on_a_page(message) == reworded


async def test_entrants_are_entered_and_taken_out(staff, stage, store):
    await stage.register("abc")
    staff.do("/manage/leagues/main/remove", bots="a, b")
    staff.do("/manage/leagues/main/add", bots="B")
    assert sorted((await leagues.show(store, "main")).entrants) == ["b", "c"]
    assert alert(staff.post("/manage/leagues/main/add", bots=" , ").text) == "Name a bot."


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "fixtures"),
    {
        "round_robin": 56,
        "gauntlet": 24,
        "swiss": 8,
        "knockout": 7,
        "groups": 27,
        "divisions": 26,
    }.items(),
)
async def test_a_preview_stores_nothing_and_each_format_takes_only_its_own_fields(
    staff, stage, store, kind, fixtures
):
    await stage.register("abcdefgh")
    every = {"cycles": 2, "rounds": 2, "challengers": "a,b", "groups": 2, "sizes": "3, 5"}
    typed = {"name": "cup", "format": kind, "bots": "a\r\nb, c,d,e,f,g,h", **every}
    page = staff.do(f"{NEW_SEASON}/preview", **typed)
    assert f"<dt>Fixtures</dt><dd>{fixtures}<" in page
    assert f'value="{kind}" checked' in page
    assert not await store.seasons.all()
    staff.do(f"{NEW_SEASON}/create", **typed)
    assert (await stage.show("cup"))["fixtures"] == fixtures


async def test_a_time_is_read_in_the_zone_beside_it_and_told_back_in_full(staff, stage):
    await stage.upload("ab")
    paris = {"timezone": "Europe/Paris"}
    staff.do(f"{NEW_SEASON}/create", name="cup", deadline="2099-01-14T23:59", **paris)
    closes = datetime.fromtimestamp((await stage.show("cup"))["deadline"], UTC)
    assert f"{closes:%d %H:%M:%S}" == "14 22:59:59"

    extend = "/manage/seasons/cup/extend"
    page = staff.do(extend, bot="a", deadline="2099-07-14T12:00", **paris)
    assert "a has until Tuesday 14 July 2099, 12:00 (Europe/Paris, +0200)" in page
    assert "Extended to 14 Jul 2099, 10:00 UTC" in words(page)
    assert "no time zone: give one" in alert(staff.post(extend, deadline="2099-07-14T12:00").text)
    assert "comes twice" in alert(staff.post(extend, deadline="2099-10-25T02:30", **paris).text)


async def test_a_season_is_paused_resumed_and_cancelled(staff, stage):
    await stage.season("abc")
    staff.do("/manage/seasons/spring/withdraw", bot="c", reason="it left")
    states = []
    for ruling in ("pause", "resume", "cancel"):
        staff.do(f"/manage/seasons/spring/{ruling}")
        states.append((season := await stage.show())["state"])
    assert states == ["paused", "playing", "cancelled"]
    assert season["withdrawn"] == [{"bot": "c", "reason": "it left"}]


async def test_a_match_is_voided_and_played_again(staff, stage):
    await stage.season("ab")
    assert "It has not ended" in staff.get("/manage/matches/1-1").text
    await stage.connect("ab")
    await stage.finish_all()
    assert "the power failed" in staff.do("/manage/matches/1-1/void", reason="the power failed")
    assert "as match 1-2" in staff.do("/manage/matches/1-1/replay", reason="it is back")


async def test_public_pages_lead_only_those_who_run_them_to_manage_them(site, staff, stage, room):
    await stage.season("ab")
    await leagues.create(
        stage.store,
        "ours",
        (await leagues.find(stage.store, "main")).rules,
        course=await stage.store.courses.named("ai"),
    )
    assistant = site.sign_in(await courses.add_assistant(stage.store, "ai", "Helper"))
    for path in ("/leagues/main", "/seasons/spring", "/matches/1-1", "/leagues/ours"):
        linked = [f'"/manage{path}"' in each.get(path).text for each in (staff, assistant, site)]
        assert linked == [True, path == "/leagues/ours", False], path


async def test_a_season_is_downloaded_as_the_command_saves_it(site, staff, organiser, stage, room):
    for name in ("Ada", "Cy"):
        await room.submit(name)
    await room.assign(seconds=3600)
    await create_season(stage.store, "the/cup", "ai-work")
    await stage.work(Task.SCHEDULE)
    await room.play_out()
    base = "/manage/seasons/the~2Fcup"
    standings = staff.get(f"{base}/standings.csv")
    assert standings.headers["Content-Disposition"].endswith('"the-cup-standings.csv"')
    assert len(rows(standings.text)) == 3
    grades = rows(staff.get(f"{base}/grades.csv?baselines=ai-work-easy").text)
    assert sorted(each["name"] for each in grades) == ["Ada", "Bo", "Cy"]
    assert any("ai-work-easy" in column for column in grades[0])
    with site.open(f"{base}/sources.zip", organiser) as reply:
        assert "sources/sources.csv" in zipfile.ZipFile(BytesIO(reply.read())).namelist()
    with site.open(f"{base}/archive.jsonl.gz", organiser) as reply:
        assert "digest" in json.loads(gzip.decompress(reply.read()).splitlines()[-1])


async def test_a_download_that_cannot_be_made_says_why_and_sends_no_part(staff, stage):
    await stage.season("ab", start=datetime(2099, 1, 1, tzinfo=UTC))
    refused = staff.get("/manage/seasons/spring/archive.jsonl.gz")
    assert (refused.status, "has not begun" in refused.text) == (409, True)
