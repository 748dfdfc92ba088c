"""The limits that stop rough clients never stop a bot that is only large or slow."""

import asyncio

import pytest

from arena.errors import OverLimit
from arena.limits import limits
from arena.v1 import play_pb2
from tests.referee.raw_bot import silent
from tests.waiting import eventually

GRPC_DEFAULT_BYTES = 4 << 20


@pytest.mark.long
async def test_a_bot_at_the_most_tables_reconnects_within_every_limit(still):
    most = limits().tables
    await still.start(tables=most)
    again = still.connect("left", most)
    while len(again.got("turns")) < most:
        await still.settle()
    assert len(again.got("offers")) == most
    assert max(frame.ByteSize() for frame in again.frames) < GRPC_DEFAULT_BYTES
    # A ready and an answer for each table: those that the old stream owed, and then the new.
    assert again.link.unasked(4 * most) == 0
    assert again.link.unasked(1) == 1
    assert not again.link.failure.done()


@pytest.mark.long
def test_a_bot_that_answers_thousands_of_turns_after_their_tables_have_closed_is_kept(club):
    bot, other = club.bot(silent, tables=200), club.bot(silent, tables=200)
    season = club.season(bot, other, cycles=200, move_time=0.001, bank=0, fault_limit=10)
    eventually(lambda: other.stream.send(b"") or len(bot.got("match_ends")) == 200)
    late = [{"turn": turn.id, "move": turn.legal[0]} for turn in bot.got("turns")]
    assert len(late) > limits().stray_per_second + 2 * bot.tables
    bot.stream.send(answers=late)
    bot.stream.send(leaving=True)
    assert bot.stream.ending()[0].name == "OK"
    club.service.finished(season)


async def test_what_waits_for_a_bot_that_does_not_read_is_bounded(still):
    guest = still.connect("deaf")
    notice, most = play_pb2.MatchEnd(), 16 * limits().tables
    for _ in range(most):
        guest.link.tell(notice)
    assert not guest.link.failure.done()
    guest.link.tell(notice)
    failure = guest.link.failure.result()
    assert isinstance(failure, OverLimit)
    assert str(failure) == "the bot has left more than 65,536 messages unread"


async def test_turns_do_not_pile_up_for_a_bot_that_does_not_read(still):
    left, _, _ = await still.start(move_ms=1, bank_ms=0, fault_limit=1000, absence_ms=600_000)
    left.reading.clear()
    await still.wait(20)
    left.frames.clear()
    left.reading.set()
    await still.settle()
    assert len(left.got("turns")) == len(still.live.turns) == 1


async def test_a_crowd_is_written_to_a_few_at_a_time_so_that_the_store_is_heard(still):
    guests = [still.connect(f"bot {number}") for number in range(100)]
    await asyncio.sleep(0)
    assert 0 < sum(len(guest.frames) for guest in guests) < 20
    for _ in range(100):
        await asyncio.sleep(0)
    assert all(guest.frames for guest in guests)
