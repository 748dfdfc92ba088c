"""Marks stay right whatever happens to the teams, the bots and the baselines around them."""

import pytest

from arena.rules import GAMES
from arena.service import bots, leagues
from arena.service.access import identify
from arena.service.assignments import assignments
from arena.service.people import bans, courses, erasure, teams
from arena.service.privacy import store_run_by
from arena.service.season import rulings
from arena.v1.leagues_pb2 import LeagueSettings
from arena.v1.roster_pb2 import CorrectTeamRequest
from tests.service.classroom import EASY, Classroom
from tests.service.stage import upload


@pytest.fixture
async def room(stage, tmp_path):
    room = await Classroom(stage, tmp_path, "ai").open(3, Ada="Red", Bo="Red", Cy="")
    await room.submit("Cy")
    room.work = await room.assign(max_games=20, final="FINAL_FORMAT_NONE")
    return room


async def extend(room, who):
    await assignments.extend(room.store, room.named(), who, room.stage.clock() + 100.5)


async def points(room):
    return {name: mark.get("points") for name, mark in (await room.marks()).items()}


async def begin_marking(room):
    """With no runner, so that its matches wait."""
    await room.stage.wait(12)
    return (await room.store.seasons.of_league(room.work.marking_league))[0][0]


@pytest.mark.parametrize(
    "change",
    [lambda store: teams.regroup(store, "ai"), lambda store: teams.drop(store, "Ada")],
    ids=["regroup", "drop"],
)
async def test_a_change_of_teams_during_an_extension_takes_no_work_away(room, store, clock, change):
    await extend(room, "Ada")
    clock.seconds += 20
    await room.submit("Bo")
    await change(store)
    await room.play_out(100)
    assert await points(room) == {"Ada": 10, "Bo": 10, "Cy": 10}


async def test_an_extension_cannot_be_carried_into_another_team(room, store, clock):
    await extend(room, "Ada")
    await room.play_out(11)
    code = (await teams.show(store, await room.caller("Cy"))).code
    await teams.join(store, await room.caller("Ada"), code)
    marks = await room.marks()
    assert (marks["Cy"]["state"], marks["Cy"]["deadline"]) == ("marked", room.work.deadline)
    assert "changed team since the deadline" in marks["Ada"]["note"]
    await room.play_out(100)
    assert await points(room) == {"Ada": 0, "Bo": 0, "Cy": 10}


async def test_a_correction_outlasts_a_later_extension(room, store, clock):
    clock.seconds += 11
    bot = await room.bot("Cy")
    await teams.correct(store, CorrectTeamRequest(who="Ada", at="work", bot=bot.name))
    await extend(room, "Ada")
    assert (await room.marks())["Ada"]["bot"] == bot.name


async def test_a_team_keeps_the_extension_of_a_member_who_is_erased(room, store, clock):
    await extend(room, "Ada")
    clock.seconds += 20
    await room.submit("Bo")
    await room.play_out(100)
    await erasure.erase(store, room.folder, "Ada")
    assert await points(room) == {"Bo": 10, "Cy": 10}


async def test_a_new_bot_does_not_take_the_place_of_one_that_was_marked(room, store):
    await room.play_out(11)
    old = await room.bot("Cy")
    await store.uploads.retire(old.id)
    await bots.register(store, "second", owner=old.owner)
    await room.submit("Cy")
    mark = (await room.marks())["Cy"]
    assert (mark["bot"], mark["points"]) == (old.name, 10)


async def test_a_ban_holds_a_mark_back_and_costs_no_games(room, stage, store):
    await begin_marking(room)
    owner = await store.owners.name((await room.bot("Cy")).owner)
    await bans.ban(store, owner)
    await room.play_out()
    mark = (await room.marks())["Cy"]
    assert (mark["state"], mark.get("points"), mark["note"]) == (
        "withdrawn",
        None,
        "it was retired",
    )
    await bans.unban(store, owner)
    await room.play_out()
    assert (await points(room))["Cy"] == 10


async def test_walkovers_of_a_baseline_earn_nothing(room, store):
    await begin_marking(room)
    await store.uploads.retire(room.work.baselines[0].bots[0])
    await room.play_out()
    mark = (await room.marks())["Cy"]
    assert (mark["state"], mark["baselines"][0]["games"]) == ("playing", 0)


async def test_a_mark_says_when_the_baseline_forfeited_games(room, stage, store):
    await begin_marking(room)
    await stage.runner()
    await stage.connect(())
    await stage.work()
    [lease] = await stage.leases("u1") or await stage.leases()
    opened, match = await stage.begin(lease)
    baseline = [bot.id for bot in opened.bots].index(room.work.baselines[0].bots[0])
    while not match.over:
        timed = match.next_game()
        timed.deal(opened.attempts)
        timed.award([baseline], "it crashed")
    await opened.finish(*opened.outcome(match, stage.clock()))
    assert (await room.marks())["Cy"]["note"] == "the baseline 'easy' forfeited 20 of 20 games"


async def test_games_against_another_version_of_a_baseline_do_not_count(room, store):
    await room.play_out(11)
    [first] = (await room.marks())["Cy"]["baselines"][0]["matches"]
    await room.change(baselines=[EASY | {"name": "other"}])
    await room.change(baselines=[EASY])
    await upload(store, room.work.baselines[0].bots[0], "mended")
    await room.play_out()
    [second] = (await room.marks())["Cy"]["baselines"][0]["matches"]
    assert second != first


@pytest.mark.parametrize("rule", [rulings.void, rulings.replay])
async def test_a_ruling_on_a_match_wakes_a_finished_assignment(room, stage, store, rule):
    await room.play_out(11)
    await stage.wait(2)
    assert not await store.assignments.due()
    await rule(store, (await room.marks())["Cy"]["baselines"][0]["matches"][0], "a power cut")
    assert await store.assignments.due()


async def test_an_assistant_can_seat_the_house(room, store):
    await bots.register(store, "counter")
    assistant = await identify(store, await courses.add_assistant(store, "ai", "example-assistant"))
    run, course = store_run_by(store, assistant), await store.courses.named("ai")
    settings = LeagueSettings(seating="SEATING_HOUSE")
    assert (await leagues.create(run, "club", GAMES["partnership"], settings, course)).house
