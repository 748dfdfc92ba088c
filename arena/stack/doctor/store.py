"""Redis, and who has reported to it."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from arena.environment import variable
from arena.errors import NotFound, Unavailable
from arena.settings import DataFolder
from arena.stack.append_only import damage, ends_in_zeros
from arena.stack.doctor.findings import Check, Finding
from arena.stack.folder import is_claimed
from arena.stack.redis_server import find_server, own_redis
from arena.store import Store
from arena.store.database import TIMEOUT_SECONDS, Database, connect
from arena.store.health import Health, write_refusal
from arena.store.runners import LiveRunner
from arena.wire.certificate import is_local

REDIS, WORKERS = Check("redis"), Check("workers")


class Survey(NamedTuple):
    url: str
    health: Health
    workers: list[str]
    referees: list[str]
    """The addresses that they advertise."""
    runners: list[LiveRunner]
    refusal: str = ""
    """Why Redis takes no writes, if it takes none. No part can then report that it is alive."""


def survey(folder: DataFolder) -> Survey:
    """It starts nothing and writes nothing."""
    url = variable("ARENA_REDIS_URL") or _own_url(folder)
    try:
        return asyncio.run(asyncio.wait_for(_read(url), TIMEOUT_SECONDS))
    except TimeoutError:
        raise Unavailable(f"Redis does not answer within {TIMEOUT_SECONDS} s") from None


def check_redis(found: Survey) -> Iterator[Finding]:
    for warning in found.health.warnings:
        yield REDIS.failed_with(warning, "set ARENA_REDIS_URL to the primary server")
    if found.refusal and not found.health.warnings:
        yield REDIS.failed_with(found.refusal, "see its log")
    elif not found.health.warnings:
        yield REDIS.ok(f"{found.health.server}, with an append-only file and no eviction")
    url = urlsplit(found.url)
    password = url.password or parse_qs(url.query).get("password")
    if url.hostname and not is_local(url.hostname) and not password:
        yield REDIS.warning(
            "Redis takes no password, and whoever can reach it can read the cards in play",
            "set `requirepass`, and put the password in ARENA_REDIS_URL",
        )


def check_workers(found: Survey) -> Finding:
    if found.workers:
        return WORKERS.ok(", ".join(found.workers))
    return WORKERS.failed(
        "no worker is running, so no match will start and no result be counted",
        "start one with `python -m workers`",
    )


def check_stopped_redis(folder: DataFolder) -> Iterator[Finding]:
    """What would keep the folder's own Redis from starting. For when none is running there."""
    if ends_in_zeros(data := folder.path / "redis"):
        server = None
        with suppress(Unavailable):
            server = find_server(install=False)
        yield REDIS.failed_with(damage(data, server), "restore a backup")


def _own_url(folder: DataFolder) -> str:
    try:
        running = is_claimed(folder)
    except OSError as error:
        raise NotFound(f"cannot read {folder.path} ({error.strerror})") from None
    if not running:
        raise NotFound(f"no arena is running in {folder.path}")
    if not (data := folder.path / "redis").is_dir():
        raise NotFound(f"the arena in {folder.path} has an outside Redis")
    return own_redis(data, Path("redis-server"))[1]  # For the URL alone, so none is looked for.


async def _read(url: str) -> Survey:
    database = Database(connect(url))
    async with Store(database) as store:
        health = await store.health()
        await store.check_format(mark=False)
        referees = sorted(referee.address for referee in await store.referees.live())
        runners = sorted(await store.runners.live(), key=lambda runner: runner.name)
        workers = await store.workers.live()
        return Survey(url, health, workers, referees, runners, await write_refusal(database))
