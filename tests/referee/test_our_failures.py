"""An exception of ours stops one table, whose match is played again, and harms no other."""

import asyncio

import pytest
from structlog.testing import capture_logs

from arena.match import TimedGame
from arena.store import Store
from arena.v1.play_pb2 import Hello
from referee.tables.lease_keeper import LeaseKeeper
from referee.tables.live_tables import LiveTables
from tests.harness import free_port
from tests.referee.still_tables import Guest

HIDDEN = "seat 2 holds AS"


def fail(*_, **__):
    raise RuntimeError(HIDDEN)


@pytest.mark.parametrize("where", ["answer", "news", "time_out"])
async def test_an_exception_at_one_table_harms_no_other(still, where):
    left, dealer, broken, sound = await still.start(tables=2, bank_ms=0)
    setattr(broken.timed, where, fail)
    if where == "time_out":
        await still.wait(0.5)
        left.answer(left.got("turns")[1])
        await still.wait(0.8)
    while not sound.task.done():
        for guest in (left, dealer):
            turns, guest.frames = guest.got("turns"), []
            assert all(turn.legal for turn in turns)
            for turn in turns:
                guest.answer(turn)
        await still.settle()
    assert isinstance(broken.error, RuntimeError)
    assert (sound.error, sound.timed.faults, broken.timed.faults) == (None, [0, 0], [0, 0])


@pytest.mark.long
async def test_a_match_that_fails_is_played_again_and_its_cards_stay_out_of_the_log(
    club, monkeypatch
):
    def fail_once(*_):
        monkeypatch.undo()
        fail()

    bots = club.register(), club.register()
    season = club.season(*bots)
    monkeypatch.setattr(TimedGame, "answer", fail_once)
    async with Store.at(club.service.redis.url) as store:
        live = LiveTables(f"127.0.0.1:{free_port()}")
        host = LeaseKeeper(store, live, lambda task: None)
        guests = [Guest(live, await store.bots.named(bot.name), Hello()) for bot in bots]
        with capture_logs() as log:
            hosting = asyncio.create_task(host.run())
            while len(guests[0].got("match_ends")) < 2:
                await asyncio.sleep(0.001)
                for guest in guests:
                    guest.ready()
                    if guest.got("turns"):
                        guest.answer()
            await host.drain()
        for task in (hosting, *(guest.writer for guest in guests)):
            task.cancel()
        await asyncio.wait([hosting])

    match, (failed, finished) = club.match(season), guests[0].got("match_ends")
    assert (failed.finished, failed.reason) == (False, "the referee failed with RuntimeError")
    assert finished.finished
    assert not match.faults
    assert club.record(match).games[0].deals[0].attempt == 2
    [entry] = [each for each in log if each["event"] == "match failed"]
    assert entry["match"] == match.id
    assert "in fail_once" in entry["traceback"]
    assert HIDDEN not in str(log)
