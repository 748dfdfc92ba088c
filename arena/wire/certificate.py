"""A referee's certificate and key, checked before anything listens with them. Unix only."""

import ipaddress
import socket
import ssl
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from tempfile import TemporaryFile
from typing import Any, Self

import grpc

from arena.errors import InvalidInput, quoted
from arena.wire.pem import read_certificates, read_key
from arena.wire.tls import Tls, objection

EVERYWHERE = ("0.0.0.0", "::")
_HANDSHAKE_ROUNDS = 4


class Certificate:
    def __init__(self, path: str, key_path: str) -> None:
        self.chain = read_certificates(path, "the certificate file")
        self.key = read_key(key_path, "the key file")
        self._server = self._server_context(path, key_path)
        self._trusting = Tls(path).context()
        try:
            shown = self._shown_for(None)
        except ssl.SSLCertVerificationError as error:
            raise InvalidInput(
                f"the certificate {path} {objection(error, '', Tls(path))}"
            ) from None
        self.expires = expiry_of(shown)
        entries = shown.get("subjectAltName", ())
        self.names: list[str] = [name for kind, name in entries if kind in ("DNS", "IP Address")]
        if not self.names:
            raise InvalidInput(f"the certificate {path} names no host: give it a subjectAltName")

    @classmethod
    def for_host(cls, host: str, path: str, key_path: str, *, insecure: bool) -> Self | None:
        """The one to listen on `host` with, or None if that may be done without."""
        if path and key_path:
            return cls(path, key_path)
        if path or key_path:
            raise InvalidInput(
                "TLS needs both a certificate and its key: --tls-cert and --tls-key, "
                "or ARENA_TLS_CERT and ARENA_TLS_KEY"
            )
        if not (insecure or is_loopback(host)):
            raise InvalidInput(
                f"on {host}, tokens and cards would cross the network unencrypted: give --tls-cert "
                "and --tls-key (ARENA_TLS_CERT, ARENA_TLS_KEY), or --insecure (ARENA_INSECURE=1)"
            )
        return None

    def credentials(self) -> grpc.ServerCredentials:
        return grpc.ssl_server_credentials([(self.key.encode(), self.chain.encode())])

    def bears(self, host: str) -> bool:
        with suppress(ssl.SSLCertVerificationError, ValueError):
            self._shown_for(host)
            return True
        return False

    def name_for(self, host: str) -> str:
        """The name by which clients can check a referee on `host`. It may begin with `*.`."""
        if self.bears(host):
            return host
        return min(self.names, key=lambda name: (name.startswith("*"), is_local(name)))

    def _server_context(self, path: str, key_path: str) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with ExitStack() as files:  # The ssl module reads only files. These have no name.
            paths = []
            for text in (self.chain, self.key):
                file = files.enter_context(TemporaryFile("w+"))
                file.write(text)
                file.seek(0)
                paths.append(f"/dev/fd/{file.fileno()}")
            try:
                context.load_cert_chain(paths[0], paths[1])
            except ssl.SSLError as error:
                if error.reason in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
                    cause = "is not the key of"
                else:
                    cause = f"is damaged or too weak ({error.reason or 'unreadable'}) for"
                raise InvalidInput(f"{key_path} {cause} the certificate {path}") from None
        return context

    def _shown_for(self, name: str | None) -> dict[str, Any]:
        """Shake hands in memory, and return the certificate as a client that trusts it sees it."""
        self._trusting.check_hostname = name is not None
        up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
        client = self._trusting.wrap_bio(down, up, server_hostname=name)
        server = self._server.wrap_bio(up, down, server_side=True)
        for end in (client, server) * _HANDSHAKE_ROUNDS:
            with suppress(ssl.SSLWantReadError):
                end.do_handshake()
        return client.getpeercert() or {}


def expiry_of(shown: Mapping[str, Any]) -> datetime:
    """Of a certificate as a peer has shown it."""
    return datetime.fromtimestamp(ssl.cert_time_to_seconds(shown["notAfter"]), UTC)


def public_host(host: str, certificate: Certificate | None) -> str:
    """The name that a referee on `host` gives out: one that its certificate bears, if it can."""
    own = socket.gethostname() if host in EVERYWHERE else host
    if not certificate or is_loopback(host):
        return own
    name = certificate.name_for(own)
    return own if name.startswith("*") else name


def is_loopback(host: str) -> bool:
    """Whether all that the name stands for is on this machine."""
    try:
        found = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InvalidInput(f"the host {quoted(host)} is not an address or a known name") from None
    return all(ipaddress.ip_address(address[0]).is_loopback for *_, address in found)


def is_local(name: str) -> bool:
    """Whether the name means this machine wherever it is used. It is not looked up."""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
