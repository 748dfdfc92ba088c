"""Who pays when a bot is silent: the bot, unless the failure may be ours."""

import pytest

from arena.errors import Unavailable
from arena.rules import visible
from arena.service.play.hosting import Absent, HandOn
from arena.wire.channels import SILENCE_SECONDS
from arena.wire.events import events_from_wire
from tests.referee.raw_bot import SHORT, line_of, until
from tests.waiting import eventually

PATIENT = {"move_ms": 600_000}


@pytest.mark.long
def test_absence_past_the_allowance_is_a_rated_loss_and_finished_games_stand(club):
    bot, other = club.bot(until(lambda turn: turn.game == 2)), club.bot()
    season = club.season(bot, other, games=3, absence=SHORT)
    bot.held_turn(lambda turn: turn.game == 2)
    first = bot.got("game_ends")[0]
    bot.stream.cut()
    # Any frame shows the referee that it is not the one who is cut off.
    eventually(lambda: other.stream.send(b"") or other.got("match_ends"))
    match = club.match(season)
    assert match.reason == f"{bot.name} was away for more than {SHORT} s"
    assert [(game.rated, bool(game.forfeit)) for game in match.games] == [
        (True, False),
        (True, True),
        (False, True),
    ]
    assert match.games[0].scores == first.scores
    assert line_of(bot, match)[2] >= 2
    assert [rung.games for rung in club.client.ladder(season).rungs] == [2, 2]
    assert club.record(match).absent


@pytest.mark.long
def test_a_bot_that_is_not_ready_gives_an_unrated_walkover(club):
    bot, other = club.bot(ready=False), club.bot()
    season = club.season(bot, other, games=2, absence=SHORT)
    match = club.match(season)
    assert match.reason == f"{bot.name} did not get ready within {SHORT} s"
    assert (line_of(bot, match), line_of(other, match)) == ((0, 0, 2, 0), (2, 0, 0, 0))
    assert not any(game.rated for game in match.games)
    assert not club.client.ladder(season).rungs
    assert not other.got("turns")
    club.record(match)


async def test_absences_add_up_over_a_match(still):
    left, _, deal = await still.start(**PATIENT)
    for _ in range(2):
        left.leave()
        await still.wait(14)
        left = still.connect("left")
        await still.wait(14)
    left.leave()
    await still.wait(1.5)
    assert not deal.task.done()
    await still.wait(1)
    assert isinstance(deal.error, Absent)
    assert deal.error.players == [1]


async def test_a_bot_is_not_absent_while_the_table_waits_for_another(still):
    _, dealer, deal = await still.start(**PATIENT)
    dealer.leave()
    await still.wait(40)
    assert not deal.task.done()


async def test_a_write_that_the_bot_blocks_counts_as_absence(still):
    left, dealer, deal = await still.start(absence_ms=6000, **PATIENT)
    dealer.reading.clear()
    still.live.name_others(["there:1"])
    await still.settle()
    left.answer()
    await still.wait(7)
    assert isinstance(deal.error, Absent)
    assert (deal.error.players, deal.timed.faults) == ([0], [0, 0])


async def test_waiting_for_a_busy_referees_writes_is_not_absence(still):
    *guests, deal = await still.start(game="two-handed", absence_ms=1000, **PATIENT)
    for round in range(12):
        for guest in guests:
            guest.reading.clear()
        still.live.name_others([f"there:{round}"])
        await still.settle()
        assert sum(guest.answer() for guest in guests if guest.got("turns")) == 1
        await still.wait(0.3)
        for guest in guests:
            guest.reading.set()
        await still.settle()
    assert not deal.task.done()


async def test_a_new_stream_does_not_excuse_an_absent_opponent(still):
    left, _, deal = await still.start(**PATIENT)
    left.leave()
    await still.wait(20)
    still.connect("dealer")
    await still.wait(11)
    assert isinstance(deal.error, Absent)


@pytest.mark.parametrize(
    "conditions",
    [{"move_ms": 100, "bank_ms": 0, "fault_limit": 1}, {"absence_ms": 1000, **PATIENT}],
    ids=["a timeout", "an absence"],
)
async def test_a_silence_that_turns_out_to_be_ours_is_nobodys_fault(still, conditions):
    left, dealer, deal = await still.start(**conditions)
    await still.wait(1)
    left.leave()
    await still.wait(2)
    dealer.leave()
    await still.settle()
    assert isinstance(deal.error, HandOn)


async def test_when_nobody_is_ready_the_verdict_waits_for_keepalive(still):
    *_, deal = await still.offer(absence_ms=1000)
    await still.wait(SILENCE_SECONDS - 0.5)
    assert not deal.task.done()
    await still.wait(1)
    assert deal.error.players == [0, 1]


async def test_a_bot_that_is_lost_in_a_long_stall_of_ours_is_not_blamed(still):
    left, _, deal = await still.start()
    still.freeze(10)
    still.live.tick()
    left.leave()
    await still.settle()
    assert isinstance(deal.error, HandOn)


async def test_a_bot_whose_sign_in_fails_on_our_side_is_not_blamed(still):
    left, _, deal = await still.start()
    left.leave()
    with pytest.raises(Unavailable), still.live.keeping_bots_out():
        raise Unavailable("Redis does not answer")
    await still.settle()
    assert isinstance(deal.error, HandOn)


async def test_allowances_start_again_after_an_outage(still):
    *_, deal = await still.offer()
    await still.wait(29)
    still.live.trouble()
    await still.wait(29)
    assert not deal.task.done()


@pytest.mark.parametrize("gone_first", [True, False])
async def test_a_draining_referee_does_not_wait_for_an_absent_bot(still, gone_first):
    left, _, deal = await still.start()
    for step in (left.leave, still.live.drain)[:: 1 if gone_first else -1]:
        step()
    await still.settle()
    assert isinstance(deal.error, HandOn)


async def test_the_events_of_a_turn_that_was_never_sent_come_with_the_games_end(still):
    left, dealer, deal = await still.start(game="two-handed")
    left.answer()
    await still.settle()
    dealer.answer()
    waiting = deal.timed.seat
    deal.table.stop_asking()
    deal.timed.award([0], "away")
    deal.table.players.announce(deal.timed)
    await still.settle()
    [end] = (left if waiting else dealer).got("game_ends")
    assert end.from_start
    assert list(events_from_wire(end.events)) == visible(deal.timed.game.events, waiting)
