import pytest
from msgspec.structs import replace

from arena.league.formats import RoundRobin
from arena.service.season import new_season, season_plan
from arena.v1.seasons_pb2 import CreateSeasonRequest
from arena.wire.formats import format_to_wire
from tests.service.stage import Stage


@pytest.fixture
def stage(store, clock):
    return Stage(store, clock)


async def plan(stage, names, cycles=1):
    request = CreateSeasonRequest(
        name="next",
        league="partnership",
        bots=names,
        games=10,
        format=format_to_wire(RoundRobin(cycles)),
    )
    return await season_plan.plan(stage.store, await new_season.draft(stage.store, request))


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
