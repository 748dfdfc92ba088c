"""Placing the matches of uploaded bots, and what becomes of them when their runners fail."""

from collections import Counter
from random import Random

import pytest

from arena.match import unseal, verify
from arena.service import status
from arena.service.play.open_match import OpenMatch
from arena.service.season import seasons
from arena.service.tasks import Task
from arena.store import LEASE_SECONDS, Caller, Placement, queue
from tests.service.stage import MIRRORED, play_a_deal, submit
from tests.service.test_placement import reasons


async def taken(store):
    return {runner.id: runner.taken for runner in await store.runners.live()}


@pytest.fixture
async def lease(stage):
    """Of the one match between the uploaded bots a and b, in a service that has long been up."""
    await stage.upload("ab")
    await stage.season("ab")
    await stage.connect("")
    await stage.runner()
    await stage.wait(10)
    [lease] = await stage.leases()
    return lease


async def test_a_match_takes_one_slot_of_the_least_busy_runner(stage, store):
    hashes = await stage.upload("abc")
    await stage.season("abc", game="three-handed", cycles=3)
    await stage.connect("")
    await stage.runner("small", 2)
    await stage.runner("large", 6)
    await store.queue.place([Placement(f"1-{n}", "r1", {}, hashes) for n in (1, 2, 3, 4)])
    assert await taken(store) == {"small": 1, "large": 3}
    await stage.work()
    assert await taken(store) == {"small": 2, "large": 6}
    assert await reasons(store) == {"1-9": "no slot free"}
    first, second = await store.runners.assigned("small", 0)
    assert (first.referee, first.uploads) == ("r1:1", hashes)
    assert await store.runners.assigned("small", first.lease.fence) == [second]


@pytest.mark.long
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("page", [500, 3])
async def test_the_oldest_playable_has_first_claim_among_remote_and_uploaded_bots(
    stage, store, monkeypatch, seed, page
):
    monkeypatch.setattr(queue, "_PAGE", page)
    random = Random(seed)
    uploaded, slots = await stage.upload(random.sample("abcdefgh", 3)), random.choice([1, 4, 20])
    await stage.season("abcdefgh", cycles=2)
    await stage.season("bcdef", "summer", "three-handed")
    here, tables = random.sample("abcdefgh", 6), random.choice([1, 3, 30])
    await stage.connect(here, tables=tables)
    await stage.runner(slots=slots)
    await stage.work(Task.PLACE)

    free, expected = Counter({stage.ids[name]: tables for name in here} | {"slot": slots}), []
    for season in "12":
        for fixture in await store.seasons.fixtures(season, range(1, 100)):
            needs = {"slot" if bot in uploaded else bot for bot in fixture.bots}
            if all(free[each] for each in needs):
                free.subtract(needs)
                expected.append(fixture.match)
    assert sorted(await stage.leased()) == sorted(expected)


@pytest.mark.long
async def test_a_pass_over_a_long_queue_of_uploaded_bots_reads_one_page(stage, store, monkeypatch):
    names = [f"bot {number}" for number in range(120)]
    await stage.upload(names)
    await stage.season(names)
    await stage.register("ab")
    await stage.connect("ab")
    await stage.runner(slots=4)
    sizes, pages_among = [], store.queue.pages_among

    async def counted(*details):
        async for page in pages_among(*details):
            sizes.append(len(page.parties))
            yield page

    monkeypatch.setattr(store.queue, "pages_among", counted)
    for _ in range(2):
        await stage.work(Task.PLACE)
    assert await stage.leased() == ["1-1", "1-2", "1-3", "1-4"]
    assert (await store.queue.depth(), sum(sizes)) == (7136, 500)


async def test_slots_are_left_for_the_trials_that_wait(stage, store):
    hashes = await stage.upload("ab")
    await stage.season("ab", cycles=2)
    await submit(store, stage.ids["a"], "2")
    await stage.connect("")
    await stage.runner(slots=2)
    await stage.work()
    assert await reasons(store) == {"1-2": "the free slots are kept for trials"}
    assert not await store.queue.place([Placement("1-2", "r1", {}, hashes)])
    assert await store.trials.claim("u1")
    report = await status.show(store)
    assert [(each.slots, each.slots_taken) for each in report.runners] == [(2, 2)]


@pytest.mark.parametrize(
    "change", ["a is uploaded", "b is uploaded", "a retires", "b retires", "no slot"]
)
async def test_a_placement_that_is_out_of_date_reserves_nothing(stage, store, change):
    b = await stage.upload("b")
    await stage.season("ab", cycles=2)
    await stage.connect("a", tables=2)
    await stage.runner(slots=2)
    a = stage.ids["a"]
    assert await store.queue.place([Placement("1-1", "r1", {a: 2}, b)])
    if change.endswith("is uploaded"):
        await stage.upload(change[0], "2")
    elif change == "no slot":
        await stage.runner(slots=1)
    else:
        await store.uploads.retire(stage.ids[change[0]])
    assert not await store.queue.place([Placement("1-2", "r1", {a: 2}, b)])
    assert (await store.queue.tables_taken([a]), await taken(store)) == ({a: 1}, {"u1": 1})


@pytest.mark.parametrize("way", ["finish", "release", "give up", "referee leaves", "runner leaves"])
async def test_every_way_out_of_a_lease_frees_its_slot_and_voids_its_tickets(
    stage, store, lease, redis_server, way
):
    a, runners = stage.ids["a"], store.runners
    ticket = await runners.ticket(lease, a)
    assert await runners.bearer(ticket) == Caller("ticket", a, match="1-1", fence=lease.fence)
    assert ticket not in str(redis_server.client.hgetall("arena:tickets"))
    assert await runners.ticket(lease, "99") is None
    await {
        "finish": lambda: stage.finish(lease),
        "release": lambda: store.matches.release(lease),
        "give up": lambda: runners.give_up(lease, "it broke"),
        "referee leaves": lambda: store.referees.leave("r1"),
        "runner leaves": lambda: runners.leave("u1"),
    }[way]()
    assert not any((await taken(store)).values())
    assert not await runners.holds(lease)
    assert not await runners.assigned("u1", 0)
    assert (await runners.bearer(ticket), await runners.ticket(lease, a)) == (None, None)
    assert not redis_server.client.keys("*tickets")


@pytest.mark.parametrize("begun", [True, False])
async def test_a_match_keeps_its_uploads_once_it_has_begun(stage, store, lease, begun):
    first, newer = await store.uploads.current(), await stage.upload("ab", "2")
    opened = await OpenMatch.open(store, lease)
    assert [bot.version for bot in opened.bots] == [first[bot.id][:12] for bot in opened.bots]
    if begun:
        await opened.begin(opened.match())
    await store.matches.release(lease)
    await stage.work()
    [again] = await store.runners.assigned("u1", 0)
    assert again.uploads == (first if begun else newer)


async def test_with_no_runner_uploaded_bots_wait_and_are_never_absent(stage, store):
    await stage.upload("ab")
    await stage.season("abc", allowance=1)
    await stage.connect("c")
    await store.runners.beat("u1", "u1", 0, {}, "install bubblewrap")
    await stage.wait(4)
    assert set((await reasons(store)).values()) == {
        "no runner is taking uploaded bots: install bubblewrap"
    }
    season = await seasons.show(store, "spring")
    assert (season.played, list(season.absent), season.needs_runner) == (0, [], True)


async def test_a_retired_bot_is_absent_at_once(stage, store):
    await stage.upload("ab")
    await stage.season("abc")
    await store.uploads.retire(stage.ids["a"])
    await stage.work()
    records = [unseal(await store.matches.record(each.match))[0] for each in await stage.log()]
    assert [record.reason for record in records] == ["a retired"] * 2


async def kill_the_runner(stage, store):
    [lease] = await stage.leases()
    await store.runners.ticket(lease, stage.ids["a"])
    stage.runners.clear()
    await stage.wait(LEASE_SECONDS + 1)
    assert not await store.runners.holds(lease)
    await stage.runner(f"after {lease.fence}")
    await stage.work()


async def test_killed_runners_set_nothing_aside_unless_the_match_outlives_ten(stage, store, lease):
    for _ in range(7):
        await kill_the_runner(stage, store)
    assert not await store.queue.suspects()
    for _ in range(3):
        assert not await stage.log()
        await kill_the_runner(stage, store)
    [result] = await stage.log()
    assert "its runner died or froze, time after time" in result.set_aside


@pytest.mark.parametrize(("runner", "counts"), [("lives", 1), ("dies", 0), ("has no slots", 0)])
async def test_a_runners_failure_counts_against_the_match_only_if_the_runner_serves_on(
    stage, store, lease, redis_server, runner, counts
):
    if runner == "dies":
        stage.runners.clear()
    elif runner == "has no slots":
        await stage.runner(slots=0)
    await stage.wait(LEASE_SECONDS)
    stage.clock.seconds += 0.5
    assert await store.runners.holds(lease)
    await store.runners.give_up(lease, "its runner's stream was lost")
    assert await store.queue.depth() == 1
    assert int(redis_server.client.hget("arena:match:1-1", "failures") or 0) == counts


async def test_a_suspect_that_waits_for_a_runner_keeps_no_referee_from_others(stage, store, lease):
    for _ in range(3):
        await stage.work()
        await store.matches.release((await stage.leases())[0], "it broke")
    await stage.runner(slots=0)
    await stage.season("cd", "summer")
    await stage.connect("cd")
    await stage.work()
    assert await stage.leased() == ["2-1"]


@pytest.fixture
async def mirrored(stage):
    await stage.upload("ab")
    await stage.season("ab", settings=MIRRORED, games=4)
    await stage.connect("")
    await stage.runner()
    await stage.work()


async def save_and_fail(stage, store, deals):
    [lease] = await stage.leases()
    opened, match = await stage.begin(lease)
    for step in range(match.steps_kept, match.steps_kept + deals):
        play_a_deal(opened, match)
        await opened.save(step, match)
    await store.matches.release(lease, "it broke")
    await stage.work()


async def test_a_broken_set_of_mirrored_games_starts_again(stage, store, mirrored):
    await save_and_fail(stage, store, deals=3)
    await stage.finish_all()
    record, _ = unseal(await store.matches.record("1-1"))
    verify(record)
    deals = [game.deals[0] for game in record.games]
    assert [deal.attempt for deal in deals] == [1, 1, 2, 2]
    assert deals[0].pack == deals[1].pack != deals[2].pack == deals[3].pack


async def test_a_mirrored_match_that_never_completes_a_set_is_set_aside(stage, store, mirrored):
    for deals in (1, 1, 2, 1, 1, 1, 1):
        assert not await stage.log()
        await save_and_fail(stage, store, deals)
    [result] = await stage.log()
    assert "it broke" in result.set_aside
