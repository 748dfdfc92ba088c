import asyncio
from random import Random

import pytest

from arena.league import Luck, Void, rate
from arena.league.evidence import Evidence
from arena.league.fit import fit
from arena.service.rating import folding, ratings
from arena.service.season import seasons
from arena.service.tasks import Task
from arena.store.fits import FIT_SECONDS, FitScope
from arena.store.projections import ProjectionChanges, Projections


@pytest.fixture
async def unsent(stage):
    """The twelve matches of a season, all played, in no order, with their results not yet sent."""
    await stage.season("abcd", cycles=2, games=1)
    await stage.connect("abcd", tables=6)
    await stage.work()
    played = [await stage.play(lease) for lease in await stage.leases()]
    Random(1).shuffle(played)
    return played


async def send(played):
    await asyncio.gather(*(opened.finish(*outcome) for opened, *outcome in played))


async def assert_the_ladder_is_the_fit_of(store, results, luck=()):
    evidence = Evidence()
    for result in results:
        evidence.add(result, next((each for each in luck if each.match == result.match), None))
    expected = {await store.bots.name(each.bot): round(each.elo, 1) for each in fit(evidence)}
    own = await ratings.season_ladder(store, await store.seasons.named("spring"))
    for ladder in (await ratings.ladder(store, "partnership"), own):
        assert {rung.bot: rung.elo for rung in ladder.rungs} == expected


async def assert_the_tables_are_the_logs(stage, count):
    ladder, log = {}, await stage.log()
    for result in log:
        rate(ladder, result)
    assert await stage.store.projections.ladder(log[0].league) == ladder
    await assert_the_ladder_is_the_fit_of(stage.store, log)
    report = await seasons.show(stage.store, "spring")
    assert len(log) == report.played == count
    assert sum(line.won + line.drawn + line.lost for line in report.standings) == 2 * count


async def test_results_at_once_and_out_of_order_are_rated_as_the_log_one_by_one(
    stage, unsent, monkeypatch
):
    monkeypatch.setattr(folding, "_PER_TASK", 2)
    for part in (unsent[:5], unsent[5:]):
        await asyncio.gather(send(part), *(stage.work(Task.RATE) for _ in range(4)))
    await stage.work(Task.RATE)
    await assert_the_tables_are_the_logs(stage, 12)


async def test_a_result_sent_twice_counts_once_and_the_sender_is_told_to_stop(stage, unsent):
    await send(unsent[:1] * 2)
    await stage.work(Task.RATE)
    await send(unsent[:1])
    await stage.work(Task.RATE)
    await assert_the_tables_are_the_logs(stage, 1)


async def test_a_rebuild_ends_while_results_keep_arriving(stage, store, unsent, monkeypatch):
    monkeypatch.setattr(folding, "_PER_TASK", 3)
    await send(unsent[:5])
    await stage.work(Task.RATE)
    await store.rebuilt_projections.ask_for()
    for played in unsent[5:]:
        await send([played])
        await folding.fold_results(store)
    assert not await store.rebuilt_projections.wanted()
    await assert_the_tables_are_the_logs(stage, 12)


@pytest.mark.long
@pytest.mark.parametrize(
    "damage",
    [
        ("HSET", "arena:tables:ladder:2", "1", "not JSON", "2", "{}", "99", "a stranger"),
        ("HSET", "arena:tables:totals:1", "season settled", "many"),
        ("SET", "arena:tables:ladder:2", "the wrong type"),
        ("SET", "arena:tables:position", "nowhere"),
        ("SET", "arena:tables:position", "99999999999999-0"),
        ("DEL", "arena:tables:position"),
        ("DEL", "arena:tables:keys", "arena:tables:totals:1"),
    ],
)
async def test_a_rebuild_mends_damaged_tables(stage, store, redis_server, unsent, damage):
    await send(unsent[:6])
    await stage.work(Task.RATE)
    redis_server.client.execute_command(*damage)
    await send(unsent[6:])
    await store.rebuilt_projections.ask_for()
    await stage.work(Task.RATE)
    await assert_the_tables_are_the_logs(stage, 12)


async def test_a_fold_from_before_a_rebuild_cannot_land_after_it(stage, store, unsent):
    await send(unsent)
    await stage.work(Task.RATE)
    stale = {
        tables: await tables.checkpoint()
        for tables in (store.projections, store.rebuilt_projections)
    }
    await store.rebuilt_projections.ask_for()
    await stage.work(Task.RATE)
    for tables, checkpoint in stale.items():
        assert not await tables.advance(checkpoint, "1-0", ProjectionChanges())


async def test_a_rebuild_never_takes_the_standings_back(stage, store, unsent, monkeypatch):
    replace = Projections.replace

    async def overtaken(*arguments):
        await send(unsent[6:])
        await folding._fold(store, store.projections)
        await replace(*arguments)

    await send(unsent[:6])
    await store.rebuilt_projections.ask_for()
    monkeypatch.setattr(Projections, "replace", overtaken)
    await folding.fold_results(store)
    await assert_the_tables_are_the_logs(stage, 12)


async def test_a_late_result_of_an_old_version_moves_only_that_versions_rating(stage, store, clock):
    await stage.season("ab", cycles=2, games=1)
    await stage.connect("ab", tables=2)
    await stage.work()
    first, second = await stage.leases()
    old = await stage.play(first)
    clock.seconds += 1
    await send([await stage.play(second, version="2")])
    await stage.work(Task.RATE)
    before = await store.projections.ladder(league := old[1].league)
    await send([old])
    await stage.work(Task.RATE)
    for bot, entry in (await store.projections.ladder(league)).items():
        assert entry.versions["2"] == before[bot].versions["2"]
        assert entry.versions["1"].games == 1
    rungs = (await ratings.ladder(store, "partnership")).rungs
    assert [(rung.version, rung.games) for rung in rungs] == [("2", 1)] * 2


@pytest.mark.parametrize("per_task", [1, 100])
async def test_luck_and_voids_reach_the_fit_the_running_elo_and_the_history(
    stage, store, unsent, monkeypatch, per_task
):
    monkeypatch.setattr(folding, "_PER_TASK", per_task)
    await send(unsent)
    *kept, voided = await stage.log()
    luck = [Luck(result.match, ((0.3, -0.3),)) for result in (kept[0], voided)]
    for entry in (*luck, Void(voided.match, "a test", 0.0)):
        assert await store.amendments.add(entry)
    await stage.work(Task.RATE)
    await assert_the_ladder_is_the_fit_of(store, kept, luck)

    running, bot = {}, voided.entrants[0].bot
    for result in kept:
        rate(running, result)
    rating = (await store.projections.ladder(voided.league))[bot].versions["1"]
    assert (rating.elo, rating.games) == (pytest.approx(running[bot].versions["1"].elo), 5)
    history = await ratings.history(store, voided.league, bot)
    assert history.points[-1].elo == round(rating.elo, 1)
    assert [each.won + each.drawn + each.lost for each in history.opponents] == [2, 2, 1]
    assert (history.matches[0], len(history.matches)) == (voided.match, 6)


async def test_a_large_ladder_is_read_as_a_worker_last_published_it(
    stage, store, unsent, monkeypatch
):
    monkeypatch.setattr(ratings, "_FEW_SUMS", 0)
    await send(unsent[:6])
    await stage.work()
    await stage.wait(FIT_SECONDS)
    published = await ratings.ladder(store, "partnership")
    assert sum(rung.games for rung in published.rungs) == 2 * 6
    await send(unsent[6:])
    await stage.work()
    assert await ratings.ladder(store, "partnership") == published
    exact = await ratings.season_ladder(store, await store.seasons.named("spring"), exact=True)
    assert sum(rung.games for rung in exact.rungs) == 2 * 12
    await stage.wait(FIT_SECONDS)
    assert await ratings.ladder(store, "partnership") == exact
    assert not await ratings.fit_due(store)


async def test_a_fit_that_is_overtaken_by_results_is_made_again(stage, store, unsent):
    await send(unsent[:6])
    await stage.work(Task.RATE)
    stamp, evidence = await store.fits.evidence(scope := FitScope("league", unsent[0][1].league))
    await send(unsent[6:])
    await stage.wait(1 + FIT_SECONDS)
    await store.fits.publish(scope, stamp, fit(evidence))
    await stage.wait(FIT_SECONDS)

    await stage.register("e")
    current = await ratings.current_ratings(store, scope.id, await store.bots.all())
    assert [current[stage.ids[name]].games for name in "abcde"] == [6, 6, 6, 6, 0]
