"""What the parts of an arena are told about TLS."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from arena.settings import DataFolder
from arena.stack.folder import write_privately
from arena.wire.certificate import Certificate, public_host
from arena.wire.tls import Tls


class Security(NamedTuple):
    variables: dict[str, str]
    """For the referees."""
    tls: Tls | None
    """For this machine's clients."""


def key_file(folder: DataFolder) -> Path:
    return folder.path / "running.key"


@contextmanager
def secured(folder: DataFolder, host: str, certificate: Certificate | None) -> Iterator[Security]:
    """Local clients trust the certificate itself, and so need no CA, nor its name to lead here.

    They and the referees use copies, which still agree if the originals are renewed meanwhile.
    """
    if not certificate:
        yield Security({"ARENA_INSECURE": "1"}, None)
        return
    chain, key = folder.path / "running.crt", key_file(folder)
    name = certificate.name_for(public_host(host, certificate)).replace("*", "arena", 1)
    try:
        write_privately(chain, certificate.chain)
        write_privately(key, certificate.key)
        variables = {"ARENA_TLS_CERT": str(chain), "ARENA_TLS_KEY": str(key)}
        yield Security(variables, Tls(str(chain), name))
    finally:
        # The certificate stays, for the bots that are waiting for the arena to come back.
        key.unlink(missing_ok=True)
