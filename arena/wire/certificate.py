"""A referee's certificate and key, checked before anything listens with them. Unix only."""

import ipaddress
import socket
from contextlib import suppress
from datetime import UTC, datetime
from typing import Self

import grpc

from arena.errors import InvalidInput, quoted
from arena.wire.tls import HAS_EXPIRED, NOT_VALID_YET, ascii_in, read_certificates, read_file

EVERYWHERE = ("0.0.0.0", "::")
_LEAST_RSA_BITS = 2048


class Certificate:
    def __init__(self, path: str, key_path: str) -> None:
        from cryptography import x509  # Slow to import, and a referee with no TLS never needs it.

        self.chain = read_certificates(path, "the certificate file")
        try:
            own = x509.load_pem_x509_certificate(self.chain.encode())
            extensions = {type(each.value): each.value for each in own.extensions}
        except (ValueError, x509.InvalidVersion, x509.DuplicateExtension):
            raise InvalidInput(f"the certificate {path} is damaged") from None
        self.key = _key_of(own.public_key(), path, key_path)
        self.expires = own.not_valid_after_utc
        self.names = [
            str(name.value)
            for name in extensions.get(x509.SubjectAlternativeName, ())
            if isinstance(name, x509.DNSName | x509.IPAddress)
        ]
        serving, now = x509.oid.ExtendedKeyUsageOID.SERVER_AUTH, datetime.now(UTC)
        for is_wrong, why in (
            (now > self.expires, HAS_EXPIRED),
            (now < own.not_valid_before_utc, NOT_VALID_YET),
            (serving not in extensions.get(x509.ExtendedKeyUsage, [serving]), "is not a server's"),
            (not self.names, "names no host: give it a subjectAltName"),
        ):
            if is_wrong:
                raise InvalidInput(f"the certificate {path} {why}")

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
        names, host = {name.lower() for name in self.names}, host.lower()
        with suppress(ValueError):
            return str(ipaddress.ip_address(host)) in names
        return host in names or f"*.{host.partition('.')[2]}" in names

    def name_for(self, host: str) -> str:
        """The name by which clients can check a referee on `host`. It may begin with `*.`."""
        if self.bears(host):
            return host
        return min(self.names, key=lambda name: (name.startswith("*"), is_local(name)))


def _key_of(public_key: object, certificate_path: str, path: str) -> str:
    """The private key in a PEM file, as clean PEM."""
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization as pem
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

    text = ascii_in(read_file(path, "the key file"))
    if "PRIVATE KEY-----" not in text:
        raise InvalidInput(f"the key file {path} holds no private key in PEM form")
    if "BEGIN ENCRYPTED" in text or "4,ENCRYPTED" in text:
        raise InvalidInput(f"the key file {path} needs a passphrase: remove it with `openssl pkey`")
    try:
        key = pem.load_pem_private_key(text.encode(), password=None)
    except (ValueError, UnsupportedAlgorithm):
        raise InvalidInput(f"the key file {path} holds a key that is damaged") from None
    if key.public_key() != public_key:
        raise InvalidInput(f"{path} is not the key of the certificate {certificate_path}")
    if isinstance(key, RSAPrivateKey) and key.key_size < _LEAST_RSA_BITS:
        raise InvalidInput(f"the key in {path} is too weak: RSA needs {_LEAST_RSA_BITS:,} bits")
    return key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()).decode()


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
