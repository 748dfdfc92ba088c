"""A bot that is given all its waiting turns at once."""

from types import SimpleNamespace

import pytest

from arena.errors import InvalidInput
from arena.match import Conditions
from arena.rules import GAMES, Move, cards
from arena.sdk import Bot, Seat, Sitting, prepare
from tests.sdk.scripted import DEAL, bid, game_end, turn
from tests.sdk.spy import STUCK, seated
from tests.waiting import until


def batching(gate=None):
    class Batching(Bot):
        calls, outcomes = [], []

        @classmethod
        def move_many(cls, turns):
            cls.calls.append(turns)
            if turns[0][1].hand == (STUCK,):
                gate.wait()
            return [view.legal[bot.sitting.seat] for bot, view in turns]

        def finish(self, outcome):
            self.outcomes.append(outcome)

    return Batching


def alone(bot_class):
    """Its answer at a local table."""
    prepare(bot_class)
    seat = Seat(bot_class, Sitting("m1", 1, 1, GAMES["partnership"], Conditions(), ("a", "b"), 1))
    seat.follow([DEAL])
    return seat.answer(cards("AS 9C"), (Move("play AS"), Move("play 9C")), 1.0, 0.0)


async def test_turns_gather_while_a_call_runs_and_each_gets_its_own_move(server, online, gate):
    Batching = batching(gate)
    peer = await seated(server, online, Batching, tables=6)
    peer.send(turns=[turn(1, 1, hand=STUCK), turn(2, 2)])
    peer.send(turns=[turn(3, 3, seat=1), turn(4, 4), turn(5, 5)])
    peer.send(turns=[turn(6, 6, seat=1), turn(7, 4, [bid(250)])], game_ends=[game_end(5)])
    await until(lambda: Batching.outcomes)
    gate.set()
    await peer.answer_to(7)
    assert [len(turns) for turns in Batching.calls] == [2, 3]
    moves = {number: answer.move[-2:] for number, answer in peer.answers.items()}
    assert moves == {1: "AS", 2: "AS", 3: "9C", 6: "9C", 7: "AS"}
    assert Batching.calls[1][-1][1].news == (DEAL, bid(250))


async def test_a_call_that_outlasts_its_clock_is_shown_and_left_behind(
    server, online, gate, caplog
):
    Batching = batching(gate)
    peer = await seated(server, online, Batching)
    peer.send(turns=[turn(1, hand=STUCK, time_left=0)])
    await until(lambda: Batching.calls)
    assert (await peer.ask(turn(2, events=[bid(250)]))).move == "play AS"
    [(stuck, _)], [(fresh, _)] = Batching.calls
    assert fresh is not stuck
    assert "gate.wait()" in caplog.text


async def test_a_seat_that_fails_to_start_fails_alone(server, online):
    class Fussy(batching()):
        def start(self):
            assert self.sitting.seat, "not there"

    peer = await seated(server, online, Fussy, tables=2)
    peer.send(turns=[turn(1, 1), turn(2, 2, seat=1)])
    assert (await peer.answer_to(2)).move == "play 9C"
    assert "not there" in peer.answers[1].error


def test_at_a_local_table_it_is_given_one_turn_and_a_subclass_may_go_back_to_move():
    class Careful(batching()):
        def move(self, view):
            return f"{super().move(view)}!"

    assert alone(batching()) == "play 9C"
    assert alone(Careful) == "play 9C!"


@pytest.mark.parametrize(
    ("think", "error"),
    [
        (lambda: None, "move_many() returned None, not a list"),
        (lambda: Move.PASS, "move_many() returned an object of type Move, not a list"),
        (lambda: ["pass"] * 2, "move_many() must return a move a turn: 1, not 2"),
        (lambda: [3], "move_many() returned an object of type int, not a Move"),
        (lambda: (1 / 0 for _ in "x"), "ZeroDivisionError"),
    ],
)
def test_what_is_not_a_move_for_each_turn_is_an_error(think, error):
    class Wrong(Bot):
        move_many = classmethod(lambda cls, turns: think())

    assert error in alone(Wrong).error


def test_it_must_be_a_class_method():
    class Forgetful(Bot):
        def move_many(self, turns): ...

    with pytest.raises(InvalidInput, match="put @classmethod above it"):
        prepare(Forgetful)


class Last(Bot):
    def move(self, view):
        return view.legal[-1]


@pytest.mark.parametrize(
    "inherited",
    [
        lambda parent, turns: [bot.move(view) for bot, view in turns],
        lambda parent, turns: (bot.move(view) for bot, view in turns),
        lambda parent, turns: parent.move_many(turns),
    ],
)
def test_it_may_call_the_move_that_it_inherits(inherited):
    calls = []

    class Once(Last):
        @classmethod
        def move_many(cls, turns):
            calls.append("once")
            return inherited(super(), turns)

    class Twice(Once):
        @classmethod
        def move_many(cls, turns):
            calls.append("twice")
            return inherited(super(), turns)

    class Empty(Bot):
        @classmethod
        def move_many(cls, turns):
            return inherited(super(), turns)

    bot, view = Once(), SimpleNamespace(legal=["pass"])
    assert (alone(Twice), bot.move(view), bot.move(view)) == ("play 9C", "pass", "pass")
    assert calls == ["twice", "once", "once", "once"]
    assert "Empty.move_many calls move, but inherits none" in alone(Empty).error
