import pytest
from msgspec.structs import replace

from arena.errors import NotFound, Refused
from arena.service.play.open_match import LeaseLost, OpenMatch
from arena.service.viewing import matches
from arena.store import LEASE_SECONDS, Lease, Placement, Presence
from arena.store.database import Database
from tests.service.stage import play_a_deal

WAITING = Lease("1-1", 0)


@pytest.fixture
async def lease(stage):
    await stage.season("ab")
    await stage.connect("ab")
    await stage.wait(1)
    [lease] = await stage.leases()
    return lease


async def test_a_match_that_outlasts_its_first_lease_is_not_started_twice(stage, lease):
    await stage.connect("ab", "r2")
    await stage.wait(5 * LEASE_SECONDS)
    assert (await stage.leases("r1"), await stage.leases("r2")) == ([lease], [])


async def test_a_stale_referee_can_write_nothing_and_its_result_is_refused(
    stage, store, lease, contents
):
    stale, result, record = await stage.play(lease)
    await stage.connect("ab", "r2")
    del stage.referees["r1"]
    await stage.wait(LEASE_SECONDS + 1)
    [fresh] = await stage.leases("r2")
    assert fresh.fence > lease.fence

    before, match = contents(), stale.match()
    play_a_deal(stale, match)
    for write in (
        OpenMatch.open(store, lease),
        stale.begin(match),
        stale.save(0, match),
        stale.finish(result, record),
    ):
        with pytest.raises(LeaseLost):
            await write
    await store.matches.release(lease, "it broke")
    assert contents() == before

    standing = await stage.finish(fresh)
    with pytest.raises(LeaseLost):
        await stale.finish(result, record)
    assert await stage.log() == [standing]


async def test_a_referee_that_wakes_is_told_that_its_leases_are_gone(stage, store, lease):
    del stage.referees["r1"]
    await stage.wait(LEASE_SECONDS + 1)
    assert (await store.referees.beat("r1", "r1:1", Presence({}))).oldest_fence > lease.fence


async def test_a_restarted_referee_need_not_wait_for_its_old_lease_to_run_out(stage, store, lease):
    await stage.wait(3)
    del stage.referees["r1"]
    await store.referees.beat("again", "r1:1", Presence({"1": 1, "2": 1}), first=True)
    await stage.wait(1)
    assert await stage.leased("again") == [lease.match]


async def test_a_dead_referees_first_beat_that_lands_late_does_not_end_its_successor(
    store, monkeypatch
):
    run, beats = Database.run, []

    async def noted(*call):
        if call[1] == "beat":
            beats.append(call)
        return await run(*call)

    monkeypatch.setattr(Database, "run", noted)
    for referee in ("dead", "successor"):
        await store.referees.beat(referee, "r1:1", Presence({}), first=True)
    await run(*beats[0])
    assert "successor" in [referee.id for referee in await store.referees.live()]


async def test_a_worker_that_slept_through_an_outage_strikes_off_nobody(stage, store, clock, lease):
    await stage.wait(20)
    clock.seconds += 60
    assert await store.referees.reap() == []
    await store.absences.awake()
    assert await store.referees.reap() == []


async def test_a_match_is_resumed_after_its_last_saved_deal_with_new_cards(stage, store, lease):
    opened, match = await stage.begin(lease)
    play_a_deal(opened, match)
    await opened.save(0, match)
    saved = match.step()
    play_a_deal(opened, match)
    await store.matches.release(lease)
    await stage.work()

    later, resumed = await stage.begin((await stage.leases())[0])
    assert (later.attempts, later.opening, resumed.step()) == (2, opened.opening, saved)
    play_a_deal(later, resumed)
    assert resumed.step().deals[0].pack != match.step().deals[0].pack


async def test_a_walkover_cannot_drop_deals_that_were_saved_after_it_looked(stage, store, lease):
    with pytest.raises(LeaseLost):
        await OpenMatch.open(store, WAITING)
    await store.matches.release(lease)
    worker = await OpenMatch.open(store, WAITING)

    await stage.work()
    [lease] = await stage.leases()
    await stage.begin(lease)
    await store.matches.release(lease)
    with pytest.raises(LeaseLost):
        await worker.finish(*worker.outcome(worker.match(), 0, [0], "away"))


async def test_a_placement_is_checked_again_as_it_is_written(stage, store):
    await stage.season("abc")
    await stage.connect("abc")
    parties = dict(await store.queue.heads({("1", "2"): 1, ("1", "3"): 1, ("2", "3"): 1}))
    on = {
        referee: [Placement(id, referee, dict.fromkeys(bots, 1)) for id, bots in parties.items()]
        for referee in ("r1", "unknown")
    }
    assert await store.queue.place(on["unknown"]) == 0
    assert await store.queue.place(on["r1"]) == 1
    assert await store.queue.tables_taken(["1", "2", "3"]) == {"1": 0, "2": 1, "3": 1}


async def test_a_record_is_secret_until_its_match_ends(stage, store, lease):
    opened, result, record = await stage.play(lease)
    with pytest.raises(Refused, match="secret"):
        await matches.record(store, lease.match)
    await opened.finish(result, record)
    assert await matches.record(store, lease.match) == record


@pytest.mark.parametrize(
    ("season", "days", "seconds"), [("1", 30, -1), ("", 0, -1), ("", 2, 2 * 86_400)]
)
async def test_only_a_record_outside_any_season_expires(stage, redis, lease, season, days, seconds):
    opened, result, record = await stage.play(lease)
    await opened.finish(replace(result, season=season), record, keep_days=days)
    expiring = {key: redis.ttl(key) for key in redis.scan_iter() if redis.ttl(key) != -1}
    assert expiring == (
        {"arena:record:1-1": pytest.approx(seconds, abs=180)} if seconds > 0 else {}
    )


async def test_a_result_outlives_its_record(stage, store, redis, lease):
    result = await stage.finish(lease)
    redis.pexpire("arena:record:1-1", 0)
    assert (await matches.show(store, "1-1")).digest == result.digest
    with pytest.raises(NotFound, match="it has expired"):
        await matches.record(store, "1-1")
