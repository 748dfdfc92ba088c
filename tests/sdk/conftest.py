import asyncio
import logging
import threading

import pytest

from arena.sdk.connection import Connection
from arena.wire.endpoint import Endpoint
from tests.sdk.scripted import ScriptedReferee


@pytest.fixture
async def scripted():
    """Starts scripted referees."""
    started = []

    async def start():
        started.append(ScriptedReferee())
        await started[-1].start()
        return started[-1]

    yield start
    for each in started:
        await each.stop()


@pytest.fixture
async def server(scripted):
    return await scripted()


@pytest.fixture
async def online(server, caplog):
    """Connects a bot, and returns its connection and the task in which it plays."""
    caplog.set_level(logging.INFO, "arena.sdk")
    tasks = []

    def connect(bot_class, *addresses, token="secret", **options):
        endpoint = Endpoint(addresses or (server.address,), token)
        connection = Connection(bot_class, endpoint, **options)
        tasks.append(asyncio.create_task(connection.play()))
        return connection, tasks[-1]

    yield connect
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@pytest.fixture
def gate():
    """What a stuck bot waits for."""
    gate = threading.Event()
    yield gate
    gate.set()
