"""Plays the bot in a Python file at one table, and exits: `play.py FILE`."""

import asyncio
import os
import sys

from arena.errors import ArenaError
from arena.sdk import Failure, load_bot
from arena.sdk.connection import Connection
from arena.sdk.running import bots_endpoint

_POLL_SECONDS = 0.005


async def play_once(connection: Connection) -> None:
    playing = asyncio.create_task(connection.play())
    while not connection.open_tables and not playing.done():
        await asyncio.wait([playing], timeout=_POLL_SECONDS)
    connection.leave()
    await playing
    os._exit(0)  # The next game waits for this, so Python is not left to tidy up.


def main(file: str) -> None:
    try:
        asyncio.run(play_once(Connection(load_bot(file), bots_endpoint())))
    except ArenaError as error:
        if error.__cause__:
            print(Failure.of(error.__cause__).traceback, end="", file=sys.stderr)
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1])
