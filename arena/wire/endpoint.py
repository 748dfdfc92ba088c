"""Finding the service, and the token to show it."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import platformdirs

from arena.environment import variable
from arena.errors import InvalidInput, Unauthenticated, Unavailable, quoted
from arena.settings import GRPC_PORT, DataFolder, join_address
from arena.wire.tls import Tls

VARIABLES = ("ARENA_URL", "ARENA_TOKEN", "ARENA_TLS_CA", "ARENA_TLS_NAME")
"""All by which a program is told an endpoint."""

_ADDRESS = re.compile(
    r"(?:(?P<scheme>\w+)://)?(?P<host>[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::(?P<port>\d{1,5}))?/?"
)
_IS_SECURE = {"grpc": False, "http": False, "grpcs": True, "https": True}


class Login(msgspec.Struct, frozen=True):
    """What `arena login` has kept, in the user's config folder."""

    url: str
    token: str
    is_bot: bool = False
    ca: str = ""
    """The path of a copy of the arena's private CA."""
    name: str = ""
    """The name in the arena's certificate, if the URL has another."""
    given: bool = False
    """Whether the user gave the token, and so has another copy of it."""
    course: str = ""
    """That of a student or an assistant, who has a token for each of theirs."""
    others: "tuple[Login, ...]" = ()
    """The user's logins to other courses of the same arena."""

    def __repr__(self) -> str:
        return f"Login({self.url!r})"

    def endpoint(self, token: str) -> "Endpoint":
        return Endpoint.at(self.url, token, Tls(self.ca, self.name))

    @staticmethod
    def path() -> Path:
        usual = platformdirs.user_config_path("pinochle-arena", appauthor=False)
        folder = Path(variable("ARENA_CONFIG", exact=True) or usual)
        return folder.expanduser().absolute() / "login.json"

    @classmethod
    def read(cls) -> "Login | None":
        path = cls.path()
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise InvalidInput(f"cannot read the login in {path}: {error.strerror}") from None
        except ValueError:
            raise InvalidInput(f"the login in {path} is damaged: run `arena login` again") from None


@dataclass(frozen=True)
class Endpoint:
    addresses: tuple[str, ...]
    """One or more referees, each as `host:port`."""
    token: str = field(default="", repr=False)
    tls: Tls | None = None
    kept_in: Path | None = field(default=None, compare=False)
    """The file that the token was found in, if any."""
    folder: DataFolder | None = field(default=None, compare=False)
    """The data folder that the addresses were found in, if any."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[!-~]*", self.token):
            raise Unauthenticated("that is not a token: it holds a space or an unusual character")

    @classmethod
    def at(cls, url: str, token: str = "", tls: Tls | None = None) -> "Endpoint":
        """From addresses apart by commas. If any is `grpcs://`, all are, and `tls` is used."""
        addresses, secure = zip(*(_address(part.strip()) for part in url.split(",")), strict=True)
        if True in secure and False in secure:
            raise InvalidInput(f"{quoted(url, 200)} mixes addresses with TLS and without")
        return cls(addresses, token, (tls or Tls.from_environment()) if True in secure else None)

    @classmethod
    def find(cls, *, as_organiser: bool = True) -> "Endpoint":
        """From the environment, else the data folder of `arena up`, else `arena login`.

        A saved token goes only to the address that it was saved with. Unless `as_organiser`, it is
        used only if it is a bot's.
        """
        url, token = variable("ARENA_URL"), variable("ARENA_TOKEN")
        if url:
            return cls.at(url, token)
        folder = DataFolder.find()
        if variable("ARENA_DATA") or folder.endpoints.exists() or not (login := Login.read()):
            return cls._of_folder(folder, token, read_token=as_organiser and not token)
        found = login.endpoint(token)
        if token or not (as_organiser or login.is_bot):
            return found
        return replace(found, token=login.token, kept_in=Login.path())

    @classmethod
    def of_referee(cls, address: str, token: str) -> "Endpoint":
        """For a part of the service that has read a referee's address in the store.

        It uses TLS if `ARENA_URL` does, or, with none, if a CA or a certificate is set.
        """
        if url := variable("ARENA_URL"):
            arena = cls.at(url)
            return cls((arena.route(address),), token, arena.tls)
        tls = Tls.from_environment()
        return cls((address,), token, tls if tls.ca or variable("ARENA_TLS_CERT") else None)

    @classmethod
    def _of_folder(cls, folder: DataFolder, token: str, *, read_token: bool) -> "Endpoint":
        try:
            found = json.loads(folder.endpoints.read_bytes())
            addresses = tuple(found.get("referees") or [found["grpc"]])
            tls = Tls(found["tls"]["ca"], found["tls"]["name"]) if "tls" in found else None
            if read_token:
                token = folder.organiser_token.read_text(encoding="ascii").strip()
        except FileNotFoundError:
            raise Unavailable(
                f"no arena is running in {folder.path}: start one with `arena up`, "
                "use `arena login`, or set ARENA_URL or ARENA_DATA"
            ) from None
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise Unavailable(f"cannot read {folder.endpoints}, or the token: {error}") from None
        return cls(addresses, token, tls, folder.organiser_token if read_token else None, folder)

    def found_again(self) -> "Endpoint":
        """`arena up` may have come back on another port. No other arena ever takes its place."""
        if not self.folder:
            return self
        return self._of_folder(self.folder, self.token, read_token=bool(self.kept_in))

    def route(self, address: str) -> str:
        """The way to a referee that calls itself `address`: ours, if we know it by that name."""
        if self.tls and self.tls.name:
            for own in self.addresses:
                if address == join_address(self.tls.name, int(own.rpartition(":")[2])):
                    return own
        return address

    @property
    def url(self) -> str:
        return ",".join(f"grpcs://{each}" if self.tls else each for each in self.addresses)

    @property
    def variables(self) -> dict[str, str]:
        """Those that lead another program here."""
        tls = self.tls or Tls()
        values = (self.url, self.token, tls.ca, tls.name)
        return {name: value for name, value in zip(VARIABLES, values, strict=True) if value}

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", f"Bearer {self.token}"),) if self.token else ()


def _address(url: str) -> tuple[str, bool | None]:
    """With whether its scheme asks for TLS; None if it has none."""
    if url.startswith("unix:"):
        return url, False
    parts = _ADDRESS.fullmatch(url)
    scheme = (parts["scheme"] or "").lower() if parts else ""
    if not parts or (scheme and scheme not in _IS_SECURE):
        raise InvalidInput(f"ARENA_URL must be host:port or grpcs://host:port, not {quoted(url)}")
    return f"{parts['host']}:{parts['port'] or GRPC_PORT}", _IS_SECURE.get(scheme)
