import json
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from arena.errors import NotFound, Refused
from arena.league.pairing import PATIENCE
from arena.match import unseal, verify
from arena.service import bots, leagues
from arena.service.play.availability import BUDGETS_A_DAY
from arena.service.play.challenges import WAIT_SECONDS
from arena.service.play.matchmaking import make_matches
from arena.service.play.reconcile import CASUAL_ALLOWANCE_SECONDS
from arena.service.rating import ratings
from arena.service.season import rulings
from arena.service.viewing import matches, watching
from arena.settings import Settings
from arena.units import DAY_SECONDS
from arena.v1 import leagues_pb2
from tests.service.ladder import LEAGUE, Ladder
from tests.service.stage import play_a_deal, submit


@pytest.fixture
def ladder(store, clock):
    return Ladder(store, clock)


async def test_a_ladder_match_is_rated_listed_verified_and_voided_like_any_other(ladder, store):
    await ladder.open("ab")
    assert await ladder.round() == [{"a", "b"}]
    await ladder.connect("")
    await ladder.work()
    [result] = await ladder.log()
    assert (result.match, result.season, len(result.games)) == ("0-1", "", 4)
    verify(unseal(await matches.record(store, "0-1"))[0])
    assert [rung.games for rung in (await ratings.ladder(store, LEAGUE)).rungs] == [4, 4]
    assert (await watching.follow(store, "0-1")).heading.state == "finished"
    for bot in ("", "a"):
        listed = (await matches.list_casual(store, LEAGUE, bot)).matches
        assert [each.id for each in listed] == ["0-1"]
    assert not (await matches.list_casual(store, "main")).matches

    assert (await rulings.replay(store, "0-1", "a power cut")).id == "0-2"
    with pytest.raises(Refused, match="replayed already, as 0-2"):
        await rulings.replay(store, "0-1", "again")
    await ladder.work()
    assert not (await ratings.ladder(store, LEAGUE)).rungs
    assert not await store.seasons.open()
    await ladder.connect("ab")
    await ladder.round()
    assert (await ladder.log())[-1].match == "0-2"


async def test_a_replay_that_never_begins_can_be_ordered_again(ladder, store, clock):
    await ladder.open("ab")
    await ladder.round()
    await ladder.connect("")
    await rulings.replay(store, "0-1", "a power cut")
    clock.seconds += WAIT_SECONDS
    await ladder.wait(1)
    assert (await ladder.match("0-2"))["state"] == "cancelled"
    assert (await rulings.replay(store, "0-1", "a power cut")).id == "0-3"


async def test_terms_are_fixed_when_a_match_is_made(ladder, store):
    await ladder.open("ab", move_ms=700)
    await ladder.work()
    await leagues.update(store, LEAGUE, leagues_pb2.LeagueSettings(move_ms=900))
    for move_ms in (700, 900):
        await ladder.round()
        record, _ = unseal(await matches.record(store, (await ladder.log())[-1].match))
        assert record.terms.conditions.move_ms == move_ms


@pytest.mark.parametrize(
    ("game", "settings", "size", "games"),
    [
        ("three-handed", {}, 3, 6),
        (LEAGUE, {"seating": leagues_pb2.SEATING_MIXED}, 4, 6),
        (LEAGUE, {"seating": leagues_pb2.SEATING_HOUSE}, 2, 4),
        (LEAGUE, {"daily_games": 1}, 2, 1),
    ],
)
async def test_every_seating_has_a_ladder(ladder, game, settings, size, games):
    names, house = "abcd"[:size], settings.get("seating") == leagues_pb2.SEATING_HOUSE
    await ladder.open([*names, "counter"] if house else names, game, **settings)
    assert await ladder.round() == [set(names)]
    [result] = await ladder.log()
    assert (len(result.entrants), len(result.games)) == (size, games)


@pytest.mark.long
async def test_every_available_bot_gets_a_match_within_a_bounded_number_of_pairings(ladder):
    """Seven uploads share one slot, so that the ladder has to choose."""
    await ladder.open(names := "abcdefg", connect=False, daily_games=10_000)
    await ladder.connect("")
    await ladder.upload(names)
    await ladder.runner()
    last, before = dict.fromkeys(names, 0), None
    for pairing in range(1, 31):
        [party] = await ladder.round()
        assert party != before
        last |= dict.fromkeys(before := party, pairing)
        assert pairing - min(last.values()) <= (PATIENCE + 1) * len(names)


async def test_bots_that_come_free_together_wait_a_while_for_others(ladder):
    await ladder.open("abcd")
    await ladder.work()
    first, second = await ladder.leases()
    pairs = list((await ladder.parties()).values())
    await ladder.wait(5)
    await ladder.finish(first)
    await ladder.wait(2)
    assert await ladder.leased() == [second.match]
    await ladder.finish(second)
    await ladder.wait(1)
    assert [party in pairs for party in (await ladder.parties()).values()] == [False, False]


async def test_samples_play_only_an_entrant_and_one_owners_bots_never_meet(ladder, store):
    await ladder.open(["random", "greedy", "a", "b"], connect=False)
    await ladder.connect(["random", "greedy"])
    assert await ladder.round() == []
    for name in "ab":
        await store.bots.update(ladder.ids[name], lambda bot: replace(bot, owner="1"))
    await ladder.connect("ab")
    assert await ladder.round() == []
    assert (await ladder.why("a"))["reason"] == "it needs an opponent of another owner"
    await ladder.connect(["greedy", "a", "b"], tables=8)
    assert sorted(map(sorted, await ladder.round())) == [["a", "greedy"], ["b", "greedy"]]
    await leagues.update(store, LEAGUE, leagues_pb2.LeagueSettings(same_owner=True))
    await ladder.connect("ab")
    assert await ladder.round() == [{"a", "b"}]


async def test_a_bot_plays_no_more_than_its_budget_until_the_next_day(ladder, clock):
    await ladder.open("ab", daily_games=9, tables=5)
    assert [len(await ladder.round()) for _ in range(3)] == [1, 1, 0]
    why = await ladder.why("a")
    assert (why["state"], why["games_today"], why["daily_games"]) == ("spent", 8, 9)
    clock.seconds += DAY_SECONDS
    assert len(await ladder.round()) == 1


async def test_a_new_version_has_a_new_budget_but_not_without_end(ladder, store):
    await ladder.open(["a", "greedy"], daily_games=1)
    played = []
    for version in range(BUDGETS_A_DAY + 1):
        await bots.introduce(store, ladder.ids["a"], str(version), [])
        played.append(len(await ladder.round()))
        if not version:
            assert not await ladder.round()
            assert "for a new version" in (await ladder.why("a"))["reason"]
    assert played == [1] * BUDGETS_A_DAY + [0]
    assert "share at most 10 games" in (await ladder.why("a"))["reason"]


async def test_a_bot_that_misses_two_matches_running_is_paused_until_it_reconnects(ladder, store):
    async def miss():
        await ladder.wait(1)
        [lease] = await ladder.leases()
        for _ in range(2):
            await store.casual.drop(lease, "a was not ready", [ladder.ids["a"]])

    await ladder.open("ab")
    await miss()
    await ladder.round()
    await miss()
    await miss()
    assert await ladder.round() == []
    why = await ladder.why("a")
    assert (why["state"], why["games_today"], len(await ladder.log())) == ("paused", 16, 1)
    assert (await ladder.why("b"))["games_today"] == 4
    await bots.introduce(store, ladder.ids["a"], "2", ())
    assert await ladder.round() == [{"a", "b"}]


async def test_a_refund_that_release_0_1_0_stored_is_made(ladder, store, clock, redis_server):
    await ladder.open("ab")
    await ladder.work()
    [lease], day = await ladder.leases(), f"arena:casual:day:{int(clock() // DAY_SECONDS)}"
    refunds = {bot: [["EXPIRE", day, "86400"]] for bot in ladder.ids.values()}
    for budget in redis_server.client.hkeys(day):
        refunds[budget.split(" ")[1]].insert(0, ["HINCRBY", day, budget, "-4"])
    assert redis_server.client.hdel("arena:match:0-1", "charge")
    redis_server.client.hset("arena:match:0-1", "refund", json.dumps(refunds))

    await store.casual.drop(lease, "a was not ready", [ladder.ids["a"]])
    assert [(await ladder.why(bot))["games_today"] for bot in "ab"] == [4, 0]
    assert redis_server.client.hgetall("arena:casual:misses") == {ladder.ids["a"]: "1"}


async def test_a_ladder_match_that_never_began_is_dropped_with_its_referee(ladder, store):
    await ladder.open("ab")
    await ladder.work()
    del ladder.referees["r1"]
    await ladder.wait(12)
    assert (await ladder.match("0-1"))["state"] == "cancelled"
    assert (await watching.follow(store, "0-1")).over
    assert not await store.casual.waiting()
    assert (await ladder.log(), (await ladder.why("a"))["games_today"]) == ([], 0)
    with pytest.raises(NotFound, match="no record"):
        await matches.record(store, "0-1")


async def test_an_interrupted_match_resumes_and_leaving_loses_it(ladder, store):
    await ladder.open("ab")
    await ladder.work()
    for step in range(2):
        [lease] = await ladder.leases()
        assert lease.match == "0-1"
        opened, match = await ladder.begin(lease)
        play_a_deal(opened, match)
        await opened.save(step, match)
        await store.matches.release(lease)
        await ladder.connect("b" if step else "ab")
        await ladder.wait(1)
    await ladder.wait(CASUAL_ALLOWANCE_SECONDS - 1)
    assert await ladder.log() == []
    await ladder.wait(2)
    [result] = await ladder.log()
    leaver = [each.bot for each in result.entrants].index(ladder.ids["a"])
    assert [game.rated for game in result.games[:2]] == [True, True]
    assert [game.places[leaver] for game in result.games[2:]] == [2, 2]
    assert 0 < await store.matches.record_kept_for("0-1") <= Settings().record_days * DAY_SECONDS


async def test_a_fixture_gets_both_its_bots_though_they_come_free_at_different_times(ladder):
    await ladder.open("abcd")
    await ladder.work()
    (first, one), (second, other) = (await ladder.parties()).items()
    await ladder.season(wanted := [min(one), min(other)])
    await ladder.finish(await ladder.lease_of(first))
    await ladder.wait(3)
    assert await ladder.leased() == [second]
    assert (await ladder.why(wanted[0]))["reason"] == "it is kept free for a season"
    await ladder.finish(await ladder.lease_of(second))
    await ladder.wait(1)
    assert await ladder.parties() == {"1-1": set(wanted), "0-3": set("abcd") - set(wanted)}


async def test_a_season_that_cannot_be_played_does_not_stop_the_ladder(ladder, store, clock):
    await ladder.open("ab", connect=False)
    await ladder.season("ab", "paused")
    await rulings.pause(store, "paused")
    await ladder.season("ab", "later", start=datetime.fromtimestamp(clock() + 1000, UTC))
    await ladder.season("az", "one is away")
    await ladder.connect("ab")
    await ladder.wait(1)
    assert await ladder.leased() == ["0-1"]


async def test_slots_are_kept_for_trials_and_fixtures(ladder, store):
    await ladder.open("abcrs", connect=False)
    await ladder.upload("abc")
    await ladder.connect("rs")
    await ladder.work()
    [busy] = await ladder.leases()
    await ladder.runner(slots=2)
    await submit(store, ladder.ids["a"], "2")
    await ladder.season("ar")
    await ladder.wait(2)
    assert await ladder.leased() == [busy.match]
    await ladder.runner(slots=3)
    await ladder.wait(2)
    assert len(await ladder.leased()) == 2


async def test_two_workers_that_saw_the_same_store_make_one_round(ladder, store, monkeypatch):
    await ladder.open("ab", tables=2)
    start = store.casual.start

    async def twice(*round):
        assert [await start(*round), await start(*round)] == [1, 0]

    monkeypatch.setattr(store.casual, "start", twice)
    await make_matches(store)
    assert await ladder.leased() == ["0-1"]


async def test_bots_with_one_table_play_in_all_their_leagues(ladder):
    await ladder.open("ab")
    await ladder.open("ab", "two-handed")
    for _ in range(60):
        await ladder.round()
        if len({result.league for result in await ladder.log()}) == 2:
            return
    pytest.fail("one league had every match")


@pytest.mark.long
async def test_a_round_asks_redis_nothing_bot_by_bot(ladder, redis_server):
    def reads():
        stats = redis_server.client.info("stats")
        return stats["total_reads_processed"]

    await ladder.open(names := [f"bot {number}" for number in range(200)])
    before = reads()
    await make_matches(ladder.store)
    assert reads() - before < len(names) / 2
    assert len(await ladder.leased()) == len(names) / 2


async def test_the_ladder_can_be_switched_off_everywhere(ladder):
    await ladder.open("ab")
    ladder.settings = Settings(matchmaking=False)
    assert await ladder.round() == []
    assert (await ladder.why("a"))["state"] == "off"
