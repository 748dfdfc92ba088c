"""Small bots in real sandboxes, and the turns of a game to put to them."""

import asyncio
import os
import textwrap
from contextlib import aclosing
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from arena.files.languages import language_of, languages
from arena.local.trial import hold_trial
from arena.match import Dealing, Player, Terms, TimedGame
from arena.programs.seat import ProgramSeat
from arena.rules import GAMES
from arena.sandbox import Runtime, SandboxLauncher, SandboxLimits, Slot, prepare_upload, probe
from arena.settings import cache_folder
from arena.v1 import play_pb2
from arena.wire.terms import conditions_to_wire, rules_to_wire
from arena.wire.turns import Turn, game_end
from tests.needs import lacking

TABLE = 77
TERMS = Terms("m1", GAMES["single-pack"], (Player("ada"), Player("bob")), games=1)
OFFER = play_pb2.Offer(
    table=TABLE,
    match=TERMS.match,
    rules=rules_to_wire(TERMS.rules),
    conditions=conditions_to_wire(TERMS.conditions),
    players=["ada", "bob"],
)

_PRELUDE = """\
import os, socket, sys, threading, time
from arena.sdk import Bot

def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass
"""

_BY_HAND = """\
import grpc, queue
from arena.v1.play_pb2 import *

PATH = os.environ["ARENA_URL"].removeprefix("unix:")
PLAY = "/arena.v1.PlayService/Play"
channel = grpc.insecure_channel(os.environ["ARENA_URL"])

class Line:
    def __init__(self, token=os.environ["ARENA_TOKEN"], **options):
        self.out = queue.SimpleQueue()
        call = channel.stream_stream(PLAY, response_deserializer=PlayResponse.FromString)
        metadata = [("authorization", f"Bearer {token}")]
        self.frames = call(iter(self.out.get, None), metadata=metadata, **options)
        self.send(hello=Hello())

    def send(self, **fields):
        self.out.put(PlayRequest(**fields).SerializeToString())

    def turn(self, hear=lambda frame: None):
        for frame in self.frames:
            hear(frame)
            for offer in frame.offers:
                self.send(readies=[Ready(table=offer.table)])
            for turn in frame.turns:
                return turn

    def answer(self, turn):
        self.send(answers=[Answer(turn=turn.id, move=turn.legal[0])])
"""


@cache
def working_runtime():
    """The one that runners use, which is built only once."""
    runtime = Runtime(cache_folder() / "runtime")
    if reason := asyncio.run(probe(runtime, SandboxLimits())):
        lacking(reason)
    return runtime


def by_hand(code):
    """A bot that speaks the protocol itself, through `Line`."""
    return f"{_BY_HAND}\n{textwrap.dedent(code)}\ntime.sleep(60)\n"


def moving(code, more=""):
    """A bot that runs this code at each turn, and then makes the first legal move."""
    body = textwrap.indent(textwrap.dedent(code), " " * 8)
    rest = textwrap.indent(textwrap.dedent(more), " " * 4)
    return f"class B(Bot):\n    def move(self, view):\n{body}\n        return view.legal[0]\n{rest}"


class Bench:
    def __init__(self, runtime, folder: Path, stack):
        self.runtime, self.folder, self._stack = runtime, folder, stack
        self.core = max(os.sched_getaffinity(0))
        self.sockets = folder / ("long" * 30)
        self.sockets.mkdir()

    async def game(self, code, name="bot.py", **limits):
        self.slot = self.new_slot(**limits)
        self._stack.push_async_callback(self.slot.aclose)
        return self.game_of(await self.prepared(self.slot, code, name))

    def game_of(self, bot):
        """On the slot of the last game."""
        seat = ProgramSeat(SandboxLauncher(self.slot, bot), "ada")
        self._stack.push_async_callback(seat.close)
        return Game(seat, bot)

    async def trial(self, code, seconds=(60, 0), name="bot.py", **limits):
        """By default only its openings, which decide it."""
        async with aclosing(self.new_slot(**limits)) as slot:
            bot = await self.prepared(slot, code, name)
        return await asyncio.to_thread(
            hold_trial, self.new_slot(**limits), bot, "ada", "ab" * 32, seconds
        )

    async def prepared(self, slot, code, name="bot.py"):
        (folder := Path(mkdtemp(dir=self.sockets), "bot")).mkdir()
        prelude = _PRELUDE if name == "bot.py" else ""
        (folder / name).write_text(f"{prelude}{textwrap.dedent(code)}")
        return await prepare_upload(slot, folder, name, language_of(name, languages()))

    def new_slot(self, **limits):
        return Slot(self.core, self.runtime, SandboxLimits(**limits), self.sockets)


class Game:
    """The sandbox has seat 0, and the other seat makes the first legal move."""

    def __init__(self, seat, bot):
        self.seat, self.bot = seat, bot
        self.timed = TimedGame(TERMS, Dealing.from_seed(1, 2), 1)
        self.timed.deal()

    async def turn(self, seconds=30.0, any_move=False):
        timed = self.timed
        while timed.seat != 0:
            timed.answer(timed.game.legal[0], 0)
        turn = Turn.next_in(timed)
        turn.time_left = seconds
        answer = await self.seat.answer(OFFER, turn)
        assert any_move or not answer.move or answer.move == timed.game.legal[0]
        timed.answer(timed.game.legal[0], 0)
        return answer

    async def finish(self):
        self.timed.award([1], "enough")
        await self.seat.finish(game_end(self.timed, 0, table=TABLE))
        await self.seat.close()
