"""Keeping a token between commands, in a file that only its user can read."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from arena.errors import Refused
from arena.files.saving import saving
from arena.wire.endpoint import Endpoint, Login
from arena.wire.tls import Tls


def check_can_save(path: Path) -> None:
    """Before a token is made that would have nowhere to go."""
    trial = path.with_name(f"{path.name}.trial")
    _write(trial, b"")
    trial.unlink()


def save_login(endpoint: Endpoint, *, is_bot: bool, given: bool = False) -> None:
    """With a copy of the CA, since the file that was named may be in a downloads folder."""
    tls, path, ca = endpoint.tls or Tls(), Login.path(), None
    if authorities := tls.authorities():
        # Under a name of its own, so that the last login stays whole until this one replaces it.
        ca = path.with_name(f"ca-{sha256(authorities.encode()).hexdigest()[:12]}.pem")
        _write(ca, authorities.encode())
    login = Login(endpoint.url, endpoint.token, is_bot, str(ca or ""), tls.name, given)
    _write(path, msgspec.json.encode(login))
    _remove_authorities(but=ca)


def replace_token(path: Path, token: str) -> None:
    """In the login, or in the data folder's file."""
    if path == Login.path() and (login := Login.read()):
        rotated = msgspec.structs.replace(login, token=token, given=False)
        _write(path, msgspec.json.encode(rotated))
    else:
        _write(path, f"{token}\n".encode())


def forget_login() -> bool:
    """Returns whether there was one."""
    try:
        Login.path().unlink()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise Refused(f"cannot remove {Login.path()}: {error.strerror}") from None
    _remove_authorities(but=None)
    return True


def _remove_authorities(but: Path | None) -> None:
    for path in Login.path().parent.glob(f"ca-{'[0-9a-f]' * 12}.pem"):
        if path != but:
            with suppress(OSError):
                path.unlink()


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refused(f"cannot make the folder {path.parent}: {error.strerror}") from None
    with saving(path, private=True) as file:
        file.write(data)
