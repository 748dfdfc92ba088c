"""The certificate in this machine's files, and how long a certificate has left."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from arena.environment import variable
from arena.errors import InvalidInput
from arena.stack.doctor.findings import Check, Finding
from arena.wire.certificate import Certificate, is_local

CERTIFICATE = Check("certificate")
_NOTICE = timedelta(days=14)
_RENEW = "renew the certificate, and restart the referees"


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
