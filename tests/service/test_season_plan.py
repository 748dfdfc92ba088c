import pytest
from msgspec.structs import replace

from arena.league.formats import RoundRobin
from arena.service.season import season_plan
from arena.v1.leagues_pb2 import LeagueSettings
from arena.v1.seasons_pb2 import CreateSeasonRequest, GetSeasonPlanRequest
from arena.wire.formats import format_to_wire
from tests.service.stage import Stage


@pytest.fixture
def stage(store, clock):
    return Stage(store, clock)


async def plan(stage, names, cycles=1, slots=0, entrants=0):
    request = CreateSeasonRequest(
        name="next",
        league="partnership",
        bots=names,
        games=10,
        format=format_to_wire(RoundRobin(cycles)),
    )
    wanted = GetSeasonPlanRequest(season=request, slots=slots, entrants=entrants)
    return (await season_plan.dry_run(stage.store, wanted)).plan


async def test_a_plan_takes_its_pace_from_the_leagues_results_and_its_width_from_tables(stage):
    await stage.season("ab", games=2)
    before = await plan(stage, "ab", cycles=6)
    assert (before.at_once, before.games_measured, before.likely_ms) == (1, 0, 6 * 10 * 2000)
    assert "not connected (2)" in before.assumptions[0]

    await stage.connect("ab", tables=3)
    await stage.work()
    opened, result, record = await stage.play(*await stage.leases())
    await opened.finish(replace(result, ended=result.began + 14), record)
    after = await plan(stage, "ab", cycles=6)
    assert (after.at_once, after.games_measured, after.assumptions) == (3, 2, [])
    assert after.likely_ms == 2 * 10 * 7000
    # One deal of 48 cards and 8 bids at 1 s, four banks of 10 s, and 30 s to reconnect.
    assert after.worst_ms == 1000 * 2 * (10 * (56 + 40) + 30)


async def test_a_huge_season_of_uploads_shows_its_first_page_and_shares_the_slots(stage):
    await stage.season("ab")
    await stage.upload("ab")
    assert "No runner" in (await plan(stage, "ab")).assumptions[0]
    await stage.runner(slots=16)
    huge = await plan(stage, "ab", cycles=1_000_000)
    assert (huge.fixtures, len(huge.first), huge.at_once) == (1_000_000, 50, 16)
    assert huge.likely_ms == 1_000_000 / 16 * 10 * 2000


async def test_start_up_and_the_wait_between_matches_count_however_short_the_clock(stage):
    await stage.upload("ab")
    await stage.runner(samples={})
    await stage.season("ab", games=2, cycles=2, settings=LeagueSettings(move_ms=30, bank_ms=0))
    for _ in range(2):
        [match] = await stage.store.runners.assigned("u1", 0)
        opened, result, record = await stage.play(match.lease)
        await opened.finish(replace(result, ended=result.began + 40), record)
        stage.clock.seconds += 40.5
        await stage.runner()
        await stage.work()
    planned = await plan(stage, "ab")
    assert planned.game_ms == 20_250
    assert planned.worst_ms > planned.likely_ms == 10 * 20_250


async def test_a_plan_can_be_for_slots_and_entrants_that_are_yet_to_come(stage):
    await stage.season("ab")
    await stage.upload("ab")
    planned = await plan(stage, "ab", slots=15, entrants=150)
    assert (planned.fixtures, planned.at_once, planned.assumptions) == (150 * 149 / 2, 15, [])
    assert planned.seeds[:3] == ["a", "b", "entrant 3"]
    assert planned.likely_ms == 745 * 10 * 2000


async def test_slots_beyond_what_their_runners_can_handle_do_not_shorten_a_plan(stage):
    await stage.season("ab")
    await stage.upload("ab")
    planned = await plan(stage, "ab", cycles=10_000, slots=10_000)
    assert planned.likely_ms == 10_000 * 10 * 56 / 10
    assert "more runners would be quicker" in planned.assumptions[0]


async def test_a_busier_league_does_not_hide_a_leagues_own_pace(stage, monkeypatch):
    monkeypatch.setattr(season_plan, "_RECENT_ENTRIES", 1)
    for name, game in (("ours", "partnership"), ("theirs", "two-handed")):
        await stage.season("ab", name, game, games=2)
        await stage.connect("ab")
        await stage.finish_all()
    assert (await plan(stage, "ab")).games_measured == 2
