"""Streams that break, referees that come and go, and leaving."""

import asyncio
import time

import pytest
from grpc import StatusCode

from arena import errors
from arena.sdk import Bot
from arena.sdk.stream import RETRY_SECONDS
from arena.v1 import play_pb2
from tests.sdk.scripted import DEAL, bid, game_end, offer, turn
from tests.sdk.spy import STUCK, seated, spy
from tests.waiting import PATIENCE, until


async def test_the_hello_declares_the_bot(server, online):
    class Specialist(spy()):
        games = ("two-handed",)
        version = "v7"

    online(Specialist, tables=5)
    peer = await server.next_peer()
    assert peer.metadata["authorization"] == "Bearer secret"
    assert peer.frames[0].hello == play_pb2.Hello(
        version="v7", tables=5, games=["two-handed"], columns=True
    )


async def test_a_bot_waits_for_the_service_and_says_so_once(server, online, caplog):
    await server.stop()
    online(spy())
    await until(lambda: "cannot connect" in caplog.text)
    await asyncio.sleep(2.5 * RETRY_SECONDS)
    await server.start()
    await until(lambda: f"connected to {server.address} as ann" in caplog.text)
    assert caplog.text.count("cannot connect") == 1


async def test_an_attempt_that_hangs_does_not_delay_the_next(server, online):
    await server.stop()
    hanging = []
    frozen = await asyncio.start_server(lambda _, to: hanging.append(to), "127.0.0.1", server.port)
    online(spy())
    await until(lambda: len(hanging) >= 2)
    frozen.close()
    await server.start()
    await server.next_peer()
    for connection in hanging:
        connection.close()


async def test_after_a_cut_the_same_object_goes_on_and_hears_nothing_twice(server, online, caplog):
    Spy = spy()
    peer = await seated(server, online, Spy)
    await peer.ask(turn(1))
    await server.stop()
    await server.start()
    peer = await server.next_peer()
    peer.send(offers=[offer()])
    assert (await peer.ask(turn(1, from_start=True))).move == "play 9C"
    await peer.ask(turn(2, events=[DEAL, bid(250)], from_start=True))

    (first, _, _), (second, view, _) = Spy.calls
    assert first is second
    assert (view.news, view.events) == ((bid(250),), (DEAL, bid(250)))
    assert not Spy.outcomes
    assert "lost the connection" in caplog.text
    assert "connected again" in caplog.text


async def test_a_move_begun_before_a_cut_is_answered_after_it(server, online, gate):
    Spy = spy(gate)
    peer = await seated(server, online, Spy)
    peer.send(turns=[turn(1, hand=STUCK)])
    await until(lambda: Spy.calls)
    peer.end()
    peer = await server.next_peer()
    peer.send(offers=[offer()], turns=[turn(1, hand=STUCK, from_start=True)])
    await until(lambda: peer.readies)
    gate.set()
    await peer.answer_to(1)
    assert len(Spy.calls) == 1


@pytest.mark.parametrize(
    ("still_open", "again"), [([], offer()), ([1], offer(attempt=2)), ([1], offer(match="m2"))]
)
async def test_an_old_answer_is_never_given_to_a_new_turn_with_its_id(
    server, online, gate, still_open, again
):
    Spy = spy(gate)
    peer = await seated(server, online, Spy)
    peer.send(turns=[turn(1, hand=STUCK)])
    await until(lambda: Spy.calls)
    server.open_tables = still_open
    peer.end()
    peer = await server.next_peer()
    peer.send(offers=[again])
    await until(lambda: peer.readies)
    gate.set()
    await peer.ask(turn(1, legal=["pass"], from_start=True))
    await peer.ask(turn(2, legal=["decline"]))
    assert [each.move for frame in peer.frames for each in frame.answers] == ["pass", "decline"]


@pytest.mark.long
@pytest.mark.parametrize(
    ("code", "kind"),
    [
        (StatusCode.ABORTED, errors.Replaced),
        (StatusCode.UNAUTHENTICATED, errors.Unauthenticated),
        (StatusCode.PERMISSION_DENIED, errors.Forbidden),
        (StatusCode.INVALID_ARGUMENT, errors.InvalidInput),
        (StatusCode.RESOURCE_EXHAUSTED, errors.OverLimit),
    ],
)
async def test_a_refusal_stops_the_bot_with_its_reason_even_while_it_writes(
    server, online, code, kind
):
    for busy_tables in range(0, 40, 2):
        _, playing = online(spy())
        peer = await server.next_peer()
        for table in range(busy_tables):
            peer.send(offers=[offer(table)], turns=[turn(table, table)])
        peer.end(code, "the reason")
        with pytest.raises(kind, match="the reason"):
            await asyncio.wait_for(playing, PATIENCE)


@pytest.mark.parametrize("code", [StatusCode.OK, StatusCode.INTERNAL, StatusCode.CANCELLED])
async def test_any_other_ending_is_tried_again(server, online, code):
    online(spy())
    (await server.next_peer()).end(code)
    assert (await server.next_peer()).frames[0].HasField("hello")


async def test_every_listed_referee_gets_one_stream_whatever_it_is_called(server, scripted, online):
    other = await scripted()
    server.others, other.others = [other.address], [server.address]
    online(spy(), f"localhost:{server.port}")
    peers = [await server.next_peer(), await other.next_peer()]
    for peer, move in zip(peers, ("pass", "decline"), strict=True):
        peer.send(offers=[offer()])
        assert (await peer.ask(turn(1, legal=[move]))).move == move
    await asyncio.sleep(RETRY_SECONDS)
    assert len(server.peers) == len(other.peers) == 1


async def test_a_bot_given_two_names_of_one_referee_does_not_evict_itself(server, online):
    _, playing = online(spy(), server.address, f"localhost:{server.port}")
    await until(lambda: server.peers)
    await asyncio.sleep(3 * RETRY_SECONDS)
    assert not playing.done()
    assert len(server.peers) <= 3
    server.peers[-1].send(offers=[offer()])
    await server.peers[-1].ask(turn(1))


async def test_a_referee_no_longer_listed_is_played_out_and_then_left(server, scripted, online):
    other = await scripted()
    server.others = [other.address]
    connection, _ = online(spy())
    first, second = await server.next_peer(), await other.next_peer()
    server.others = []
    first.send(greeting=server.greeting(), offers=[offer()])
    await first.ask(turn(1))
    second.send(offers=[offer()])
    await second.ask(turn(1))
    assert connection.open_tables == 2
    second.end()
    await until(lambda: connection.open_tables == 1)
    await asyncio.sleep(2 * RETRY_SECONDS)
    assert len(other.peers) == 1


async def test_the_given_referee_is_tried_even_when_it_is_not_listed(server, scripted, online):
    other = await scripted()
    server.others = [other.address]
    online(spy())
    first, second = await server.next_peer(), await other.next_peer()
    second.send(offers=[offer()])
    await second.ask(turn(1))
    first.end()
    assert (await server.next_peer()).open


async def test_a_leaving_bot_comes_back_for_its_table_and_waits_for_finish(server, online):
    saved = []

    class Learner(Bot):
        def move(self, view):
            return view.legal[0]

        def finish(self, outcome):
            time.sleep(0.2)
            saved.append(outcome)

    connection, playing = online(Learner)
    peer = await server.next_peer()
    server.open_tables = [1]
    peer.send(offers=[offer()])
    await peer.ask(turn(1))
    connection.leave()
    await until(lambda: peer.leaving)
    peer.end()
    peer = await server.next_peer()
    assert peer.frames[0].leaving
    peer.send(game_ends=[game_end()], match_ends=[play_pb2.MatchEnd(table=1, finished=True)])
    peer.end(StatusCode.OK)
    await asyncio.wait_for(playing, PATIENCE)
    assert len(saved) == 1


async def test_a_bot_with_no_table_and_no_referee_leaves_at_once(server, online, caplog):
    await server.stop()
    connection, playing = online(spy())
    await until(lambda: "cannot connect" in caplog.text)
    connection.leave()
    await asyncio.wait_for(playing, PATIENCE)
