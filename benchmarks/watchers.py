"""What 500 people watching the dashboard cost a referee that is playing flat out."""

import asyncio
import json
import re
import time
from collections import Counter
from contextlib import closing
from itertools import cycle, islice
from random import Random
from urllib.parse import urlsplit

import psutil

from benchmarks.fetching import fetch
from benchmarks.season import NAME, Season, Spell, season
from benchmarks.stack import say

_WARM_UP_SECONDS, _SETTLING_SECONDS = 3, 2
_TURNS = 8
_PAGES = ("/", f"/leagues/{NAME}", f"/seasons/{NAME}", *[""] * 7)
"""What each ten watch. Seven of them watch a table."""
_SECONDS_A_DEAL = 30
"""A table shows a deal in about twice this, so these watchers ask more than people do."""
_HEADERS = "Host: arena\r\nAccept-Encoding: gzip\r\nConnection: close\r\n"
_LATEST = re.compile(rb'data-latest=\\"([0-9]+/[0-9]+)')


def run(seconds: float = 48, watchers: int = 500, tables: int = 512) -> dict[str, object]:
    """`ours` is moves a second with the watchers, and `baseline` without. They take turns."""
    say("The season ...")
    with season() as played:
        played.start_duel(tables)
        time.sleep(_WARM_UP_SECONDS)
        # Not counted, since the dashboard loads some of its code when it is first needed.
        _Crowd(played, watchers).turn(_SETTLING_SECONDS)
        crowd = _Crowd(played, watchers)
        spells = [crowd.turn(seconds / _TURNS / 2) for _ in range(_TURNS)]
        failures = played.failures()
    alone, watched = map(Spell.total, zip(*spells, strict=True))
    ours, baseline = watched.moves / watched.seconds, alone.moves / alone.seconds
    return {
        "ours": round(ours),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 3),
        "referee_us_a_move": {
            "ours": watched.each_move(watched.referee_cpu),
            "baseline": alone.each_move(alone.referee_cpu),
        },
        "dashboard_cores": round(crowd.dashboard_cpu / watched.seconds, 3),
        "watchers_cores": round(crowd.own_cpu / watched.seconds, 3),
        "received": crowd.received,
        "failures": failures,
    }


class _Crowd:
    """Watchers that ask what browsers do, over bare sockets, to take little of the machine."""

    def __init__(self, played: Season, size: int) -> None:
        self.received: Counter[str] = Counter()
        self.dashboard_cpu = self.own_cpu = 0.0
        self._latest: dict[str, str] = {}
        """The deal that the stream of each table has last named."""
        self._played, self._size, self._random = played, size, Random(1)
        self._site = urlsplit(played.arena.stack.layout.http)
        self._dashboard = psutil.Process(played.arena.pids()["dashboard"][0])

    def turn(self, seconds: float) -> tuple[Spell, Spell]:
        """Without the watchers, and with them. The first is on both sides, since speed drifts."""
        before, watched = self._played.watch(seconds / 2), asyncio.run(self._watch(seconds))
        time.sleep(_SETTLING_SECONDS / 2)
        return Spell.total([before, self._played.watch(seconds / 2)]), watched

    async def _watch(self, seconds: float) -> Spell:
        live = json.loads(await asyncio.to_thread(fetch, f"{self._site.geturl()}/api/live"))
        matches = cycle(each["id"] for each in live["playing"])
        pages = islice(cycle(_PAGES), self._size)
        paths = [path or f"/matches/{next(matches)}/live" for path in pages]
        streams = await asyncio.gather(*(self._ask(f"/events{path}?html=1") for path in paths))
        async with asyncio.TaskGroup() as group:
            listening = zip(paths, streams, strict=True)
            tasks = [group.create_task(self._listen(path, *stream)) for path, stream in listening]
            tasks += [group.create_task(self._draw(path)) for path in paths if "/matches/" in path]
            await asyncio.sleep(_SETTLING_SECONDS)
            self._count_cpu(-1)
            spell = await asyncio.to_thread(self._played.watch, seconds)
            self._count_cpu(1)
            for task in tasks:
                task.cancel()
        return spell

    def _count_cpu(self, sign: int) -> None:
        self.dashboard_cpu += sign * sum(self._dashboard.cpu_times()[:2])
        self.own_cpu += sign * time.process_time()

    async def _listen(
        self, path: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        try:
            while data := await reader.read(1 << 20):
                self.received["events"] += data.count(b"\r\ndata: ")
                if latest := _LATEST.search(data):
                    self._latest[path] = latest[1].decode()
            raise RuntimeError("the dashboard ended a stream")
        finally:
            writer.close()

    async def _draw(self, path: str) -> None:
        await asyncio.sleep(self._random.uniform(0, _SECONDS_A_DEAL))
        while True:
            if latest := self._latest.get(path):
                reader, writer = await self._ask(f"/api{path}/{latest}")
                with closing(writer):
                    await reader.read()
                self.received["deals"] += 1
            await asyncio.sleep(_SECONDS_A_DEAL)

    async def _ask(self, path: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        reader, writer = await asyncio.open_connection(self._site.hostname, self._site.port)
        writer.write(f"GET {path} HTTP/1.1\r\n{_HEADERS}\r\n".encode())
        status = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
        if status != "200":
            raise RuntimeError(f"{path} answered {status}")
        return reader, writer
