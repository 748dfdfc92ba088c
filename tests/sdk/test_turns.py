"""From a frame of turns to the bot's threads, and back."""

import threading
import time

from arena.sdk import Bot, Move
from arena.sdk import threads as threads_module
from arena.v1 import play_pb2
from tests.sdk.scripted import DEAL, bid, game_end, offer, turn
from tests.sdk.spy import STUCK, seated, spy
from tests.waiting import until


async def test_a_bot_sees_its_turn_and_its_games_end(server, online):
    Spy = spy()
    peer = await seated(server, online, Spy)
    bids = [play_pb2.BidRange(low=250, high=270, step=10)]
    answer = await peer.ask(turn(7, seat=2, legal=["pass"], bids=bids, time_charged=0.25))
    peer.send(game_ends=[game_end(seat=2, events=[bid(270)])] * 2)
    await peer.ask(turn(8, game=2, seat=2))

    (bot, view, thread), (next_bot, _, _) = Spy.calls
    assert answer.move == "bid 270"
    assert (view.seat, view.hand, view.time_charged) == (2, ("AS", "9C"), 0.25)
    assert view.legal == (Move.PASS, "bid 250", "bid 260", "bid 270")
    assert thread is not threading.current_thread()
    assert (bot.sitting.match, bot.sitting.players) == ("m1", ("ann", "bob"))
    assert (bot.sitting.game, next_bot.sitting.game) == (1, 2)
    await until(lambda: Spy.outcomes)
    ((finished, outcome),) = Spy.outcomes
    assert finished is bot
    assert (outcome.won, outcome.scores, outcome.news) == (True, (1510, -250), (bid(270),))


async def test_each_table_gets_a_nonce_of_its_own(server, online):
    peer = await seated(server, online, spy(), tables=3)
    await until(lambda: len(peer.readies) == 3)
    assert [ready.table for ready in peer.readies] == [1, 2, 3]
    assert len({ready.nonce for ready in peer.readies if len(ready.nonce) >= 16}) == 3


async def test_quick_answers_share_frames(server, online):
    peer = await seated(server, online, spy(), tables=500)
    peer.send(turns=[turn(number, number) for number in server.open_tables])
    await until(lambda: len(peer.answers) == 500)
    assert len(peer.frames) < 250


async def test_stuck_tables_hold_up_no_answer_before_or_behind_them(server, online, gate):
    Spy = spy(gate)
    peer = await seated(server, online, Spy, tables=4)
    peer.send(turns=[turn(1, 1), turn(2, 2, hand=STUCK), turn(3, 3, hand=STUCK), turn(4, 4)])
    await until(lambda: peer.answers.keys() == {1, 4})
    assert Spy.calls[-1][1].time_left < 11 - 0.05, "the wait in our queue is taken off"
    gate.set()
    await until(lambda: len(peer.answers) == 4)


async def test_a_finished_answer_does_not_wait_for_the_last_turn_of_its_frame(server, online, gate):
    peer = await seated(server, online, spy(gate), tables=2)
    peer.send(turns=[turn(1, 1), turn(2, 2, hand=STUCK)])
    await until(lambda: peer.answers.keys() == {1})


async def test_a_move_that_never_returns_is_shown_and_its_seat_goes_on(
    server, online, gate, caplog
):
    Spy = spy(gate)
    peer = await seated(server, online, Spy)
    peer.send(turns=[turn(1, hand=STUCK)])
    await until(lambda: Spy.calls)
    await peer.ask(turn(2, events=[bid(250)]))
    (stuck, _, _), (fresh, view, _) = Spy.calls
    assert fresh is not stuck
    assert view.news == view.events == (DEAL, bid(250))
    assert "seat 0: its last move has not returned" in caplog.text
    assert "gate.wait()" in caplog.text


async def test_a_game_that_ends_during_a_move_is_finished_after_it(server, online, gate, caplog):
    Spy = spy(gate)
    peer = await seated(server, online, Spy)
    peer.send(turns=[turn(1, hand=STUCK)])
    await until(lambda: Spy.calls)
    peer.send(game_ends=[game_end(forfeit="too slow")])
    await until(lambda: "has not returned" in caplog.text)
    assert not Spy.outcomes
    gate.set()
    await until(lambda: Spy.outcomes)
    assert [(bot, end.forfeit) for bot, end in Spy.outcomes] == [(Spy.calls[0][0], "too slow")]


async def test_a_turn_that_ran_out_in_the_queue_is_skipped_but_its_news_is_not(
    server, online, gate, monkeypatch, caplog
):
    monkeypatch.setattr(threads_module, "MOST_THREADS", 1)
    Spy = spy(gate)
    peer = await seated(server, online, Spy, tables=2)
    peer.send(turns=[turn(1, 1, hand=STUCK), turn(2, 2)])
    await until(lambda: "turns must wait" in caplog.text)
    peer.send(offers=[offer(3)], turns=[turn(3, 2, events=[bid(250)])])
    await until(lambda: len(peer.readies) == 3)
    gate.set()
    await peer.answer_to(3)
    assert peer.answers.keys() == {1, 3}
    assert [view.news for _, view, _ in Spy.calls] == [(DEAL,), (DEAL, bid(250))]


async def test_a_bot_that_is_always_slow_comes_to_have_a_thread_for_each_table(server, online):
    together = []

    class Ponderer(Bot):
        thinking = set()  # noqa: RUF012

        def move(self, view):
            self.thinking.add(self)
            time.sleep(0.1)
            together.append(len(self.thinking))
            self.thinking.remove(self)
            return view.legal[0]

    peer = await seated(server, online, Ponderer, tables=8)
    for first in range(0, 200, 10):
        peer.send(turns=[turn(first + table, table) for table in server.open_tables])
        for table in server.open_tables:
            await peer.answer_to(first + table)
        if 8 in together:
            break
    assert 8 in together


async def test_errors_are_answers_that_fit_the_frame_limit(server, online, caplog):
    class Broken(Bot):
        def move(self, view):
            raise KeyboardInterrupt("🂡" * 1000)

    peer = await seated(server, online, Broken, tables=1500)
    peer.send(turns=[turn(number, number) for number in server.open_tables])
    await until(lambda: sum(len(frame.answers) for frame in peer.frames) == 1500)
    assert peer.answers[1].error.startswith("KeyboardInterrupt: 🂡")
    assert caplog.text.count("Traceback") == 1

    peer.end()
    peer = await server.next_peer()
    peer.send(turns=[turn(number, number) for number in server.open_tables])
    await until(lambda: sum(len(frame.answers) for frame in peer.frames) == 1500)


async def test_what_cannot_be_read_harms_no_other_table(server, online, caplog):
    peer = await seated(server, online, spy(), tables=2)
    strange = offer(3)
    strange.rules.seats = 9
    from_the_future = turn(3, 2)
    from_the_future.events += ", 1 sneeze 3"
    peer.send(
        offers=[strange],
        faults=[play_pb2.Fault(table=9)],
        game_ends=[game_end(9)],
        turns=[turn(1, 9), turn(2, 1, legal=["shuffle"]), from_the_future],
        match_ends=[play_pb2.MatchEnd(table=9)],
    )
    assert (await peer.answer_to(3)).move == "play 9C"
    assert "table 9 was not offered" in peer.answers[1].error
    assert "'shuffle' is not a move" in peer.answers[2].error
    assert [ready.table for ready in peer.readies] == [1, 2]
    assert "cannot play match m1" in caplog.text


async def test_many_bots_share_a_loops_threads_and_leave_none_behind(server, online):
    Spy = spy()
    tasks = [online(Spy, token=f"bot-{number}")[1] for number in range(30)]
    for _ in tasks:
        peer = await server.next_peer()
        peer.send(offers=[offer()])
        await peer.ask(turn(1))
    threads = {thread for _, _, thread in Spy.calls}
    assert len(threads) < 5
    for task in tasks:
        task.cancel()
    await until(lambda: not any(thread.is_alive() for thread in threads))
