"""Whom a client trusts, and why a connection with TLS at either end could not be made."""

import re
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena.environment import variable
from arena.errors import InvalidInput, Unavailable
from arena.limits import limits

HEALTH_CHECK = "/grpc.health.v1.Health/Check"
HAS_EXPIRED = "has expired: the organiser must renew it"
NOT_VALID_YET = "is not valid yet: check this machine's clock"
_PROBE_SECONDS = 1
_NOT_YET_VALID, _EXPIRED, _WRONG_HOST, _WRONG_IP = 9, 10, 62, 64
"""OpenSSL's codes for a certificate that it rejects."""
_DER_SEQUENCE = b"\x30\x82"
_PEM_BLOCK = re.compile(r"(-----BEGIN [A-Z0-9 ]*CERTIFICATE-----)(.*?)(-----END .*?-----)", re.S)


class Mismatch(Unavailable):
    """TLS keeps the two ends apart, and will until somebody changes one of them."""


@dataclass(frozen=True)
class Tls:
    ca: str = ""
    """A file of the authorities to trust, in place of the public ones."""
    name: str = ""
    """The name that a referee's certificate must bear, if not the host in its address."""

    @classmethod
    def from_environment(cls) -> Self:
        ca, name = variable("ARENA_TLS_CA"), variable("ARENA_TLS_NAME")
        return cls(ca and str(Path(ca).expanduser().absolute()), name)

    def authorities(self) -> str | None:
        """Read afresh for each connection, so that a file can be renewed under a running bot."""
        return read_certificates(self.ca, "the CA file") if self.ca else None

    def context(self) -> ssl.SSLContext:
        """One that judges a certificate as gRPC does, but that with no `ca` trusts the system's."""
        context = ssl.create_default_context(cadata=self.authorities())
        context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
        return context


def read_certificates(path: str, what: str) -> str:
    """Those in a PEM or DER file, as clean PEM.

    OpenSSL checks them, since `cryptography` objects to some of the roots in a system's bundle.
    """
    data = read_file(path, what)
    text = ssl.DER_cert_to_PEM_cert(data) if data.startswith(_DER_SEQUENCE) else ascii_in(data)
    blocks = _PEM_BLOCK.findall(text)
    if not (pem := "".join("\n".join([top, *body.split(), end, ""]) for top, body, end in blocks)):
        raise InvalidInput(f"{what} {path} holds no certificate")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except ssl.SSLError:
        raise InvalidInput(f"{what} {path} holds a certificate that is damaged") from None
    return pem


def read_file(path: str, what: str) -> bytes:
    most = limits().file_bytes
    try:
        with Path(path).open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {what} {path}: {error.strerror}") from None
    if len(data) > most:
        raise InvalidInput(f"{what} {path} is larger than the limit of {most:,} bytes")
    return data


def ascii_in(data: bytes) -> str:
    """PEM is ASCII, so this reads it in any encoding."""
    return data.decode("ascii", errors="ignore").replace("\0", "")


def diagnose(address: str, tls: Tls | None) -> Mismatch | None:
    """What TLS has to do with a failure to connect, if anything. It blocks, and sends no token.

    gRPC tells only that a channel has failed, so this tries a handshake of its own.
    """
    host, _, port = address.rpartition(":")
    if address.startswith("unix:") or not port.isdecimal():
        return None
    host = host.strip("[]")
    name = (tls and tls.name) or host
    context = tls.context() if tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["h2"])
    try:
        with socket.create_connection((host, int(port)), _PROBE_SECONDS) as connection:
            context.wrap_socket(connection, server_hostname=name).close()
    except ssl.SSLCertVerificationError as error:
        if not tls:
            return Mismatch(f"the arena at {address} speaks TLS: use grpcs://{address}")
        return Mismatch(f"the certificate of {address} {_objection(error, name, tls)}")
    except ssl.SSLError as error:
        if tls and error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
            return Mismatch(f"the arena at {address} does not speak TLS: use grpc://{address}")
    except (OSError, OverflowError, ValueError):
        pass
    else:
        if tls and not tls.ca and _grpc_distrusts(address, name):
            return Mismatch(
                f"the certificate of {address} is signed by a CA that this system trusts, but gRPC "
                "has a list of its own: set ARENA_TLS_CA to the file of that CA"
            )
    return None


def _grpc_distrusts(address: str, name: str) -> bool:
    """It is asked again, since the last failure may have been that of a referee still starting."""
    import grpc

    options = [("grpc.ssl_target_name_override", name), ("grpc.enable_http_proxy", 0)]
    with grpc.secure_channel(address, grpc.ssl_channel_credentials(), options) as channel:
        check: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(HEALTH_CHECK)
        try:
            check(b"", timeout=2 * _PROBE_SECONDS)
        except grpc.RpcError as error:
            return "CERTIFICATE_VERIFY_FAILED" in (error.details() or "")
    return False


def _objection(error: ssl.SSLCertVerificationError, name: str, tls: Tls) -> str:
    """The rest of a sentence that begins with the certificate."""
    if error.verify_code == _EXPIRED:
        return HAS_EXPIRED
    if error.verify_code == _NOT_YET_VALID:
        return NOT_VALID_YET
    if error.verify_code in (_WRONG_HOST, _WRONG_IP):
        return f"does not name {name}: connect by a name that it bears, or set ARENA_TLS_NAME"
    if tls.ca:
        return f"is not signed by the CA in {tls.ca} ({error.verify_message})"
    return (
        "is not signed by a public CA: "
        "give its CA's file to `arena login --ca`, or set ARENA_TLS_CA"
    )
