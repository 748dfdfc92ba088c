"""The checks of `arena doctor`, made with the settings that this machine's parts would have."""

import asyncio
import socket
import ssl
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import parse_qs, urlsplit

import grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse

from arena.environment import variable
from arena.errors import ArenaError, InvalidInput, NotFound, Refused, Unavailable
from arena.files.disk import full_disk_under
from arena.sandbox import Runtime, SandboxLimits, probe
from arena.settings import DataFolder, ProviderSettings
from arena.stack.append_only import damage, ends_in_zeros
from arena.stack.folder import is_claimed
from arena.stack.redis_server import find_server, own_redis
from arena.store import Store
from arena.store.database import TIMEOUT_SECONDS, Database, connect
from arena.store.health import Health, write_refusal
from arena.store.runners import LiveRunner
from arena.wire.certificate import EVERYWHERE, Certificate, is_local
from arena.wire.channels import open_channel
from arena.wire.endpoint import Endpoint
from arena.wire.tls import HEALTH_CHECK, Tls, diagnose

_SECONDS = 2
_ADVERTISE = "set its ARENA_ADVERTISE to the host:port at which bots reach it"
_OPEN = f"open that port in the firewall, or {_ADVERTISE}"
_NOTICE = timedelta(days=14)
_RENEW = "renew the certificate, and restart the referees"
_SEE = "see docs/uploads.md#where-there-is-no-sandbox"
_UNKNOWN = "none can report while Redis takes no writes, so any may be running"


class Finding(NamedTuple):
    check: str
    state: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    fix: str = ""


@dataclass(frozen=True)
class Check:
    name: str

    def ok(self, detail: str) -> Finding:
        return Finding(self.name, "ok", detail)

    def skipped(self, detail: str) -> Finding:
        return Finding(self.name, "skipped", detail)

    def warning(self, detail: str, fix: str) -> Finding:
        return Finding(self.name, "warning", detail, fix)

    def failed(self, detail: str, fix: str) -> Finding:
        return Finding(self.name, "failed", detail, fix)

    def failed_with(self, message: object, otherwise: str) -> Finding:
        """From a message of the form "cause: fix". One with no fix of its own gets the other."""
        cause, _, fix = str(message).partition(": ")
        return self.failed(cause, fix or otherwise)


DISK, REDIS, WORKERS = Check("disk"), Check("redis"), Check("workers")
REFEREE, CERTIFICATE, SANDBOX = Check("referee"), Check("certificate"), Check("sandbox")
SIGN_IN = Check("sign-in")


def examine(folder: DataFolder, *, sandbox: bool = False) -> Iterator[Finding]:
    """Each finding as soon as it is known. With `sandbox`, one is tried here in any case.

    That comes last, since the first trial on a machine has to build the runtime.
    """
    if full := full_disk_under(folder):
        cause, _, fix = full.rpartition(": ")
        yield DISK.failed(cause, fix)
    site = ""
    try:
        site = (found := survey(folder)).site
    except ArenaError as error:
        yield _no_store(error)
        if isinstance(error, NotFound):
            yield from check_stopped_redis(folder)
        yield REFEREE.skipped("only Redis knows of referees, workers and runners")
        yield from check_files([])
        # Whoever has no arena yet wants to know if it would work. In an outage, nobody can wait.
        sandbox |= isinstance(error, NotFound)
    else:
        yield from check_redis(found)
        yield check_workers(found)
        if found.referees or not found.refusal:
            yield from check_referees(found.referees, folder)
        else:
            yield REFEREE.skipped(_UNKNOWN)
        yield from check_files([host_of(address) for address in found.referees])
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
    return own_redis(data, Path("redis-server"))[1]  # For the URL alone, so none is looked for.


async def _read(url: str) -> Survey:
    database = Database(connect(url))
    async with Store(database) as store:
        health = await store.health()
        await store.check_format(mark=False)
        referees = sorted(referee.address for referee in await store.referees.live())
        runners = sorted(await store.runners.live(), key=lambda runner: runner.name)
        workers, site = await store.workers.live(), (await store.site.details()).address
        return Survey(url, health, workers, referees, runners, await write_refusal(database), site)


def host_of(address: str) -> str:
    return address.rpartition(":")[0].strip("[]")


def check_referees(addresses: Sequence[str], folder: DataFolder) -> Iterator[Finding]:
    if not addresses:
        yield REFEREE.failed("no referee is running", "start one with `python -m referee`")
        return
    public = not all(is_local(host_of(address)) for address in addresses)
    with ThreadPoolExecutor(len(addresses)) as threads:
        yield from threads.map(partial(_check_referee, folder=folder, public=public), addresses)


def _check_referee(address: str, folder: DataFolder, public: bool) -> Finding:
    """Whether it answers at the address that it gives to bots. No token is sent."""
    host = host_of(address)
    if not host or host in EVERYWHERE:
        return REFEREE.failed(f"{address} is not an address to connect to", _ADVERTISE)
    if public and is_local(host):
        return REFEREE.failed(f"{address} is of no use to bots on other machines", _ADVERTISE)
    try:
        own = _own_way(address, folder)
        found = _visit(own.addresses[0], own.tls, address)
        if found.state != "ok" or own.addresses[0] == address or is_local(host):
            return found
        # A container, or a machine behind NAT, may have no way to its own public address.
        if _health(address, own.tls and replace(own.tls, name="")) is None:
            return REFEREE.warning(
                f"{address} does not answer from here, though {own.addresses[0]} does",
                f"try it from another machine; if that fails too, {_OPEN}",
            )
    except ArenaError as error:
        return REFEREE.failed(f"{address}: {error}", "check ARENA_URL and ARENA_TLS_CA")
    return found


def _own_way(address: str, folder: DataFolder) -> Endpoint:
    """The way that a runner on this machine would take."""
    if variable("ARENA_URL") or not folder.endpoints.exists():
        return Endpoint.of_referee(address, "")
    arena = Endpoint((), folder=folder).found_again()
    return Endpoint((arena.route(address),), tls=arena.tls)


def _visit(way: str, tls: Tls | None, address: str) -> Finding:
    who = address if way == address else f"{address} (by way of {way})"
    if (serving := _health(way, tls)) is None:
        if mismatch := diagnose(way, tls):
            return REFEREE.failed_with(mismatch, "set ARENA_TLS_CA to the CA that signed it")
        return REFEREE.failed(f"{who} does not answer", _OPEN)
    if not serving:
        return REFEREE.warning(f"{who} is stopping, or cannot write to Redis", "see its log")
    if tls:
        try:
            expires = _expiry(way, tls)
        except OSError:
            return REFEREE.failed(f"{who} answers only at times", "see its log")
        return check_expiry(REFEREE, f"{who} answers, and its certificate", expires)
    if is_local(host_of(address)):
        return REFEREE.ok(f"{who} answers, to this machine alone")
    return REFEREE.warning(
        f"{who} answers without TLS, so tokens and cards can be read on the way",
        "give it ARENA_TLS_CERT and ARENA_TLS_KEY",
    )


def _health(address: str, tls: Tls | None) -> bool | None:
    """Whether it is serving, or None if no referee answers."""
    with open_channel(address, tls) as channel:
        check: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(HEALTH_CHECK)
        try:
            answer = HealthCheckResponse.FromString(check(b"", timeout=_SECONDS))
        except grpc.RpcError:
            return None
    return bool(answer.status == HealthCheckResponse.SERVING)


def _expiry(address: str, tls: Tls) -> datetime:
    """Of the certificate in use, which after a renewal is not the one in the file."""
    host, context = host_of(address), tls.context()
    context.set_alpn_protocols(["h2"])
    with (
        socket.create_connection((host, int(address.rpartition(":")[2])), _SECONDS) as plain,
        context.wrap_socket(plain, server_hostname=tls.name or host) as secure,
    ):
        not_after = str((secure.getpeercert() or {})["notAfter"])
    return datetime.fromtimestamp(ssl.cert_time_to_seconds(not_after), UTC)


def check_files(hosts: Sequence[str]) -> Iterator[Finding]:
    """`hosts` are those that the referees advertise."""
    path, key = variable("ARENA_TLS_CERT"), variable("ARENA_TLS_KEY")
    if not (path or key):
        yield CERTIFICATE.skipped("ARENA_TLS_CERT is not set here")
        return
    if not (path and key):
        yield CERTIFICATE.failed(
            "TLS needs both a certificate and its key", "set ARENA_TLS_CERT and ARENA_TLS_KEY"
        )
        return
    try:
        certificate = Certificate(path, key)
    except InvalidInput as error:
        yield CERTIFICATE.failed(
            str(error), "set ARENA_TLS_CERT and ARENA_TLS_KEY to a current certificate and its key"
        )
        return
    about = f"{path} names {', '.join(certificate.names)}"
    public = sorted({host for host in hosts if not is_local(host)})
    # Referees on other machines may have certificates of their own.
    if public and not any(map(certificate.bears, public)):
        yield CERTIFICATE.failed(
            f"{about}, but the referees advertise {', '.join(public)}",
            "set ARENA_ADVERTISE to a name that it bears, or get a certificate for that name",
        )
    else:
        yield check_expiry(CERTIFICATE, f"{about}, fits its key, and", certificate.expires)


def check_expiry(check: Check, subject: str, expires: datetime) -> Finding:
    if expires - datetime.now(UTC) < _NOTICE:
        return check.warning(f"{subject} expires soon, at {expires:%Y-%m-%d %H:%M} UTC", _RENEW)
    return check.ok(f"{subject} is good until {expires:%Y-%m-%d}")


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
