import pytest

from arena.errors import NotFound
from arena.match import unseal, verify
from arena.service.play.open_match import OpenMatch
from arena.service.rating import ratings
from arena.service.season import seasons
from arena.service.viewing import matches
from arena.store import LEASE_SECONDS
from tests.service.stage import play_a_deal


async def lines(store):
    report = await seasons.show(store, "spring")
    return {line.bot: (line.won, line.drawn, line.lost, line.points) for line in report.standings}


async def crash(stage):
    """The referee opens its matches and dies, and another takes its place."""
    for lease in await stage.leases():
        await OpenMatch.open(stage.store, lease)
    presence = stage.referees.pop("r1")
    await stage.wait(LEASE_SECONDS + 1)
    stage.referees["r1"] = presence
    await stage.wait(1)


async def test_a_match_that_always_crashes_its_referee_is_run_alone_and_then_set_aside(
    stage, store
):
    await stage.season("abcd", games=1)
    await stage.connect("abcd", tables=3)
    await stage.wait(3)
    company = []
    while leased := await stage.leased():
        if "1-2" in leased:
            company.append(len(leased) - 1)
            await crash(stage)
        else:
            await stage.finish((await stage.leases())[0])
            await stage.wait(1)
    assert company == [5, 5, 5, 0, 0]
    report = await seasons.show(store, "spring")
    assert (report.played, report.set_aside) == (6, 1)
    reason = "it failed 5 times running, at last alone: the referee at r1:1 died or froze"
    assert (await matches.show(store, "1-2")).reason == reason
    assert sum(rung.games for rung in (await ratings.ladder(store, "partnership")).rungs) == 2 * 5
    with pytest.raises(NotFound, match=reason):
        await matches.record(store, "1-2")


@pytest.mark.long
@pytest.mark.parametrize("mishap", ["outage", "drain", "crash after a deal", "crash unopened"])
async def test_outages_drains_and_crashes_that_are_not_its_doing_do_not_count_against_a_match(
    stage, store, clock, mishap
):
    await stage.season("ab", games=10)
    await stage.connect("ab")
    await stage.wait(10)
    for _ in range(6):
        [lease] = await stage.leases()
        if mishap != "crash unopened":
            opened, match = await stage.begin(lease)
        presence = stage.referees.pop("r1")
        if mishap == "outage":
            clock.seconds += 4
        elif mishap == "drain":
            await store.referees.leave("r1")
        elif mishap == "crash after a deal":
            play_a_deal(opened, match)
            await opened.save(match.steps_kept, match)
        await stage.wait(LEASE_SECONDS + 1)
        assert await store.queue.suspects() == []
        stage.referees["r1"] = presence
        await stage.wait(3)
    assert await stage.leased() == ["1-1"]


@pytest.mark.parametrize("absent", [False, True])
async def test_a_match_whose_saved_deals_cannot_be_read_is_set_aside_and_stops_nothing(
    stage, store, redis_server, absent
):
    await stage.season("ab", allowance=2)
    redis_server.client.rpush("arena:match:1-1:steps", "damaged")
    await stage.connect("a" if absent else "ab")
    for _ in range(6):
        await stage.wait(1)
        for lease in await stage.leases():
            await store.matches.release(lease, "the referee failed with DecodeError")
    assert "DecodeError" in (await matches.show(store, "1-1")).reason
    assert (await seasons.show(store, "spring")).set_aside == 1


@pytest.mark.parametrize(
    ("game", "entrants", "here", "table"),
    [
        ("partnership", "ab", "a", {"a": (2, 0, 0, 2), "b": (0, 0, 2, 0)}),
        ("partnership", "ab", "", {"a": (0, 0, 2, 0), "b": (0, 0, 2, 0)}),
        ("three-handed", "abc", "ab", {"a": (9, 0, 0, 9), "b": (9, 0, 0, 9), "c": (0, 0, 9, 0)}),
    ],
)
async def test_a_match_that_never_began_is_not_a_draw_and_moves_no_rating(
    stage, store, game, entrants, here, table
):
    await stage.season(entrants, game=game, allowance=5)
    await stage.connect(here)
    await stage.wait(6)
    assert await stage.log() == []
    await stage.wait(1)
    assert await lines(store) == table
    assert not (await ratings.ladder(store, game)).rungs
    record, _ = unseal(await matches.record(store, "1-1"))
    assert (verify(record), "did not turn up within 5 s" in record.reason) == (0, True)


async def test_finished_games_stand_when_a_bot_does_not_come_back(stage, store):
    await stage.season("ab", games=3, allowance=2)
    await stage.connect("ab")
    await stage.work()
    opened, match = await stage.begin((await stage.leases())[0])
    play_a_deal(opened, match)
    await opened.save(0, match)
    await stage.connect("a")
    await store.matches.release(opened.lease)
    await stage.wait(4)
    [result] = await stage.log()
    games = [(game.places, game.rated) for game in result.games]
    assert games == [(match.step().places, True), ((1, 2), False), ((1, 2), False)]


@pytest.mark.long
@pytest.mark.parametrize("mishap", ["outage", "no referee", "draining", "it came by"])
async def test_an_allowance_runs_only_while_the_service_is_up_and_then_starts_again(
    stage, store, clock, mishap
):
    await stage.season("ab", allowance=10)
    await stage.connect("a")
    await stage.wait(9)
    if mishap == "outage":
        clock.seconds += 3600
    elif mishap == "no referee":
        del stage.referees["r1"]
        await store.referees.leave("r1")
        await stage.wait(30)
    else:
        await stage.connect("a", draining=mishap == "draining")
        if mishap == "it came by":
            await stage.connect("ab", tables=0)
        await stage.wait(30)
    await stage.connect("a")
    await stage.wait(11)
    assert await stage.log() == []
    await stage.wait(1)
    assert len(await stage.log()) == 1


async def test_a_worker_that_slept_through_an_outage_counts_none_of_it(store, clock):
    await store.absences.awake()
    await store.absences.note(["1"])
    clock.seconds += 3600
    assert await store.absences.note(["1"]) == {"1": 0}


async def test_an_allowance_does_not_run_while_a_bot_is_busy(stage):
    await stage.season("abc", allowance=2)
    await stage.connect("abc")
    await stage.wait(20)
    assert await stage.log() == []


async def test_each_season_gives_its_own_allowance_from_its_own_start(stage):
    await stage.season("ab", allowance=100)
    await stage.connect("a")
    await stage.wait(20)
    await stage.season("ab", "summer", allowance=5)
    await stage.wait(5)
    assert await stage.log() == []
    await stage.wait(1)
    assert [result.match for result in await stage.log()] == ["2-1"]


async def test_time_that_was_given_back_adds_up_over_a_matchs_attempts(stage, store):
    await stage.season("ab", games=2)
    await stage.connect("ab")
    await stage.work()
    opened, match = await stage.begin((await stage.leases())[0])
    play_a_deal(opened, match)
    opened.given_back_ms += 250
    await opened.save(0, match)
    await store.matches.release(opened.lease)
    await stage.finish_all()
    assert (await matches.show(store, "1-1")).given_back_ms == 250
