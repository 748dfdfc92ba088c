"""How long a table waits for a runner. `left` is an uploaded bot, and `dealer` a remote one."""

from math import inf, nan

import pytest

from arena.service.play.hosting import Absent, HandOn, RunnerFailed
from referee.tables.table import START_UP_SECONDS
from tests.referee.still_tables import LEASE


async def start(still, **conditions):
    runner, dealer = still.connect("left", ticket=LEASE), still.connect("dealer")
    deal = still.deal(ticket=LEASE, **conditions)
    for _ in range(2):
        await still.settle()
        runner.ready()
        dealer.ready()
    return runner, deal


@pytest.mark.parametrize("dealer_is_ready", [True, False])
async def test_a_stream_that_does_not_come_is_nobodys_absence(still, dealer_is_ready):
    dealer, deal = still.connect("dealer"), still.deal(ticket=LEASE, absence_ms=1000)
    await still.settle()
    if dealer_is_ready:
        dealer.ready()
    await still.wait(START_UP_SECONDS - 1)
    assert not deal.task.done()
    await still.wait(2)
    assert isinstance(deal.error, RunnerFailed)


async def test_a_remote_bot_is_held_to_its_allowance_beside_an_uploaded_one(still):
    deal = still.deal(ticket=LEASE, absence_ms=1000)
    await still.settle()
    runner = still.connect("left", ticket=LEASE)
    await still.wait(0.1)
    runner.ready()
    await still.wait(1.2)
    assert isinstance(deal.error, Absent)
    assert deal.error.players == [0]


async def test_an_overdue_answer_is_the_runners_failure_and_no_timeout(still):
    runner, deal = await start(still, move_ms=1000, bank_ms=2000, absence_ms=1000)
    await still.wait(3 + START_UP_SECONDS - 1)
    assert (deal.task.done(), len(runner.got("turns"))) == (False, 1)
    await still.wait(2)
    assert isinstance(deal.error, RunnerFailed)
    assert deal.timed.faults == [0, 0]


@pytest.mark.parametrize("seconds", [nan, inf, -inf, -0.001])
async def test_a_time_that_cannot_be_is_charged_to_nobody(still, seconds):
    runner, deal = await start(still)
    runner.answer(time_taken=seconds)
    await still.settle()
    assert isinstance(deal.error, RunnerFailed)
    assert deal.timed.faults == [0, 0]
    assert not any(seat.charged for seat in deal.timed.seats)


async def test_a_vast_time_is_a_timeout_that_a_record_can_hold(still):
    runner, _ = await start(still, move_ms=1000, bank_ms=0)
    runner.answer(time_taken=1e308)
    await still.settle()
    assert [fault.time_charged for fault in runner.got("faults")] == [1 + START_UP_SECONDS]


@pytest.mark.parametrize(("troubled", "verdict"), [(False, RunnerFailed), (True, HandOn)])
async def test_a_stream_that_is_lost_in_an_outage_is_not_held_against_the_match(
    still, troubled, verdict
):
    runner, deal = await start(still)
    if troubled:
        still.live.trouble()
    runner.leave()
    await still.settle()
    assert type(deal.error) is verdict
