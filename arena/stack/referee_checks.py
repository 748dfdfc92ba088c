"""The checks of `arena doctor` on each referee, as a bot finds it, and on the certificate."""

import socket
import ssl
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse

from arena.environment import variable
from arena.errors import ArenaError, InvalidInput
from arena.settings import DataFolder
from arena.stack.findings import Check, Finding
from arena.wire.certificate import EVERYWHERE, Certificate, is_local
from arena.wire.channels import open_channel
from arena.wire.endpoint import Endpoint
from arena.wire.tls import HEALTH_CHECK, Tls, diagnose

_SECONDS = 2
_ADVERTISE = "set its ARENA_ADVERTISE to the host:port at which bots reach it"
_OPEN = f"open that port in the firewall, or {_ADVERTISE}"
_NOTICE = timedelta(days=14)
_RENEW = "renew the certificate, and restart the referees"

REFEREE, CERTIFICATE = Check("referee"), Check("certificate")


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
        own = _route_to(address, folder)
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


def _route_to(address: str, folder: DataFolder) -> Endpoint:
    """The route that a runner on this machine would take."""
    if variable("ARENA_URL") or not folder.endpoints.exists():
        return Endpoint.of_referee(address, "")
    arena = Endpoint((), folder=folder).found_again()
    return Endpoint((arena.route(address),), tls=arena.tls)


def _visit(route: str, tls: Tls | None, address: str) -> Finding:
    who = address if route == address else f"{address} (by way of {route})"
    if (serving := _health(route, tls)) is None:
        if mismatch := diagnose(route, tls):
            return REFEREE.failed_with(mismatch, "set ARENA_TLS_CA to the CA that signed it")
        return REFEREE.failed(f"{who} does not answer", _OPEN)
    if not serving:
        return REFEREE.warning(f"{who} is stopping, or cannot write to Redis", "see its log")
    if tls:
        try:
            expires = _expiry(route, tls)
        except OSError:
            return REFEREE.failed(f"{who} answers only at times", "see its log")
        return _check_expiry(REFEREE, f"{who} answers, and its certificate", expires)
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


def check_certificate(hosts: Sequence[str]) -> Iterator[Finding]:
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
        yield _check_expiry(CERTIFICATE, f"{about}, fits its key, and", certificate.expires)


def _check_expiry(check: Check, subject: str, expires: datetime) -> Finding:
    if expires - datetime.now(UTC) < _NOTICE:
        return check.warning(f"{subject} expires soon, at {expires:%Y-%m-%d %H:%M} UTC", _RENEW)
    return check.ok(f"{subject} is good until {expires:%Y-%m-%d}")
