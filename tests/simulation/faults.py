"""Everything that goes wrong on our side."""

import asyncio
from contextlib import suppress

from arena.errors import Unavailable
from arena.store import LEASE_SECONDS
from arena.wire.channels import SILENCE_SECONDS
from tests.service.stage import submit
from tests.simulation.bots import Sound
from tests.simulation.parts import Referee, Worker
from tests.simulation.runner import Runner

LONGEST_CUT = SILENCE_SECONDS + 3
"""To a referee that is cut off from them, bots are simply away. So a cut has to be shorter than
the season's allowance, and far enough from the next, for no sound bot to lose by it."""


class Faults:
    def __init__(self, world, only=()):
        """`only` names the kinds that are wanted, which then come thick and fast."""
        self._world = world
        self._random = world.random
        self._next_cut = 0.0
        self._over_at = 0.0
        every = [
            self.kill,
            self.freeze,
            self.drain,
            self.cut_off_from_redis,
            self.cut_off_from_bots,
            self.fail_redis,
            self.lose_replies,
            self.lose_tasks,
            self.kill_everything,
            self.drop_a_stream,
            self.rebuild,
        ]
        # A run that leaves some kinds out goes deeper into the others.
        self._kinds = self._random.sample(every, self._random.randint(3, len(every)))
        self._kinds.append(self.hold_back_a_write)
        if world.uploaded:
            self._kinds += [self.kill_a_runner, self.cut_off_a_runner, self.submit]
            self._kinds.append(self.break_a_sandbox)
        self._gap = self._random.choice([1.5, 3, 6])
        if only:
            self._kinds, self._gap = [getattr(self, name) for name in only], 3

    async def rage(self, seconds):
        """Returns when the last fault is over."""
        loop = self._world.loop
        while loop.time() < seconds:
            await asyncio.sleep(self._random.expovariate(1 / self._gap))
            fault = self._random.choice(self._kinds)
            self._world.note("fault", fault.__name__)
            fault()
        for part in self._world.parts.values():
            part.link.trap = part.link.ambush = None
            part.broken = False
        await asyncio.sleep(self._over_at - loop.time())

    def kill(self):
        part = self._victim()
        self._soon(part, lambda: part.kill(self._while()))

    def freeze(self):
        part = self._victim()
        self._soon(part, lambda: part.freeze(self._while()))

    def hold_back_a_write(self):
        """Freeze a process that has decided on a write, until the others have moved on."""
        part = self._victim()
        by_referee = self._random.choice([["begin"], ["save"], ["save"], ["finish"]])
        by_worker = self._random.sample(["absent", "advance", "finish", "place", "reap", "swap"], 3)
        scripts = {Referee: by_referee, Worker: by_worker, Runner: ["runners", *by_referee]}[
            type(part)
        ]
        self._ambush(part, scripts)

    def hold_back_a_save(self):
        if isinstance(part := self._victim(), Referee):
            self._ambush(part, ["save"])

    def drain(self):
        self._any(Referee).drain(self._while())

    def cut_off_from_redis(self):
        if not (part := self._victim()).link.cut:
            part.struck = True
            self._for_a_while(part.link, "cut", True)

    def cut_off_from_bots(self):
        self._cut_off(self._any(Referee))

    def cut_off_a_runner(self):
        self._cut_off(self._any(Runner))

    def kill_a_runner(self):
        self._any(Runner).kill(self._while())

    def break_a_sandbox(self):
        if not self._world.promises.suspects:
            self._any(Runner).broken = True

    def submit(self):
        async def send():
            with suppress(Unavailable):
                bot = self._random.choice(self._world.uploaded)
                await submit(self._world.store, bot, self._random.randrange(4))

        self._world.organiser.spawn(send())

    def fail_redis(self):
        if (server := self._world.server).state == "up":
            server.become(self._random.choice(["down", "frozen", "full", "read-only"]))
            self._world.note("redis is", server.state)
            self._world.loop.outside(self._while(), server.become, "up")

    def lose_replies(self):
        if not self._world.server.flaky and self._strike_referees():
            self._for_a_while(self._world.server, "flaky", self._random.choice([0.02, 0.1, 0.3]))

    def lose_tasks(self):
        if not self._world.lossy:
            self._for_a_while(self._world, "lossy", self._random.choice([0.3, 1.0]))

    def kill_everything(self):
        world, seconds = self._world, self._while()
        # Nothing can tell a very quick restart of everything from one of the referees alone.
        if seconds > 4 or self._strike_referees():
            for part in world.parts.values():
                part.kill(seconds + self._random.random())
            if world.server.state == "up":
                world.server.become("down")
                world.loop.outside(seconds, world.server.become, "up")

    def drop_a_stream(self):
        if quick := [bot for bot in self._world.bots.values() if type(bot) is Sound]:
            self._random.choice(quick).hang_up()

    def rebuild(self):
        async def ask():
            with suppress(Unavailable):
                await self._world.store.rebuilt_projections.ask_for()

        self._world.organiser.spawn(ask())

    def _ambush(self, part, scripts):
        def spring():
            part.struck = True
            part.freeze(self._while(LEASE_SECONDS + 2, 20))

        part.link.ambush = scripts, spring

    def _cut_off(self, part):
        world = self._world
        if world.loop.time() > self._next_cut and not (world.uploaded and world.promises.suspects):
            self._next_cut = world.loop.time() + 3 * LONGEST_CUT
            part.faltered = True
            seconds = self._random.uniform(SILENCE_SECONDS, LONGEST_CUT)
            self._for_a_while(part, "reachable", False, seconds)

    def _any(self, kind):
        parts = self._world.parts.values()
        return self._random.choice([part for part in parts if isinstance(part, kind)])

    def _victim(self):
        """By design, a match is set aside if its referee fails twice more once it is a suspect."""
        return self._any(Worker if self._world.promises.suspects else (Referee, Worker, Runner))

    def _strike_referees(self):
        if self._world.promises.suspects:
            return False
        for part in self._world.parts.values():
            part.struck = True
        return True

    def _soon(self, part, fault):
        """Now, or between two of its calls to Redis, which is where the races are."""

        def spring():
            part.struck = True
            fault()

        if self._random.random() < 0.3:
            spring()
        else:
            part.link.trap = self._random.randrange(30), spring

    def _while(self, *bounds):
        bounds = bounds or self._random.choice([(0, 2), (2, 9), (2, 9), (9, 35)])
        seconds = self._random.uniform(*bounds)
        self._over_at = max(self._over_at, self._world.loop.time() + seconds + 1)
        return seconds

    def _for_a_while(self, thing, attribute, value, seconds=None):
        before = getattr(thing, attribute)
        setattr(thing, attribute, value)
        self._world.loop.outside(seconds or self._while(), setattr, thing, attribute, before)
