"""Referees and workers: the real ones, but for gRPC and Celery's transport."""

import asyncio
from contextlib import suppress

from arena.errors import ArenaError
from arena.service.access import identify
from arena.service.setup import wait_for_store
from arena.service.tasks import Task, TaskSender, WorkerLoop
from arena.settings import Settings
from arena.store import Store
from arena.store.database import Database
from arena.store.workers import BROKER_PREFIX, QUEUE
from arena.wire.channels import PING_SECONDS
from referee.calls.context import caller
from referee.calls.play import PlayService
from referee.tables.lease_keeper import LeaseKeeper
from referee.tables.live_tables import LiveTables
from tests.simulation.loop import Process
from tests.simulation.server import Link


class Part(Process):
    """One run of a program, from its start to its death."""

    def __init__(self, world, name):
        super().__init__(name)
        self.world = world
        self.reachable = True
        """Whether its streams can carry anything."""
        self.link = Link(world)
        self._database = Database(self.link)
        self.store = Store(self._database)
        self.sender = TaskSender(self.store, self._send)
        self.spawn(self.main())

    def kill(self, down_for):
        if not self.dead:
            self.dead = True
            self.world.note("dies", self.name)
            self.world.loop.outside(down_for, self.world.start, type(self), self.name)

    def freeze(self, seconds):
        if not self.frozen:
            self.frozen = True
            self.world.note("freezes", self.name)
            self.world.loop.outside(seconds, self.thaw)

    async def _send(self, task):
        random, push = self.world.random, ("LPUSH", BROKER_PREFIX + QUEUE, task.value)
        if random.random() >= self.world.lossy:
            await self._database.call(*push)
            return
        for _ in range(random.choice([0, 1, 2])):  # Lost, late or doubled.
            self.world.loop.outside(
                random.uniform(0, 3), self.world.server.apply_late, [(push, {})]
            )


class Worker(Part):
    async def main(self):
        await wait_for_store(self.store)
        worker_loop = WorkerLoop(self.store, self.name, self.sender.request, Settings())
        for chore in (self.sender.run, worker_loop.keep_beating, worker_loop.keep_reconciling):
            self.spawn(chore())
        while True:
            try:
                task = await self.link.block(1, "RPOP", BROKER_PREFIX + QUEUE)
            except Exception:
                await asyncio.sleep(0.5)
                continue
            if task:
                await worker_loop.do(Task(task))


class Referee(Part):
    def __init__(self, world, name):
        super().__init__(world, name)
        self.host = None
        self.draining = False
        self.faltered = False
        """Whether it has been cut off from its runners."""
        self.struck = False
        """Whether it has had a fault of its own, which its matches may be suspected of causing."""

    async def main(self):
        await wait_for_store(self.store)
        live = LiveTables(self.name)
        self._service = PlayService(self.store, live)
        self.host = LeaseKeeper(self.store, live, self.sender.request)
        self.world.hosts[self.host.id] = self
        self.spawn(self.sender.run())
        await self.host.run()

    def drain(self, down_for):
        async def stop():
            await self.host.drain()
            await asyncio.sleep(0.05)
            self.kill(down_for)

        if self.host and not self.draining:
            self.draining = True
            self.spawn(stop())

    def dial(self, token, *runner):
        """A new stream, from a bot or else that runner, or None if nothing answers."""
        if self.dead or self.frozen or not self.host:
            return None
        if not all(end.reachable for end in (self, *runner)):
            return None
        stream = Stream(self, *runner)
        self.spawn(self._serve(stream, token))
        return stream

    async def _serve(self, stream, token):
        with suppress(ArenaError):
            caller.set(await identify(self.store, token))
            await self._service.Play(None, stream)
        stream.hang_up()


class Stream:
    """To the referee it is gRPC's context. None, read at either end, is the end of the stream."""

    def __init__(self, referee, *runner):
        self._ends = referee, *runner
        self._referee = referee
        self._world = world = referee.world
        self._latency = world.random.uniform(0.0005, 0.01)
        self._patience = world.random.uniform(PING_SECONDS, 2 * PING_SECONDS)
        self._silent = 0.0
        self._open = True
        self._to_referee = asyncio.Queue()
        self.to_bot = asyncio.Queue()
        self._keep_alive()

    async def send_initial_metadata(self, metadata):
        pass

    async def read(self):
        return await self._to_referee.get()

    async def write(self, frame):
        self._world.overhear(self._referee, frame)
        self._carry(self.to_bot, frame)

    def send(self, frame):
        self._carry(self._to_referee, frame)

    def hang_up(self):
        self._carry(self.to_bot, None)
        self._carry(self._to_referee, None)
        self._open = False

    def _carry(self, queue, frame):
        # A cut always outlasts keepalive, so a stream that has met one is beyond saving.
        if self._open and (all(end.reachable for end in self._ends) or frame is None):
            self._world.loop.outside(self._latency, queue.put_nowait, frame)

    def _keep_alive(self):
        silent = any(end.frozen or not end.reachable for end in self._ends)
        self._silent = self._silent + 0.25 if silent else 0
        if any(end.dead for end in self._ends) or self._silent > self._patience:
            self.hang_up()
        elif self._open:
            self._world.loop.outside(0.25, self._keep_alive)
