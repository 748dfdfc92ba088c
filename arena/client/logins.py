"""Keeping a token between commands, in a file that only its user can read."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from arena.errors import InvalidInput, NotFound, Refused, either, quoted
from arena.files.saving import saving
from arena.names import fold
from arena.wire.endpoint import Endpoint, Login
from arena.wire.tls import Tls


def check_can_save(path: Path) -> None:
    """Before a token is made that would have nowhere to go."""
    trial = path.with_name(f"{path.name}.trial")
    _write(trial, b"")
    trial.unlink()


def kept_logins() -> list[Login]:
    """The one in use comes first. There are none in a file that is damaged."""
    with suppress(InvalidInput):
        if login := Login.read():
            return [msgspec.structs.replace(login, others=()), *login.others]
    return []


def save_login(
    endpoint: Endpoint, *, is_bot: bool, given: bool = False, course: str = ""
) -> list[Login]:
    """With a copy of the CA, since the file that was named may be in a downloads folder.

    Logins to the arena's other courses are kept. Returns those that are not.
    """
    tls, path, ca = endpoint.tls or Tls(), Login.path(), None
    if authorities := tls.authorities():
        # Under a name of its own, so that the last login stays whole until this one replaces it.
        ca = path.with_name(f"ca-{sha256(authorities.encode()).hexdigest()[:12]}.pem")
        _write(ca, authorities.encode())
    before = kept_logins()
    others = tuple(
        each for each in before if each.url == endpoint.url and each.course not in ("", course)
    )
    login = Login(
        endpoint.url, endpoint.token, is_bot, str(ca or ""), tls.name, given, course, others
    )
    _write(path, msgspec.json.encode(login))
    _remove_authorities(but=ca)
    return [each for each in before if each not in others and each.token != endpoint.token]


def login_to(course: str) -> Login:
    """The one that is kept for that course."""
    logins = [each for each in kept_logins() if each.course]
    for login in logins:
        if fold(login.course) == fold(course):
            # The arena's CA is as the latest login has it.
            return msgspec.structs.replace(login, ca=kept_logins()[0].ca)
    only = f", only to {either(quoted(each.course) for each in logins)}" if logins else ""
    raise NotFound(
        f"you have no login to {quoted(course)}{only}: run the `arena login` command that you "
        "were sent for it"
    )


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
