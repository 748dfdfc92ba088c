"""The pages under /my, as a browser with no scripts uses them."""

import re
from datetime import UTC, datetime
from io import BytesIO
from zipfile import ZipFile

import pytest

from arena.dashboard.my import bot as bot_page
from arena.games import find_game
from arena.service import bots, leagues
from arena.service.access import identify
from arena.service.people import owners
from arena.service.season import rulings
from arena.v1.leagues_pb2 import ENTRY_CLOSED, LeagueSettings
from tests.dashboard.site import text_of
from tests.service.classroom import Classroom
from tests.service.stage import create_season, submit, upload


@pytest.fixture
async def owner(site, stage, store):
    """Of the bot `ada`."""
    _, token = await owners.create(store, "someone")
    await bots.register(store, "ada", owner=(await identify(store, token)).owner)
    stage.ids["ada"] = (await store.bots.named("ada")).id
    return site.sign_in(token)


def read(visitor, path="/my/bots/ada"):
    response = visitor.get(path)
    assert response.status == 200
    return re.sub(r" ([.,:])", r"\1", text_of(response))


async def test_it_says_why_a_bot_is_not_playing(owner, stage):
    assert "Not playing It has no upload, and it is not connected." in read(owner)
    await stage.upload(["ada"])
    assert "Not playing The arena has no runner" in read(owner)
    await stage.runner()
    assert "Waiting It needs an opponent of another owner." in read(owner)
    owner.do("/my/bots/ada/leave", league="main")
    assert "Not playing It is in no league." in read(owner)


async def test_a_failed_trial_and_warnings_are_shown_as_text(owner, stage, store):
    await stage.upload(["ada"], warnings=("it is <slow>",))
    await stage.runner()
    failed = await submit(store, stage.ids["ada"], "2")
    await store.trials.claim("u1")
    printed = "\n".join(f"<line {n}>" for n in range(30))
    await store.trials.finish("u1", failed, failure="it raised <Oops>", output=printed)
    page = read(owner)
    assert "It failed its trial. It raised <Oops>. <line 0>" in page
    assert ("<line 15>" in page, "<line 29>" in page) == (False, True)
    assert "Warning. It is <slow>." in page
    assert "<line 15>" in read(owner, f"/my/bots/ada/versions/{failed.label}")


async def test_an_open_page_is_read_again_for_an_upload_and_otherwise_seldom(
    owner, site, stage, monkeypatch
):
    reads, offer = [], bot_page.offer
    monkeypatch.setattr(bot_page, "offer", lambda store: reads.append(1) or offer(store))
    with site.open("/events/my/bots/ada", Cookie=owner.cookie) as stream:
        assert b":\n" in stream  # Ten rounds have passed.
        assert len(reads) < 5
        monkeypatch.setattr("arena.dashboard.pages._QUIET_ROUNDS", 10**9)
        await stage.upload(["ada"])
        assert any(b'"state":"passed"' in line for line in stream)


async def test_a_deadline_names_the_version_that_counts(owner, stage, store, clock):
    first = await upload(store, ada := stage.ids["ada"])
    await stage.register(["bob", "cy"])
    deadline = datetime.fromtimestamp(clock() + 10.5, UTC)
    await create_season(store, "cup", deadline=deadline)
    await create_season(store, "theirs", bots=["bob", "cy"], deadline=deadline)
    clock.seconds += 1
    second = await upload(store, ada, "2")
    assert f"Version {second.label} counts so far." in read(owner)
    clock.seconds += 1
    owner.do("/my/bots/ada/roll-back", version=first.label)
    clock.seconds += 20
    await upload(store, ada, "3")
    assert f"Version {first.label} counts, and not the one that plays now." in read(owner)
    assert "theirs" not in read(owner)
    await rulings.extend(store, "cup", "ada", clock() + 10)
    assert "counts so far" in read(owner, "/my")
    await rulings.withdraw(store, "cup", "ada", "copied")
    assert "It was withdrawn: copied." in read(owner)


async def test_only_leagues_that_are_seen_and_open_are_offered(owner, store):
    for name, settings in [
        ("open", {}),
        ("closed", {"entry": ENTRY_CLOSED}),
        ("hidden", {"private": True}),
    ]:
        await leagues.create(store, name, find_game("two-handed"), LeagueSettings(**settings))
    offered = re.findall(
        r'form="(join|leave)" name="league" value="(.*?)"', owner.get("/my/bots/ada").text
    )
    assert offered == [("leave", "main"), ("join", "open")]
    assert "It has joined open." in owner.do("/my/bots/ada/join", league="open")
    assert len(await store.leagues.entered_by((await store.bots.named("ada")).id)) == 2


async def test_retiring_must_be_confirmed(owner, store):
    assert owner.post("/my/bots/ada/retire").status == 400
    assert not (await store.bots.named("ada")).retired
    assert "Get a starter" in owner.do("/my/bots/ada/retire", sure="on")
    assert "Retired It plays no more." in read(owner)


async def test_a_challenge_is_of_a_bot_or_a_version_and_keeps_what_was_chosen(owner, stage, store):
    first = await upload(store, stage.ids["ada"])
    await stage.upload(["ada", "bob"], "2")
    await stage.register(["absent"])
    path = "/my/bots/ada/challenge?league=main"
    options = re.findall(r'<option value="([^"]+)">', owner.get(path).text)
    assert options == [f"version:{first.label}", "bot:bob"]
    for games, status in (("many", 400), ("1000", 413)):
        refused = owner.post(path, seat1="bot:bob", games=games)
        assert (refused.status, 'value="bot:bob" selected' in refused.text) == (status, True)
    assert f"ada@{first.label}" in owner.do(path, seat1=f"version:{first.label}", games="2")


async def test_a_student_sees_their_mark_and_its_games_and_logs_only_once_released(
    site, stage, organiser, tmp_path
):
    room = await Classroom(stage, tmp_path, "ai").open(Ada="", Bo="")
    ada, path = site.sign_in(room.tokens["Ada"]), f"/my/bots/{(await room.bot('Ada')).name}"
    await room.assign(max_games=2, baselines=[{"name": "easy", "steps": [{"points": 10}]}])
    assert "No version counts yet. Nothing was submitted." in read(ada, "/my")
    assert "Retire" not in read(ada, path)
    await submit(stage.store, (await room.bot("Ada")).id, "1")
    assert "An upload that could count is on trial." in read(ada, path)
    version = await room.submit("Ada")
    await room.play_out(11)
    [match] = (await room.marks())["Ada"]["baselines"][0]["matches"]
    assert f"Version {version.label} counts. Marks have not been released." in read(ada, path)
    [deadline] = [x for x in site.json(path, room.tokens["Ada"])["deadlines"] if x["mark"]]
    assert ("points" in deadline["mark"], deadline["mark"]["baselines"]) == (False, [])
    assert "10 of 10 points" in read(site.sign_in(organiser), path)
    await stage.store.seat_logs.add(version.bot, match, 1, 0, "<b>hello")
    assert "hello" not in read(ada, f"{path}/logs")
    await room.change(released=True)
    assert "<b>hello" in read(ada, f"{path}/logs")
    assert "10 of 10 points" in read(ada, "/my")
    assert f'href="/matches/{match}"' in ada.get(path).text
    assert "0 of 10 points" in read(bo := site.sign_in(room.tokens["Bo"]), "/my")
    assert "/matches/" not in bo.get("/my").text


async def test_students_form_a_team_by_its_code_and_leave_it(site, stage, tmp_path):
    room = await Classroom(stage, tmp_path, "ai").open(2, Ada="", Bo="")
    ada, bo = (site.sign_in(room.tokens[name]) for name in ("Ada", "Bo"))
    [code] = re.findall(r'class="paste">(.*?)<', ada.get("/my").text)
    assert 'name="team" value="mistyped"' in bo.post("/my/team/join", team="mistyped").text
    bo.do("/my/team/join", team=code.upper())
    shared = (await room.bot("Ada")).name
    assert f"Ada and Bo share the bot {shared}." in read(bo, "/my")
    assert "You now work alone" in bo.do("/my/team/leave")
    assert bo.get(f"/my/bots/{shared}").status == 403


async def test_a_starter_is_for_the_game_of_the_league(owner, site, store):
    await leagues.create(store, "four", find_game("openspiel:connect_four"))
    with site.open("/my/starter?league=four", Cookie=owner.cookie) as response:
        assert b"openspiel:connect_four" in ZipFile(BytesIO(response.read())).read(
            "my_bot/my_bot.py"
        )
