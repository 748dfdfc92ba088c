import asyncio
import threading
import time

import pytest

from arena.match.clock import TICK_SECONDS, Clock
from arena.v1 import game_pb2
from tests.referee.raw_bot import SHORT, line_of, opening_with
from tests.waiting import eventually


@pytest.mark.long
def test_the_clock_follows_time_while_it_is_ticked(clock):
    ours = Clock(clock)
    start = ours.now()
    for _ in range(50):
        clock.seconds += TICK_SECONDS
        assert ours.tick() == 0
    assert ours.now() - start == pytest.approx(1, abs=1e-4)


@pytest.mark.long
def test_the_clock_stands_still_in_a_stall_even_before_the_tick_that_ends_it(clock):
    ours = Clock(clock)
    clock.seconds += 0.01
    before = ours.now()
    clock.seconds += 3
    assert ours.now() == before
    assert ours.tick() == pytest.approx(3) == ours.stalled
    assert ours.now() == pytest.approx(before, abs=1e-6)


@pytest.mark.long
def test_a_referee_that_was_frozen_charges_none_of_that_time(club):
    referee = club.use_own_referee()
    frozen = threading.Event()

    def freeze_it_and_answer(bot, turn):
        if not frozen.is_set():
            referee.freeze()
            frozen.set()
        return turn.legal[0]

    bots = [club.bot(freeze_it_and_answer) for _ in range(2)]
    season = club.season(*bots, game="single-pack")
    assert frozen.wait(60)
    time.sleep(1.5)  # No longer, or the referee will wake to find that its own pings timed out.
    referee.thaw()
    match = club.match(season)
    [first, second, *_] = min((bot.got("turns") for bot in bots), key=lambda turns: turns[0].id)
    assert first.time_charged == 0 <= second.time_charged < 1.5
    assert club.record(match).games[0].deals[0].attempt == 1
    assert match.given_back_ms > 1400
    eventually(lambda: max(each.given_back_ms for each in club.client.status().referees) > 1400)


@pytest.mark.parametrize("tick_comes_first", [True, False])
async def test_a_stall_is_given_back_whichever_is_noticed_first(still, tick_comes_first):
    left, dealer, deal = await still.start(bank_ms=0)
    still.freeze(3)
    if tick_comes_first:
        still.live.tick()
    assert left.answer() == 1
    await still.wait(0.2)
    assert deal.timed.faults == [0, 0]
    assert dealer.got("turns")


async def test_a_legal_move_after_the_deadline_is_a_timeout(still):
    left, _, deal = await still.start(bank_ms=0)
    await still.wait(1.02)
    assert not left.got("faults")
    left.answer()
    await still.settle()
    [fault] = left.got("faults")
    assert (fault.kind, fault.time_charged) == (game_pb2.FAULT_KIND_TIMEOUT, 1.02)
    assert deal.timed.faults == [0, 1]


@pytest.mark.long
def test_a_late_answer_is_one_timeout_and_no_move_in_a_later_turn(club):
    bot, other = club.bot(opening_with(None)), club.bot()
    season = club.season(bot, other, move_time=SHORT, bank=0)
    [fault] = bot.wait_for("faults")
    late = bot.got("turns")[0]
    bot.answer(late)
    match = club.match(season)
    assert (fault.kind, fault.turn) == (game_pb2.FAULT_KIND_TIMEOUT, late.id)
    assert fault.time_charged > SHORT
    assert [each.bot for each in match.faults] == [bot.name]
    assert line_of(other, match)[3] == 0


async def test_bots_just_inside_the_limit_at_many_tables_are_never_late(still):
    left, dealer, *deals = await still.start(tables=64, move_ms=100, bank_ms=0)
    while not all(deal.task.done() for deal in deals):
        await still.wait(0.08)
        still.seconds += 0.019
        for guest in (left, dealer):
            turns, guest.frames = guest.got("turns"), []
            assert sum(map(guest.answer, turns)) == len(turns)
        still.live.tick()
        await still.settle()
    assert [(deal.error, deal.timed.faults) for deal in deals] == [(None, [0, 0])] * 64
    assert max(seat.charged for seat in deals[0].timed.seats) == pytest.approx(0.099)


async def test_a_bot_is_told_the_time_charged_and_what_is_left_of_its_bank(still):
    left, dealer, _ = await still.start(game="two-handed", move_ms=1000, bank_ms=2000)
    await still.wait(1.5)
    left.answer()
    while len(left.got("turns")) < 2:
        await still.settle()
        dealer.answer()
    first, second = left.got("turns")
    assert (first.time_left, first.time_charged) == (3, 0)
    assert (second.time_left, second.time_charged) == pytest.approx((2.5, 1.5))


async def test_a_delivered_turns_clock_runs_on_through_a_reconnection(still):
    left, _, _ = await still.start(bank_ms=0)
    left.leave()
    await still.wait(0.6)
    again = still.connect("left")
    await still.settle()
    [before], [after] = left.got("turns"), again.got("turns")
    assert (after.id, after.time_left) == (before.id, pytest.approx(0.4))
    await still.wait(0.7)
    assert [fault.kind for fault in again.got("faults")] == [game_pb2.FAULT_KIND_TIMEOUT]


async def test_a_turns_clock_does_not_run_until_it_is_written(still):
    left, dealer, deal = await still.start(bank_ms=0)
    dealer.leave()
    left.answer()
    await still.wait(5)
    again = still.connect("dealer")
    await still.settle()
    assert again.got("turns")[0].time_left == 1
    assert deal.timed.faults == [0, 0]


async def test_time_with_no_table_is_no_stall_but_the_first_moment_of_a_table_can_be(still):
    live, start = still.live, still.live.clock.now()
    keeping_time = asyncio.create_task(live.keep_time())
    await still.settle()
    still.freeze(60)
    await still.offer()
    still.freeze(1)
    live.tick()
    keeping_time.cancel()
    assert (live.clock.now() - start, live.clock.stalled) == pytest.approx((60, 1))
