"""The processes that make up an arena on one machine, and what each is told."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from arena.environment import variable
from arena.errors import InvalidInput
from arena.settings import GRPC_PORT, DataFolder, Settings, join_address
from arena.stack.append_only import damage, drop_torn_transaction
from arena.stack.folder import write_privately
from arena.stack.ports import Ports, reachable
from arena.stack.supervisor import Part
from arena.wire.certificate import Certificate, public_host
from arena.wire.endpoint import VARIABLES, Endpoint
from arena.wire.tls import Tls

_SAMPLE_TABLES = 64
_FEWER_TABLES = {"search": 1}
"""For a bot that thinks for as long as its clock allows."""

# The stages of stopping. Referees finish their deals while all else still runs, so that no bot is
# charged for leaving.
_REFEREES, _OTHERS, _REDIS = range(3)
_DRAIN_SECONDS = 35
_OIDC_SECRET = "ARENA_OIDC_CLIENT_SECRET"


@dataclass(frozen=True)
class Layout:
    """Where everything listens."""

    host: str
    http_port: int
    referee_ports: tuple[int, ...]
    metrics_ports: tuple[int, ...]

    @classmethod
    def reserve(cls, ports: Ports, host: str, port: int, http_port: int, referees: int) -> Self:
        if referees > 1 and variable("ARENA_ADVERTISE"):
            raise InvalidInput("ARENA_ADVERTISE is one referee's address: unset it for --referees")
        grpc = [ports.reserve(port and port + n, "--port") for n in range(referees)]
        http = ports.reserve(http_port, "--http-port")
        # Only the arena on the usual port asks for the usual metrics port, or two might race.
        usual = port == GRPC_PORT
        metrics = [ports.prefer(Settings.metrics_port + n if usual else 0) for n in range(referees)]
        return cls(host, http, tuple(grpc), tuple(metrics))

    @property
    def referees(self) -> list[str]:
        return [self._address(port) for port in self.referee_ports]

    @property
    def http(self) -> str:
        return f"http://{self._address(self.http_port)}"

    @property
    def metrics(self) -> list[str]:
        ports = (*self.metrics_ports, self.http_port)
        return [f"http://{self._address(port)}/metrics" for port in ports]

    def _address(self, port: int) -> str:
        return join_address(reachable(self.host), port)


def redis_part(command: list[str], folder: Path) -> Part:
    return Part(
        "redis",
        "redis",
        command,
        {**os.environ, "LC_ALL": "C"},  # Redis refuses to start in a locale that is not installed.
        _REDIS,
        grace=30,
        explain=partial(damage, folder, Path(command[0])),
        prepare=partial(drop_torn_transaction, folder),
    )


def service_parts(
    layout: Layout, redis_url: str, folder: DataFolder, tls: Tls | None
) -> list[Part]:
    shared = _environment(
        redis_url=redis_url, data=folder.path, host=layout.host, http_port=layout.http_port
    )
    if tls:
        listening = shared | {"ARENA_TLS_CERT": tls.ca, "ARENA_TLS_KEY": str(key_file(folder))}
    else:
        listening = shared | {"ARENA_INSECURE": "1"}
    calling = shared | Endpoint(tuple(layout.referees), tls=tls).variables
    site = shared | {_OIDC_SECRET: variable(_OIDC_SECRET)}
    ports = zip(layout.referee_ports, layout.metrics_ports, strict=True)
    referees = [
        Part(
            "referee",
            f"referee-{number}",
            _python("referee"),
            {**listening, "ARENA_PORT": str(port), "ARENA_METRICS_PORT": str(metrics_port)},
            _REFEREES,
            _DRAIN_SECONDS,
        )
        for number, (port, metrics_port) in enumerate(ports, start=1)
    ]
    return [
        *referees,
        Part("worker", "worker", _python("workers"), shared, _OTHERS),
        Part("runner", "runner", _python("workers.runner"), calling, _OTHERS, optional=True),
        Part("dashboard", "dashboard", _python("arena.dashboard"), site, _OTHERS),
    ]


def bot_part(name: str, endpoint: Endpoint) -> Part:
    tables = str(_FEWER_TABLES.get(name, _SAMPLE_TABLES))
    return Part(
        "bots",
        f"bot-{name}",
        _python("arena", "bot", "run", name, "--tables", tables, "--quiet"),
        _environment() | endpoint.variables,
        _OTHERS,
        grace=0,  # it would wait for matches that no referee is left to finish
        optional=True,  # the organiser may retire it, or revoke its token
    )


def _python(module: str, *arguments: str) -> list[str]:
    # -P keeps a `workers.py` in the user's folder from being run in place of ours.
    return [sys.executable, "-P", "-m", module, *arguments]


def _environment(**settings: object) -> dict[str, str]:
    """Ours, with these settings, and with no secret that the part was not given."""
    withheld = (*VARIABLES, "ARENA_REDIS_URL", "ARENA_TLS_CERT", "ARENA_TLS_KEY", _OIDC_SECRET)
    kept = {name: value for name, value in os.environ.items() if name not in withheld}
    return kept | {f"ARENA_{name.upper()}": str(value) for name, value in settings.items()}


def key_file(folder: DataFolder) -> Path:
    return folder.path / "running.key"


@contextmanager
def secured(folder: DataFolder, host: str, certificate: Certificate) -> Iterator[Tls]:
    """Local clients trust the certificate itself, and so need no CA, nor its name to lead here.

    They and the referees use copies, which still agree if the originals are renewed meanwhile.
    """
    chain, key = folder.path / "running.crt", key_file(folder)
    name = certificate.name_for(public_host(host, certificate)).replace("*", "arena", 1)
    try:
        write_privately(chain, certificate.chain)
        write_privately(key, certificate.key)
        yield Tls(str(chain), name)
    finally:
        # The certificate stays, for the bots that are waiting for the arena to come back.
        key.unlink(missing_ok=True)
