import asyncio

import pytest
from msgspec.structs import replace

from arena.errors import Unavailable
from arena.league import Luck, Void
from arena.local import play
from arena.match import seal, unseal
from arena.pinochle import quick_play
from arena.pinochle.worth import luck_of_game
from arena.service import leagues
from arena.service.rating.luck import _weigh, luck_due, weigh_luck
from arena.service.tasks import Task


@pytest.fixture(autouse=True)
def _few_rollouts(monkeypatch):
    monkeypatch.setattr("arena.pinochle.worth.USUAL_DEALS", 2)


async def played(stage, bots="abc"):
    """A season's results, in a league that takes luck out only from now on."""
    await stage.season(bots, games=4)
    await stage.connect(bots, tables=4)
    await stage.finish_all()
    assert not await luck_due(stage.store)
    league = await leagues.find(stage.store, "partnership")
    await stage.store.leagues.update(league.id, lambda each: replace(each, luck=True))
    return await stage.log()


async def lucks(stage):
    return [entry for entry in await stage.log() if isinstance(entry, Luck)]


async def expected(store, result):
    record, _ = unseal(await store.matches.record(result.match))
    games = (luck_of_game(record, number, quick_play()) for number in (1, 2, 3, 4))
    return Luck(result.match, *zip(*games, strict=True))


async def test_reconcile_has_every_match_weighed_once_the_league_asks(stage, store):
    results = await played(stage)
    await stage.work(Task.RECONCILE)
    assert await lucks(stage) == [await expected(store, result) for result in results]
    assert len(results) == 3
    assert not await luck_due(store)


async def test_a_long_match_is_weighed_in_slices_and_once_despite_kills_and_rivals(
    stage, store, monkeypatch
):
    results = await played(stage)
    monkeypatch.setattr("arena.service.rating.luck._DEALS_PER_TASK", 3)
    await weigh_luck(store)
    assert await lucks(stage) == []

    async def killed(*_):
        raise Unavailable("killed")

    while await luck_due(store):
        with monkeypatch.context() as patch:
            patch.setattr(store.luck, "advance", killed)
            with pytest.raises(Unavailable):
                await weigh_luck(store)
        await asyncio.gather(weigh_luck(store), weigh_luck(store))
    assert await lucks(stage) == [await expected(store, result) for result in results]


async def test_a_match_that_is_void_expired_or_damaged_holds_up_no_other(stage, store, monkeypatch):
    void, expired, damaged, *sound = await played(stage, "abcd")
    await store.amendments.add(Void(void.match, "a test", 0))
    stored, lost = store.matches.record, {expired.match: None, damaged.match: b"{}"}

    async def record(match):
        return lost[match] if match in lost else await stored(match)

    monkeypatch.setattr(store.matches, "record", record)
    await stage.work(Task.LUCK)
    assert [luck.match for luck in await lucks(stage)] == [result.match for result in sound]
    assert not await luck_due(store)


@pytest.mark.long
@pytest.mark.parametrize("flaw", ["", "luck nan", "luck short", "luck exits"])
def test_only_sound_luck_of_another_game_reaches_the_log(installed_games, flaw):
    record = play("random", "random", game=f"flawed(flaw={flaw})", games=2).record
    weighed = _weigh("1-1", seal(record).data, range(2))
    assert [each.shares for each in weighed] == ([] if flaw else [(0.25, -0.25)] * 2)
