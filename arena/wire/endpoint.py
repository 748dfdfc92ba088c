"""Finding the service, and the token to show it."""

import json
import os
import re
from dataclasses import dataclass, field

from arena.errors import InvalidInput, Unauthenticated, Unavailable, quoted
from arena.settings import GRPC_PORT, DataFolder

_ADDRESS = re.compile(r"(?:\w+://)?(?P<host>[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::(?P<port>\d{1,5}))?/?")


@dataclass(frozen=True)
class Endpoint:
    addresses: tuple[str, ...]
    """One or more referees, each as `host:port`."""
    token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[!-~]*", self.token):
            raise Unauthenticated("that is not a token: it holds a space or an unusual character")

    @classmethod
    def find(cls, *, as_organiser: bool = True) -> "Endpoint":
        """From `ARENA_URL` and `ARENA_TOKEN`, or else from the data folder of `arena up`.

        The folder's token is never sent to an address that did not come from the folder.
        """
        url, token = (os.environ.get(name, "").strip() for name in ("ARENA_URL", "ARENA_TOKEN"))
        if url:
            return cls(tuple(_address(part.strip()) for part in url.split(",")), token)
        folder = DataFolder.find()
        try:
            found = json.loads(folder.endpoints.read_bytes())
            addresses = tuple(found.get("referees") or [found["grpc"]])
            if as_organiser and not token:
                token = folder.organiser_token.read_text(encoding="ascii").strip()
        except FileNotFoundError:
            raise Unavailable(
                f"no arena is running in {folder.path}: start one with `arena up`, "
                "or set ARENA_URL or ARENA_DATA"
            ) from None
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise Unavailable(f"cannot read the data folder {folder.path}: {error}") from None
        return cls(addresses, token)

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", f"Bearer {self.token}"),) if self.token else ()


def _address(url: str) -> str:
    if url.startswith("unix:"):
        return url
    if not (parts := _ADDRESS.fullmatch(url)):
        raise InvalidInput(f"ARENA_URL must be host:port, not {quoted(url)}")
    return f"{parts['host']}:{parts['port'] or GRPC_PORT}"
