"""A ladder match stops after its deal for a season or a trial, and goes on later."""

import pytest

from arena.match import unseal, verify
from arena.service.play.reconcile import CASUAL_ALLOWANCE_SECONDS
from arena.service.season import rulings
from arena.service.viewing import matches
from tests.service.ladder import Ladder
from tests.service.stage import play_a_deal, submit


@pytest.fixture
def ladder(store, clock):
    return Ladder(store, clock)


async def deal_in_each(ladder):
    """Have each ladder match play a deal, as its host would. Returns those that gave way."""
    stopped = []
    for lease in await ladder.leases():
        if lease.match.startswith("0-"):
            opened, match = await ladder.begin(lease)
            step = match.steps_kept
            play_a_deal(opened, match)
            await opened.save(step, match)
            if await ladder.store.casual.give_way(lease):
                assert await ladder.store.casual.give_way(lease), "if the reply is lost"
                await ladder.store.matches.release(lease)
                stopped.append(lease.match)
    return stopped


async def test_only_the_match_in_a_seasons_way_stops_and_it_goes_on_afterwards(ladder):
    await ladder.open("abcd")
    await ladder.work()
    assert await deal_in_each(ladder) == []
    (first, wanted), (second, _) = (await ladder.parties()).items()
    await ladder.season(sorted(wanted), cycles=2)
    await ladder.wait(1)
    assert await deal_in_each(ladder) == [first]
    for fixture in ("1-1", "1-2"):
        await ladder.wait(1)
        assert await ladder.leased() == [second, fixture]
        await ladder.finish(await ladder.lease_of(fixture))
    await ladder.wait(1)
    assert await ladder.leased() == [second, first]
    assert await deal_in_each(ladder) == []
    result = await ladder.finish(await ladder.lease_of(first))
    assert ([game.rated for game in result.games], result.faults) == ([True] * 4, (0, 0))


@pytest.mark.parametrize("season", ["is paused", "lacks a bot", "has a free table"])
async def test_no_way_is_given_where_it_would_not_help(ladder, store, season):
    await ladder.open("ab")
    await ladder.work()
    await ladder.season("az" if season == "lacks a bot" else "ab")
    if season == "is paused":
        await rulings.pause(store, "spring")
    elif season == "has a free table":
        await ladder.connect("ab", tables=2)
    await ladder.wait(1)
    assert await deal_in_each(ladder) == []


@pytest.mark.parametrize("waiting", ["a trial", "a fixture"])
async def test_one_slot_is_given_up_for_one_that_is_wanted(ladder, store, waiting):
    await ladder.open("abcd", connect=False)
    await ladder.upload("abcd")
    await ladder.connect("")
    await ladder.runner(slots=2)
    await ladder.work()
    assert len(await ladder.leased()) == 2
    await (submit(store, ladder.ids["a"], "2") if waiting == "a trial" else ladder.season("ab"))
    await ladder.wait(1)
    [stopped] = await deal_in_each(ladder)
    await ladder.wait(2)
    assert stopped not in await ladder.leased()
    if waiting == "a trial":
        trial = await store.trials.claim("u1")
        await store.trials.finish("u1", trial, failure="no good", output="", games=())
    else:
        await ladder.finish(await ladder.lease_of("1-1"))
    await ladder.wait(1)
    assert stopped in await ladder.leased()


@pytest.mark.long
async def test_a_bot_that_leaves_meanwhile_loses_no_rated_game(ladder, store):
    await ladder.open("ab", deals=3)
    await ladder.work()
    await ladder.season("ab")
    await ladder.wait(1)
    assert await deal_in_each(ladder) == ["0-1"]
    await ladder.wait(1)
    await ladder.finish(await ladder.lease_of("1-1"))
    await ladder.connect("b")
    await ladder.wait(CASUAL_ALLOWANCE_SECONDS + 5)
    result = (await ladder.log())[-1]
    assert (result.match, [game.rated for game in result.games]) == ("0-1", [False] * 4)
    record, _ = unseal(await matches.record(store, "0-1"))
    verify(record)
    assert [result.entrants[player].bot for player in record.absent] == [ladder.ids["a"]]
    assert record.reason.startswith("it gave way to a season or a trial, and then a did not")
