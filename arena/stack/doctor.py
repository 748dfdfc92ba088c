"""The checks of `arena doctor`, made with the settings that this machine's parts would have."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from arena.environment import variable
from arena.errors import ArenaError, InvalidInput, NotFound, Refused, Unavailable
from arena.files.disk import full_disk_under
from arena.sandbox import Runtime, SandboxLimits, probe
from arena.settings import DataFolder, ProviderSettings
from arena.stack.append_only import damage, ends_in_zeros
from arena.stack.findings import Check, Finding
from arena.stack.folder import is_claimed
from arena.stack.redis_server import find_server, url_of
from arena.stack.referee_checks import REFEREE, check_certificate, check_referees, host_of
from arena.store import Store
from arena.store.database import TIMEOUT_SECONDS, Database, connect
from arena.store.health import Health, write_refusal
from arena.store.runners import LiveRunner
from arena.wire.certificate import is_local

_SEE = "see docs/uploads.md#where-there-is-no-sandbox"
_UNKNOWN = "none can report while Redis takes no writes, so any may be running"


DISK, REDIS, WORKERS = Check("disk"), Check("redis"), Check("workers")
SANDBOX, SIGN_IN = Check("sandbox"), Check("sign-in")


def examine(folder: DataFolder, *, sandbox: bool = False) -> Iterator[Finding]:
    """Each finding as soon as it is known. With `sandbox`, one is tried here in any case.

    That comes last, since the first trial on a machine has to build the runtime.
    """
    if full := full_disk_under(folder):
        cause, _, fix = full.rpartition(": ")
        yield DISK.failed(cause, fix)
    site = ""
    try:
        found = survey(folder)
    except ArenaError as error:
        yield _no_store(error)
        if isinstance(error, NotFound):
            yield from check_stopped_redis(folder)
        yield REFEREE.skipped("only Redis knows of referees, workers and runners")
        yield from check_certificate([])
        # Try one before the first arena, but not in an outage, since it can be slow.
        sandbox |= isinstance(error, NotFound)
    else:
        site = found.site
        yield from check_redis(found)
        yield check_workers(found)
        if found.referees or not found.refusal:
            yield from check_referees(found.referees, folder)
        else:
            yield REFEREE.skipped(_UNKNOWN)
        yield from check_certificate([host_of(address) for address in found.referees])
        if found.runners or not found.refusal:
            yield from check_runners(found.runners)
            sandbox |= not found.runners
        else:
            yield SANDBOX.skipped(_UNKNOWN)
    yield from check_provider(site)
    if sandbox:
        yield _try_a_sandbox()


def _no_store(error: ArenaError) -> Finding:
    if isinstance(error, NotFound):
        return REDIS.failed(str(error), "run `arena up`, or set ARENA_DATA or ARENA_REDIS_URL")
    if isinstance(error, Refused):
        return REDIS.failed_with(error, "upgrade Redis")
    return REDIS.failed(str(error), "see that Redis is running, and check ARENA_REDIS_URL")


class Survey(NamedTuple):
    url: str
    health: Health
    workers: list[str]
    referees: list[str]
    """The addresses that they advertise."""
    runners: list[LiveRunner]
    refusal: str = ""
    """Why Redis takes no writes, if it takes none. No part can then report that it is alive."""
    site: str = ""
    """The site's public address."""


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
    if found.refusal:
        return WORKERS.skipped(_UNKNOWN)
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
    return url_of(data)


async def _read(url: str) -> Survey:
    database = Database(connect(url))
    async with Store(database) as store:
        health = await store.health()
        await store.check_format(mark=False)
        referees = sorted(referee.address for referee in await store.referees.live())
        runners = sorted(await store.runners.live(), key=lambda runner: runner.name)
        workers, site = await store.workers.live(), (await store.site.details()).address
        return Survey(url, health, workers, referees, runners, await write_refusal(database), site)


def check_provider(site: str) -> Iterator[Finding]:
    """Nothing, unless OpenID Connect is set up here. Only a sign-in can try the client's secret."""
    try:
        if not (settings := ProviderSettings.from_environment()):
            return
        from arena.dashboard.openid import CALLBACK
        from arena.dashboard.provider import Provider

        asyncio.run(Provider(settings).discover())
    except InvalidInput as error:
        yield SIGN_IN.failed_with(error, "see docs/access.md#openid-connect")
    except Unavailable as error:
        yield SIGN_IN.failed(str(error), "check ARENA_OIDC_ISSUER, and that this host can reach it")
    else:
        if site:
            yield SIGN_IN.ok(f"{settings.issuer} answers, and must allow {site}{CALLBACK}")
        else:
            yield SIGN_IN.warning(
                f"{settings.issuer} answers, but the site has no address to send people back to",
                f"run `arena site set --address URL`, and have the provider allow URL{CALLBACK}",
            )


def check_runners(runners: Sequence[LiveRunner]) -> Iterator[Finding]:
    for runner in runners:
        who = f"the runner {runner.name}"
        if runner.problem:
            yield SANDBOX.failed_with(f"{who} cannot run bots, as {runner.problem}", _SEE)
        elif runner.slots:
            yield SANDBOX.ok(f"{who} has tried one, and has slots for {runner.slots}")
        else:
            yield SANDBOX.warning(f"{who} is starting or stopping", "look again in a minute")
    if not runners:
        yield SANDBOX.warning(
            "no runner is up, so no uploaded bot can play",
            "start one with `python -m workers.runner`",
        )


def _try_a_sandbox() -> Finding:
    try:
        problem = asyncio.run(probe(Runtime.from_environment(), SandboxLimits.from_environment()))
    except ArenaError as error:
        problem = str(error)
    if not problem:
        return SANDBOX.ok("one starts on this machine")
    return SANDBOX.failed_with(f"none starts on this machine, as {problem}", _SEE)
