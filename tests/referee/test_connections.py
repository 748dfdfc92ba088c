import grpc
import pytest

from arena.errors import Replaced
from arena.wire.channels import CHANNEL_OPTIONS, SILENCE_SECONDS
from tests.referee.proxy import Proxy
from tests.referee.raw_bot import Stream, first_legal, silent, until
from tests.waiting import eventually


def online(club, bot):
    return next(each.online for each in club.client.bots() if each.name == bot.name)


def test_a_bot_whose_stream_is_cut_in_mid_game_comes_back_and_finishes(club):
    def mid_deal(turn):
        return len(turn.hand.split()) == 6

    bot = club.bot(until(mid_deal))
    season = club.season(bot, club.bot())
    held = bot.held_turn(mid_deal)
    seen = ", ".join(turn.events for turn in bot.got("turns") if turn.seat == held.seat)
    bot.stream.cut()
    eventually(lambda: not online(club, bot))
    bot.script = first_legal
    bot.connect()
    match = club.match(season)
    again = bot.got("turns")[0]
    assert bot.frames[0].greeting.open_tables == [held.table] == [bot.got("offers")[0].table]
    assert (again.id, again.from_start, again.events) == (held.id, True, seen)
    assert next(turn for turn in bot.got("turns") if turn.seat != held.seat).from_start
    assert not match.faults
    assert club.record(match).games[0].deals[0].attempt == 1


@pytest.mark.long
def test_a_bot_that_restarts_gets_all_its_tables_back_and_its_limit_holds(club):
    bot = club.bot(silent, tables=20)
    season = club.season(bot, club.bot(tables=30), cycles=30)
    held = {(turn.table, turn.id) for turn in bot.wait_for("turns", 20)}
    bot.stream.cut()
    bot.connect()
    assert {(turn.table, turn.id) for turn in bot.wait_for("turns", 20)} == held
    bot.play_on()
    assert not any(match.faults for match in club.matches(season))
    open_tables, most = set(), 0
    for frame in bot.frames:
        open_tables -= {end.table for end in frame.match_ends}
        open_tables |= {offer.table for offer in frame.offers}
        most = max(most, len(open_tables))
    assert most == 20


async def test_a_bot_that_comes_back_with_a_lower_limit_is_given_no_more_tables(still):
    await still.start(tables=3)
    still.connect("left", tables=4)
    assert still.live.has_room("left")
    still.connect("left", tables=2)
    assert not still.live.has_room("left")


@pytest.mark.long
def test_a_connection_that_goes_silent_is_noticed_by_both_ends_within_seconds(club):
    bot = club.register()
    proxy = club.enter_context(Proxy(bot.address))
    bot.address = proxy.address
    bot.connect(options=CHANNEL_OPTIONS)
    eventually(lambda: online(club, bot))
    proxy.silent = True
    eventually(
        lambda: bot.stream.call.done() and not online(club, bot), seconds=6 * SILENCE_SECONDS
    )
    assert bot.stream.call.code() == grpc.StatusCode.UNAVAILABLE


def test_a_replaced_stream_is_told_why_and_the_newer_plays_on(club):
    bot = club.bot(silent)
    season = club.season(bot, club.bot())
    bot.held_turn()
    older, bot.script = bot.stream, first_legal
    club.callback(older.cut)
    bot.connect()
    assert older.ending() == (
        grpc.StatusCode.ABORTED,
        "a newer stream with the same token has taken this one's place",
    )
    assert not club.match(season).faults


async def test_a_replaced_stream_takes_nothing_that_its_successor_needs(still):
    left, dealer, _ = await still.start()
    left.answer()
    newer = still.connect("dealer")
    await still.settle()
    assert isinstance(dealer.link.failure.result(), Replaced)
    assert not dealer.got("turns")
    assert newer.got("turns")[0].from_start


def test_a_bot_that_is_leaving_finishes_its_match_and_is_offered_no_more(club):
    bot = club.bot(silent)
    season = club.season(bot, club.bot(), cycles=2)
    bot.held_turn()
    bot.stream.send(leaving=True)
    bot.play_on()
    assert bot.stream.ending()[0] == grpc.StatusCode.OK
    assert len(bot.got("offers")) == 1
    assert [end.finished for end in bot.got("match_ends")] == [True]
    bot.connect()
    assert len(club.matches(season)) == 2


def test_a_bot_that_closes_its_side_is_sent_what_was_waiting_and_a_status(club):
    bot = club.register()
    stream = Stream(bot.address, bot.token)
    club.callback(stream.cut)
    stream.send(hello={})
    stream.send(None)
    assert [frame.greeting.bot for frame in stream.call] == [bot.name]
    assert stream.ending()[0] == grpc.StatusCode.OK


def test_the_version_is_fixed_when_the_match_is_offered(club):
    bot = club.register(ready=False).connect("old")
    season = club.season(bot, club.bot(), cycles=2)
    bot.wait_for("offers")
    bot.stream.cut()
    bot.ready = True
    bot.connect("new")
    versions = [
        player.version
        for match in club.matches(season)
        for player in match.players
        if player.bot == bot.name
    ]
    assert versions == ["old", "new"]


@pytest.mark.parametrize(
    ("frame", "code", "reason"),
    [
        ({"leaving": True}, "INVALID_ARGUMENT", "first frame must hold a hello"),
        ({"hello": {"version": "a,b"}}, "INVALID_ARGUMENT", "comma"),
        ({"hello": {"games": ["bridge"]}}, "INVALID_ARGUMENT", "bridge"),
        ({"hello": {"version": "v2", "tables": 4097}}, "RESOURCE_EXHAUSTED", "4,096 tables"),
        ({"hello": {"games": ["standard"] * 1000}}, "RESOURCE_EXHAUSTED", "4,096 bytes"),
    ],
)
def test_a_faulty_hello_is_refused_and_changes_nothing(club, frame, code, reason):
    bot = club.register().connect("v1")
    stream = Stream(bot.address, bot.token)
    club.callback(stream.cut)
    stream.send(**frame)
    status, details = stream.ending()
    assert status.name == code
    assert reason in details
    assert not bot.stream.call.done()
    assert next(each.version for each in club.client.bots() if each.name == bot.name) == "v1"
