"""Bringing a whole arena up, or only its Redis, and taking it down again."""

import asyncio
import json
import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TypeVar

from arena.client import Client
from arena.environment import variable
from arena.errors import NotFound, Refused, Unauthenticated, Unavailable
from arena.files.disk import full_disk_under
from arena.samples import samples
from arena.service.access import new_token
from arena.service.setup import prepare
from arena.settings import DataFolder, join_address
from arena.stack.folder import claimed, is_claimed, kept_token, write_privately
from arena.stack.interrupts import Interrupted, Interrupts
from arena.stack.parts import Layout, bot_part, key_file, redis_part, secured, service_parts
from arena.stack.ports import Ports, is_listening, reachable
from arena.stack.redis_server import find_server, own_redis, url_of
from arena.stack.supervisor import Supervisor
from arena.store import Store
from arena.v1.seasons_pb2 import Season
from arena.wire.certificate import Certificate, public_host
from arena.wire.endpoint import Endpoint
from arena.wire.tls import Tls

_OPENING = "opening"
_QUIET_SECONDS = 5
_REMINDER_SECONDS = 15
_OUTSIDE_REDIS_SECONDS = 10
_PATIENCE_ONCE_ONLINE = 150
"""Failed starts, about five minutes of them: what ran before may be waiting out a full disk."""

T = TypeVar("T")


@dataclass(frozen=True)
class Stack:
    """An arena that is online."""

    layout: Layout
    client: Client
    """Calls as the organiser, until somebody rotates that token."""
    url: str
    """For bots, wherever they are."""
    folder: DataFolder

    def read(self, calls: Callable[[Client], T]) -> T:
        """With the organiser's present token, since `main` may be private; failing that, none."""
        refused = set()
        while True:
            token = kept_token(self.folder.organiser_token, new_token)
            endpoint = replace(self.client.endpoint, token="" if token in refused else token)
            with suppress(Unauthenticated), Client(endpoint) as client:
                return calls(client)
            refused.add(token)


@contextmanager
def running(
    folder: DataFolder,
    *,
    host: str,
    port: int,
    http_port: int,
    referees: int,
    certificate: Certificate | None,
    install: bool,
    say: Callable[[str], None],
) -> Iterator[Stack]:
    """Run an arena for the length of the block, which a signal ends by raising `Interrupted`.

    With no certificate it listens without TLS, whatever the host.
    """
    farewell = "Stopping once the current deals are over. Ctrl-C again hurries."
    with _supervising(folder, say, farewell) as (supervisor, undo):
        layout = Layout.reserve(undo.enter_context(Ports(host)), host, port, http_port, referees)
        try:
            tls = undo.enter_context(secured(folder, host, certificate)) if certificate else None
            endpoint = Endpoint(tuple(layout.referees), tls=tls)
            redis_url, seconds = _start_redis(supervisor, folder, install, say)
            organiser, bots = _accepted_tokens(folder, redis_url, seconds, say)
            supervisor.start(
                *service_parts(layout, redis_url, folder, tls),
                *(bot_part(name, replace(endpoint, token=bots[name])) for name in bots),
            )
            client = undo.enter_context(Client(replace(endpoint, token=organiser)))
            stack = Stack(layout, client, _public_url(layout, certificate), folder)
            _await_parts(stack, redis_url, bots, say)
            _announce(supervisor, folder, layout, tls)
        except OSError as error:
            raise Refused(f"cannot start the arena in {folder.path}: {error}") from None
        yield stack


def opening_season(client: Client) -> Season:
    """The opening season as it stands, created now unless an earlier start did so."""
    try:
        return client.season(_OPENING)
    except NotFound:
        # Many short matches, all played at once, end much sooner than three long ones.
        return client.create_season(
            _OPENING, bots=["random", "greedy", "counter"], games=2, cycles=18
        )


def once_available(
    call: Callable[[], T], seconds: float, say: Callable[[str], None] | None = None
) -> T:
    """Repeat `call` until it is answered, saying why now and then if that takes long."""
    began, next_notice = time.monotonic(), float(_QUIET_SECONDS)
    while True:
        try:
            return call()
        except Unavailable as error:
            waited = time.monotonic() - began
            if waited > seconds:
                raise
            if say and waited > next_notice:
                say(f"Waiting ({waited:.0f} s so far): {error}")
                next_notice = waited + _REMINDER_SECONDS
        # On a slow machine, asking takes time from the part that is awaited.
        time.sleep(0.05 if waited < _QUIET_SECONDS else 0.5)


@contextmanager
def redis_of(folder: DataFolder, say: Callable[[str], None], *, create: bool) -> Iterator[str]:
    """Yields a URL: ARENA_REDIS_URL, or that of the folder's own Redis, started if need be."""
    if url := variable("ARENA_REDIS_URL"):
        yield url
        return
    data = folder.path / "redis"
    if not data.is_dir():
        if folder.organiser_token.exists():
            raise Refused(f"the arena in {folder.path} has an outside Redis: set ARENA_REDIS_URL")
        if not create:
            raise NotFound(f"there is no arena in {folder.path}: set ARENA_DATA or ARENA_REDIS_URL")
    if folder.endpoints.exists() and is_claimed(folder):
        yield url_of(data)
        return
    with _supervising(folder, say) as (supervisor, _):
        url, seconds = _start_redis(supervisor, folder, install=True, say=say)
        once_available(lambda: asyncio.run(_ping(url)), seconds, say)
        yield url


@contextmanager
def _supervising(
    folder: DataFolder, say: Callable[[str], None], farewell: str = ""
) -> Iterator[tuple[Supervisor, ExitStack]]:
    """Claim the folder for the block. What is put on the stack is undone once the parts stop."""
    interrupts = Interrupts()
    with interrupts.handled(), ExitStack() as undo:
        supervisor = Supervisor(
            folder.path / "logs",
            say=say,
            give_up=interrupts.fail,
            inherited=[undo.enter_context(claimed(folder))],
            litter=[folder.endpoints, key_file(folder)],
            full_disk=partial(full_disk_under, folder),
        )
        try:
            yield supervisor, undo
        except Interrupted:
            if farewell and not interrupts.failure:
                say(farewell)
            raise
        finally:
            interrupts.stopping = True
            supervisor.stop(interrupts.hurry)


def _start_redis(
    supervisor: Supervisor, folder: DataFolder, install: bool, say: Callable[[str], None]
) -> tuple[str, float]:
    """Returns its URL, and how long to wait for it."""
    if url := variable("ARENA_REDIS_URL"):
        return url, _OUTSIDE_REDIS_SECONDS
    command, url = own_redis(folder.path / "redis", find_server(install, say))
    supervisor.start(redis_part(command, folder.path / "redis"))
    return url, float("inf")  # it may have much to load, and the supervisor sees if it dies


def _accepted_tokens(
    folder: DataFolder, redis_url: str, seconds: float, say: Callable[[str], None]
) -> tuple[str, dict[str, str]]:
    """The organiser's, and those of the sample bots that are to play. A revoked one is replaced."""
    (folder.path / "bots").mkdir(mode=0o700, exist_ok=True)
    files = {name: folder.path / "bots" / f"{name}.token" for name in samples()}
    while True:
        organiser = kept_token(folder.organiser_token, new_token)
        bots = {name: kept_token(path, new_token) for name, path in files.items()}
        offer = partial(prepare, redis_url, organiser_token=organiser, bots=bots)
        prepared = once_available(offer, seconds, say)
        if not prepared.revoked:
            break
        for path in (folder.organiser_token, *files.values()):
            if kept_token(path, new_token) in prepared.revoked:
                say(f"The token in {path} has been revoked: making a new one.")
                path.unlink()
    for warning in prepared.warnings:
        say(f"Warning: {warning}")
    return organiser, {name: bots[name] for name in prepared.bots}


def _await_parts(
    stack: Stack, redis_url: str, bots: Collection[str], say: Callable[[str], None]
) -> None:
    """For as long as they take, since the supervisor gives up on any that keeps failing."""
    layout, logs = stack.layout, f"{stack.folder.path}/logs"

    def check() -> None:
        ports = {f"referee-{n}": port for n, port in enumerate(layout.referee_ports, start=1)}
        ports["dashboard"] = layout.http_port
        host = reachable(layout.host)
        if closed := [name for name, port in ports.items() if not is_listening(host, port)]:
            raise Unavailable(f"not yet listening: {', '.join(closed)}")
        if absent := set(bots) - {bot.name for bot in stack.client.bots() if bot.online}:
            raise Unavailable(f"not connected: {', '.join(sorted(absent))}")
        if not asyncio.run(_has_runner(redis_url)):
            raise Unavailable("the runner has not reported")

    once_available(check, float("inf"), lambda notice: say(f"{notice} (see {logs})"))


async def _has_runner(redis_url: str) -> bool:
    async with Store.at(redis_url) as store:
        return bool(await store.runners.live())


def _public_url(layout: Layout, certificate: Certificate | None) -> str:
    if not certificate:
        return ",".join(layout.referees)
    host = public_host(layout.host, certificate)
    return ",".join(f"grpcs://{join_address(host, port)}" for port in layout.referee_ports)


def _announce(supervisor: Supervisor, folder: DataFolder, layout: Layout, tls: Tls | None) -> None:
    """From now on, keep endpoints.json current."""
    addresses = {
        "grpc": layout.referees[0],
        "referees": layout.referees,
        "http": layout.http,
        "metrics": layout.metrics,
        **({"tls": asdict(tls)} if tls else {}),
    }

    def publish(pids: dict[str, list[int]]) -> None:
        endpoints = {**addresses, "pids": {"up": [os.getpid()], "redis": [], **pids}}
        write_privately(folder.endpoints, json.dumps(endpoints, indent=2) + "\n")

    supervisor.patience, supervisor.online = _PATIENCE_ONCE_ONLINE, True
    supervisor.publish_pids(publish)


async def _ping(url: str) -> None:
    async with Store.at(url) as store:
        await store.now()
