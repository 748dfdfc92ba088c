"""Bringing a whole arena up, and taking it down again."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from arena.client import Client
from arena.errors import Refused, Unavailable
from arena.service import new_token, prepare
from arena.settings import DataFolder
from arena.stack.folder import bot_tokens, claimed, kept_token, write_endpoints
from arena.stack.interrupts import Interrupted, Interrupts
from arena.stack.parts import Layout, bot_parts, redis_part, sample_bots, service_parts
from arena.stack.ports import Ports, is_listening, reachable
from arena.stack.redis_server import find_server, own_redis
from arena.stack.supervisor import Supervisor
from arena.stack.waiting import once_available
from arena.wire.endpoint import Endpoint

_OUTSIDE_REDIS_SECONDS = 10
_START_SECONDS = 90
_PATIENCE_ONCE_ONLINE = 150
"""Failed starts, about five minutes of them: what ran before may be waiting out a full disk."""


@dataclass(frozen=True)
class Stack:
    """An arena that is online."""

    layout: Layout
    client: Client
    """Calls as the organiser."""


@contextmanager
def running(
    folder: DataFolder,
    *,
    host: str,
    port: int,
    http_port: int,
    referees: int,
    install: bool,
    say: Callable[[str], None],
) -> Iterator[Stack]:
    """Run an arena for the length of the block, which a signal ends by raising `Interrupted`."""
    interrupts = Interrupts()
    with interrupts.handled(), ExitStack() as undo:
        lock = undo.enter_context(claimed(folder))
        layout = Layout.reserve(undo.enter_context(Ports(host)), host, port, http_port, referees)
        supervisor = Supervisor(
            folder.path / "logs",
            say=say,
            give_up=interrupts.fail,
            inherited=[lock],
            litter=[folder.endpoints],
        )
        try:
            try:
                client = undo.enter_context(_start(supervisor, folder, layout, install, say))
                _announce(supervisor, folder, layout, client)
            except OSError as error:
                raise Refused(f"cannot start the arena in {folder.path}: {error}") from None
            yield Stack(layout, client)
        except Interrupted:
            if not interrupts.failure:
                say("Stopping once the current deals are over. Ctrl-C again hurries.")
            raise
        finally:
            interrupts.stopping = True
            supervisor.stop(interrupts.hurry)


def _start(
    supervisor: Supervisor,
    folder: DataFolder,
    layout: Layout,
    install: bool,
    say: Callable[[str], None],
) -> Client:
    organiser = kept_token(folder.organiser_token, new_token)
    bots = bot_tokens(folder, sample_bots(), new_token)

    if redis_url := os.environ.get("ARENA_REDIS_URL", "").strip():
        seconds: float = _OUTSIDE_REDIS_SECONDS
    else:
        command, redis_url = own_redis(folder.path / "redis", find_server(install, say))
        supervisor.start(redis_part(command))
        seconds = float("inf")  # it may have much to load, and the supervisor sees if it dies
    for warning in once_available(
        lambda: prepare(redis_url, organiser_token=organiser, bots=bots), seconds, say
    ):
        say(f"Warning: {warning}")

    supervisor.start(*service_parts(layout, redis_url), *bot_parts(layout, bots))
    return Client(Endpoint(tuple(layout.referees), organiser))


def _announce(supervisor: Supervisor, folder: DataFolder, layout: Layout, client: Client) -> None:
    """Wait until everything answers, and from then on keep endpoints.json current."""

    def check() -> None:
        for port in (*layout.referee_ports, layout.http_port):
            if not is_listening(reachable(layout.host), port):
                raise Unavailable(f"nothing listens on port {port}")
        if absent := set(sample_bots()) - {bot.name for bot in client.bots() if bot.online}:
            raise Unavailable(f"not connected: {', '.join(sorted(absent))}")

    try:
        once_available(check, _START_SECONDS)
    except Unavailable as error:
        raise Unavailable(f"the arena did not start ({error}): see {folder.path}/logs") from None

    addresses = {
        "grpc": layout.referees[0],
        "referees": layout.referees,
        "http": layout.http,
        "metrics": layout.metrics,
    }
    always = {"up": [os.getpid()], "redis": []}
    supervisor.patience = _PATIENCE_ONCE_ONLINE
    supervisor.publish_pids(
        lambda pids: write_endpoints(folder, {**addresses, "pids": always | pids})
    )
