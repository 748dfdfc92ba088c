"""A runner with no sandboxes: the test says which streams it opens, and what they answer."""

import asyncio
import threading
from contextlib import ExitStack

from arena.store import Store
from tests.referee.raw_bot import RawBot, first_legal
from tests.service.stage import upload
from tests.waiting import eventually


def on_store(service, call):
    async def run():
        async with Store.at(service.redis.url) as store:
            return await call(store)

    return asyncio.run(run())


def give_upload(service, name, **details):
    """Returns the upload."""

    async def give(store):
        return await upload(store, (await store.bots.named(name)).id, **details)

    return on_store(service, give)


def retire(service, name):
    async def mark(store):
        await store.uploads.retire((await store.bots.named(name)).id)

    on_store(service, mark)


class StandInRunner(ExitStack):
    def __init__(self, service, slots=2):
        super().__init__()
        self._service, self._slots, self._seen = service, slots, 0
        self._stopped = threading.Event()
        self._heart = threading.Thread(target=self._beat)
        self._heart.start()
        self.callback(self.leave)

    def leave(self):
        self._stopped.set()
        self._heart.join()
        on_store(self._service, lambda store: store.runners.leave("stand-in"))

    def next_match(self):
        def look(store):
            return store.runners.assigned("stand-in", self._seen)

        assignment = eventually(lambda: on_store(self._service, look), "an assignment")[0]
        self._seen = assignment.lease.fence
        return assignment

    def seat(self, assignment, bot, script=first_legal, **options):
        """A stream for the bot in that match, not yet connected."""

        async def draw(store):
            id = (await store.bots.named(bot.name)).id
            return await store.runners.ticket(assignment.lease, id)

        seat = RawBot(
            bot.name, on_store(self._service, draw), assignment.referee, script, **options
        )
        self.callback(lambda: seat.stream and seat.stream.cut())
        return seat

    def _beat(self):
        def beat(store):
            return store.runners.beat("stand-in", "stand-in", self._slots, {})

        on_store(self._service, beat)
        while not self._stopped.wait(0.5):
            on_store(self._service, beat)
