"""Uploaded bots at a real referee, over gRPC, with a stand-in for their runner."""

import time

import pytest
from grpc import StatusCode

from arena.client import Client
from arena.errors import Forbidden
from arena.v1 import game_pb2, play_pb2
from tests.referee.raw_bot import SHORT, Stream, line_of, opening_with, silent
from tests.referee.stand_in_runner import StandInRunner, give_upload, retire
from tests.waiting import eventually

pytestmark = pytest.mark.long


@pytest.fixture
def runner(service):
    with StandInRunner(service) as stand_in:
        yield stand_in


def uploaded(club):
    bot = club.register()
    bot.label = give_upload(club.service, bot.name).label
    return bot


def refusal(address, token):
    stream = Stream(address, token)
    stream.send(hello=play_pb2.Hello())
    try:
        return stream.ending()
    finally:
        stream.cut()


def test_a_runner_keeps_its_bots_time_and_a_remote_bot_cannot(club, runner):
    def dawdling(bot, turn):
        if len(bot.got("turns")) == 1:
            return {"move": turn.legal[0], "time_taken": SHORT + 0.5}
        if len(bot.got("turns")) == 2:
            time.sleep(SHORT + 0.5)
        return {"move": turn.legal[0], "time_taken": 0.25}

    ours = uploaded(club)
    remote = club.bot(lambda bot, turn: {"move": turn.legal[0], "time_taken": 99})
    season = club.season(ours, remote, move_time=SHORT, bank=0)
    seat = runner.seat(runner.next_match(), ours, dawdling).connect("claimed")
    match = club.match(season)
    assert [(each.bot, each.kind, each.charged_ms) for each in match.faults] == [
        (ours.name, game_pb2.FAULT_KIND_TIMEOUT, SHORT * 1000 + 500)
    ]
    assert seat.got("turns")[-1].time_charged == 0.25
    assert {each.bot: each.version for each in match.players}[ours.name] == ours.label
    assert seat.stream.ending()[0] == StatusCode.OK
    assert seat.wait_for("match_ends")[0].finished
    assert refusal(seat.address, seat.token)[0] == StatusCode.UNAUTHENTICATED


def test_each_match_of_a_bot_has_its_own_stream_and_none_is_presence(club, runner):
    bots = uploaded(club), uploaded(club)
    season = club.season(*bots, cycles=2, games=2, admit="uploads", mirrored=True)
    matches = runner.next_match(), runner.next_match()
    seats = [[runner.seat(each, bot, silent).connect() for bot in bots] for each in matches]
    for assignment, pair in zip(matches, seats, strict=True):
        for seat in pair:
            assert [offer.match for offer in seat.wait_for("offers")] == [assignment.lease.match]
    status = club.client.status()
    assert (status.bots_online, status.runners[0].slots_taken) == (0, 2)
    asked = eventually(lambda: [seat for seat in seats[0] if seat.got("turns")], "a turn")[0]
    [twin] = [seat for seat in seats[1] if seat.name == asked.name]
    twin.answer(asked.held_turn(), "nonsense")
    for seat in (*seats[1], *seats[0]):
        seat.play_on()
    for match in club.matches(season):
        first, second = club.record(match).games
        assert first.deals[0].pack == second.deals[0].pack
        assert first.lineup != second.lineup
        assert not match.faults


def test_a_ticket_is_good_only_for_play_at_its_own_referee(club, runner):
    ours, remote = uploaded(club), club.bot()
    season = club.season(ours, remote)
    seat = runner.seat(runner.next_match(), ours)
    assert refusal(club.use_own_referee().address, seat.token) == (
        StatusCode.PERMISSION_DENIED,
        "this ticket is for a match at another referee",
    )
    with Client(club.service.endpoint(seat.token)) as client, pytest.raises(Forbidden):
        client.leave_league(season)
    seat.connect()
    assert not club.match(season).faults
    club.referee.process.terminate()
    club.referee.process.wait()


@pytest.mark.parametrize("mishap", ["lost", "leaving", "struck off"])
def test_when_its_runner_goes_a_match_is_handed_on_and_nobody_is_charged(club, runner, mishap):
    ours, remote = uploaded(club), club.bot()
    season = club.season(ours, remote, deals=2)
    first = runner.next_match()
    seat = runner.seat(first, ours, opening_with(None)).connect()
    turn = seat.held_turn()
    if mishap == "lost":
        seat.stream.cut()
    elif mishap == "leaving":
        seat.stream.send(leaving=True)
        seat.answer(turn)
    else:
        runner.leave()
    assert not remote.wait_for("match_ends")[0].finished
    if mishap == "struck off":
        runner = club.enter_context(StandInRunner(club.service))
    runner.seat(runner.next_match(), ours).connect()
    match = club.match(season)
    assert line_of(ours, match)[3] == line_of(remote, match)[3] == 0
    record = club.record(match)
    attempts = [deal.attempt for deal in record.games[0].deals]
    assert (record.absent, attempts) == ((), [1, 2] if mishap == "leaving" else [2, 2])


@pytest.mark.parametrize(
    ("change", "why"), [(give_upload, "plays by its upload"), (retire, "has been retired")]
)
def test_a_bot_that_is_uploaded_or_retired_ends_its_match_and_is_seen_off(club, change, why):
    bot, other, idle = club.bot(silent), club.bot(), club.bot()
    season = club.season(bot, other)
    bot.held_turn()
    for each in (bot, idle):
        change(club.service, each.name)
    idle.stream.ending()
    bot.play_on()
    assert not club.match(season).faults
    for code, details in (bot.stream.ending(), refusal(bot.address, bot.token)):
        assert code == StatusCode.PERMISSION_DENIED
        assert why in details


def test_a_bot_that_cannot_come_back_because_it_was_uploaded_is_not_absent(club, runner):
    bot, other = club.bot(silent), club.bot()
    season = club.season(bot, other, absence=SHORT)
    bot.held_turn()
    give_upload(club.service, bot.name)
    bot.stream.cut()
    runner.seat(runner.next_match(), bot).connect()
    assert club.record(club.match(season)).absent == ()
