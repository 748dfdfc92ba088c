"""A runner with no sandboxes. It referees by the real code, and has a stand-in for its relay."""

import asyncio
import secrets
from contextlib import suppress
from types import SimpleNamespace

from arena.errors import Unavailable
from arena.service.setup import wait_for_store
from arena.service.tasks import Task
from arena.v1 import play_pb2
from arena.wire.turns import Answer
from tests.simulation.parts import Part
from workers.runner.jobs import Jobs

_RUNTIME = {"samples": {}}


class _Jobs(Jobs):
    def __init__(self, runner):
        super().__init__(runner.id, runner.store, None, asyncio.Event(), runner.sender.request)
        self._part = runner

    async def _open_seats(self, assignment, slot, bot, offer, stack):
        offer.table = assignment.lease.fence
        return _Seats(self._part, self._part.world.bots[bot], offer)


class _Seats:
    """What they are told is held to the same promises as a referee's frames."""

    def __init__(self, runner, bot, offer):
        self._runner, self._bot, self._table = runner, bot, offer.table
        runner.world.overhear(runner, play_pb2.PlayResponse(offers=[offer]))

    async def answer(self, turn):
        runner, told = self._runner, self._told("turns", turn.to_wire())
        if runner.broken:
            runner.broken, runner.faltered = False, True
            raise Unavailable("a sandbox was killed from outside")
        seconds, [answer] = self._bot.think(told)
        await asyncio.sleep(seconds)
        return Answer(answer["move"], "", seconds)

    def given_back(self, turn):
        return 0.0

    async def finish(self, end):
        self._told("game_ends", end)

    def _told(self, field, message):
        message.table = self._table
        self._runner.world.overhear(self._runner, play_pb2.PlayResponse(**{field: [message]}))
        return message


class Runner(Part):
    def __init__(self, world, name):
        super().__init__(world, name)
        self.id = secrets.token_hex(4)
        self.slots = world.random.randint(1, 3)
        self.faltered = False
        """Whether it has failed and lived, which its matches may be suspected of causing."""
        self.broken = False
        """Whether its next sandbox fails."""
        world.runners[self.id] = self

    def freeze(self, seconds):
        self.faltered = True
        super().freeze(seconds)

    async def main(self):
        await wait_for_store(self.store)
        self.spawn(self._beat())
        self.spawn(self._hold_trials())
        self.spawn(self.sender.run([Task.PLACE, Task.RATE]))
        jobs, after = _Jobs(self), 0
        while True:
            for match in await self._patiently(self.store.runners.assigned, self.id, after, 1):
                after = match.lease.fence
                if not match.referee:
                    self.spawn(jobs.play(match, SimpleNamespace(core_lock=asyncio.Lock())))
                    continue
                for bot in sorted(match.uploads):
                    self.spawn(self._play_for(bot, match))

    async def _beat(self):
        while True:
            await self._patiently(self.store.runners.beat, self.id, self.id, self.slots, _RUNTIME)
            await asyncio.sleep(1)

    async def _hold_trials(self):
        trials = self.store.trials
        while True:
            trial = await self._patiently(trials.claim, self.id)
            await asyncio.sleep(self.world.random.uniform(2, 4))
            if trial:
                verdict = {"failure": "", "output": "", "games": ()}
                await self._patiently(trials.finish, self.id, trial, **verdict)

    async def _play_for(self, bot, match):
        runners = self.store.runners
        ticket = await self._patiently(runners.ticket, match.lease, bot)
        while await self._patiently(runners.holds, match.lease):
            stream = self.world.parts[match.referee].dial(ticket, self)
            if stream and await self._play(self.world.bots[bot], stream):
                return
            await asyncio.sleep(0.25)

    async def _play(self, bot, stream):
        """Returns whether the match was offered."""
        offered = False
        stream.send(play_pb2.PlayRequest(hello={}))
        while (frame := await stream.to_bot.get()) is not None:
            for offer in frame.offers:
                offered = True
                stream.send(play_pb2.PlayRequest(readies=[{"table": offer.table}]))
            for turn in frame.turns:
                seconds, [answer] = bot.think(turn)
                # Starting a sandbox may take longer than the seat has, and is off the clock.
                start_up = self.world.random.choice([0.1, 0.1, 0.1, 4]) if turn.from_start else 0
                await asyncio.sleep(start_up + seconds)
                answer |= {"turn": turn.id, "time_taken": seconds}
                stream.send(play_pb2.PlayRequest(answers=[answer]))
        return offered

    async def _patiently(self, call, *arguments, **options):
        while True:
            with suppress(Unavailable):
                return await call(*arguments, **options)
            await asyncio.sleep(0.25)
