"""Many random bots in one process: `python -m benchmarks.crowd URL TABLES FILE_OF_TOKENS`."""

import asyncio
import sys
from pathlib import Path

import uvloop

from arena.process import collect_seldom
from arena.sdk.connection import Connection
from arena.wire.endpoint import Endpoint
from sample_bots.random_bot import RandomBot

_APART_SECONDS = 0.01
"""About what it takes the referee to sign two bots in."""


async def play(url: str, tables: int, tokens: list[str]) -> None:
    collect_seldom()
    async with asyncio.TaskGroup() as bots:
        for token in tokens:
            bots.create_task(Connection(RandomBot, Endpoint.at(url, token), tables=tables).play())
            await asyncio.sleep(_APART_SECONDS)


if __name__ == "__main__":
    uvloop.run(play(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]).read_text().split()))
