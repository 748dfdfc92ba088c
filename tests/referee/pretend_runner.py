"""A runner's part in the store, with verdicts that the test chooses."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from arena.store import Store

RUNTIME = {
    "python": "3.11.7",
    "processor": "x86_64",
    "libc": "glibc 2.36",
    "packages": {"numpy": "2.1.0"},
    "languages": {"c": {"title": "C", "version": "cc 12", "suffixes": [".c"], "main": "main"}},
    "limits": {"memory_bytes": 512 << 20, "processes": 64},
}


class PretendRunner:
    """It beats from the start of its block to the end."""

    def __init__(self, redis_url, *, problem="", runtime=RUNTIME):
        self._url, self.problem, self.runtime = redis_url, problem, runtime
        self._thread, self._leaving = ThreadPoolExecutor(1), False

    def __enter__(self):
        self.do(self._beat)
        self._beating = self._thread.submit(self.do, self._keep_beating)
        return self

    def __exit__(self, *_):
        self._leaving = True
        self._beating.result()
        self._thread.shutdown()

    def do(self, work):
        async def run():
            async with Store.at(self._url) as store:
                return await work(store)

        return asyncio.run(run())

    def judge(self, failure="", output="", **found):
        """End every trial that is waiting, and return how many there were."""

        async def work(store):
            count = 0
            await self._beat(store)
            while upload := await store.trials.claim("pretend"):
                count += 1
                await store.trials.finish(
                    "pretend", upload, failure=failure, output=output, games=(), **found
                )
            return count

        return self.do(work)

    async def _beat(self, store):
        slots = 0 if self.problem else 1
        await store.runners.beat("pretend", "here", slots, self.runtime, self.problem)

    async def _keep_beating(self, store):
        while not self._leaving:
            await self._beat(store)
            await asyncio.sleep(0.05)
        await store.runners.leave("pretend")
