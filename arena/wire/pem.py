"""Certificates and keys, from files as people really save them."""

import codecs
import re
import ssl
from pathlib import Path

from arena.errors import InvalidInput
from arena.limits import limits

_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \1-----", re.DOTALL)
_DER_SEQUENCE = b"\x30\x82"


def read_certificates(path: str, what: str) -> str:
    """The certificates in a PEM or DER file, as clean PEM."""
    data = _read(path, what)
    if data.startswith(_DER_SEQUENCE):
        certificates = ssl.DER_cert_to_PEM_cert(data)
    else:
        certificates = _blocks(data, "CERTIFICATE")
    if not certificates:
        raise InvalidInput(f"{what} {path} holds no certificate")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificates)
    except (ssl.SSLError, TypeError):
        raise InvalidInput(f"{what} {path} holds a certificate that is damaged") from None
    return certificates


def read_key(path: str, what: str) -> str:
    """The private key in a PEM file, as clean PEM."""
    key = _blocks(_read(path, what), "PRIVATE KEY")
    if not key:
        raise InvalidInput(f"{what} {path} holds no private key in PEM form")
    if "BEGIN ENCRYPTED" in key or "4,ENCRYPTED" in key:
        raise InvalidInput(f"{what} {path} needs a passphrase: remove it with `openssl pkey`")
    return key


def _read(path: str, what: str) -> bytes:
    most = limits().file_bytes
    try:
        with Path(path).open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {what} {path}: {error.strerror}") from None
    if len(data) > most:
        raise InvalidInput(f"{what} {path} is larger than the limit of {most:,} bytes")
    return data


def _blocks(data: bytes, kind: str) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "ascii", errors="ignore").replace("\0", "")
    return "".join(
        "\n".join([f"-----BEGIN {label}-----", *body.split(), f"-----END {label}-----\n"])
        for label, body in _BLOCK.findall(text)
        if label.endswith(kind)
    )
