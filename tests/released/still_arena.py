"""A release's sample arena, with its calls and its pages served, in which no time passes.

It has no worker and no bot, so the same requests always get answers of the same shape. It is a
process of its own, since what it logs would mix with what the commands print.
"""

import asyncio
import json
import re
import socket
import sys
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import grpc
import uvicorn

from arena.dashboard.app import create_app
from arena.match import Dealing
from arena.rules import GAMES
from arena.service.access import ORGANISER
from arena.service.backup import restore
from arena.service.play import challenges
from arena.service.practice import tables
from arena.service.rating import reviews
from arena.service.tasks import Task
from arena.store import Store
from arena.store.database import Database, connect
from arena.store.upload_folder import UploadFolder
from referee.calls.interceptor import AuthInterceptor
from referee.calls.services import add_store_services
from tests.harness import Part, RedisServer
from tests.released import reports
from tests.service.stage import Stage, play_a_deal
from tests.waiting import PATIENCE, eventually

_RUNTIME = {
    "python": "3",
    "packages": {"numpy": "2"},
    "limits": {"memory_bytes": 1},
    "languages": {"c": {"title": "C", "suffixes": [".c"]}},
}


@contextmanager
def still_arena(release, folder):
    """Yields the values of the variables in the tour."""
    with ExitStack() as running:
        running.callback((redis := RedisServer(folder, "--appendfsync", "no")).kill)
        command = [sys.executable, "-m", __name__, release, redis.url, folder / "uploads"]
        root = {"PYTHONPATH": Path(__file__).parents[2]}
        running.callback((part := Part(command, folder / "arena.log", root)).kill)
        eventually(lambda: part.logged("serving") or part.process.poll(), "the sample arena")
        assert part.logged("serving"), part.log_file.read_text()
        yield part.logged("serving")[0]["variables"]


async def _serve(release, redis_url, uploads):
    now = reports.read_json(Path(release, "reported.json.gz"))["at"]
    store, folder = Store(Database(connect(redis_url), lambda: now)), UploadFolder(uploads)
    await restore(store, folder, Path(release, "backup.zip"))
    variables = await _set_the_scene(Stage(store, lambda: now))

    calls = grpc.aio.server(interceptors=[AuthInterceptor(store, nullcontext, relay=None)])
    add_store_services(calls, store, lambda task: None, folder)
    variables["ARENA_URL"] = f"127.0.0.1:{calls.add_insecure_port('127.0.0.1:0')}"
    await calls.start()
    listener = socket.create_server(("127.0.0.1", 0))
    variables["SITE"] = f"http://127.0.0.1:{listener.getsockname()[1]}"
    pages = uvicorn.Config(create_app(store, lambda: False, folder=folder), log_config=None)
    print(json.dumps({"event": "serving", "variables": variables}), flush=True)
    await uvicorn.Server(pages).serve([listener])


async def _set_the_scene(stage):
    """Add what no backup holds: fits, a runner, logs, a review, and games that are in play."""
    store = stage.store
    stage.ids = {bot.name: bot.id for bot in await store.bots.all()}
    for task in (Task.SCHEDULE, Task.LUCK, Task.FIT):
        await stage.work(task)
    await stage.runner(**_RUNTIME)
    await store.seat_logs.add(stage.ids["uploaded"], "1-1", 1, 0, "printed")
    club, north = await store.leagues.named("club"), await store.bots.named("north")
    await reviews.review_of(store, ORGANISER, club, north)
    await stage.work(Task.REVIEW)

    await stage.connect(["north", "west"])
    live = await challenges.create(store, ORGANISER, "club", "north", ["west"], 2)
    await stage.work()
    [lease] = await stage.leases()
    opened, match = await stage.begin(lease)
    play_a_deal(opened, match)
    await opened.save(0, match)

    rules, bots = GAMES["partnership"], {"partner": "random", "sample": "random"}
    practice, resigned = [await tables.start(store, ORGANISER, "", rules, **bots) for _ in "12"]
    await tables.resign(store, ORGANISER, resigned)
    version = await store.uploads.current_of(stage.ids["compiled"])
    return {"LIVE": live.match, "PRACTICE": practice, "RESIGNED": resigned, "VERSION": version}


if __name__ == "__main__":
    same_cards = SimpleNamespace(token_hex=lambda _: Dealing.from_seed(1, 0).secret)
    with (
        patch("arena.service.play.open_match.secrets", same_cards),
        patch("arena.service.practice.tables.SECRET_BYTES", 0),  # Likewise the same cards.
        patch("arena.dashboard.practice._PATIENCE_SECONDS", PATIENCE),  # The bots always move.
        patch("referee.calls.interceptor._ANSWERED_HERE", re.compile(".*")),
    ):
        asyncio.run(_serve(*sys.argv[1:]))
