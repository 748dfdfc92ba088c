"""Settings from the environment, and the data folder in which `arena up` leaves its own."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from arena.environment import fields_set, variable
from arena.errors import InvalidInput, quoted

GRPC_PORT = 50051
_ISSUER = re.compile(
    r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1))(:\d+)?(/(?!.*\.well-known)[^\s?#]*)?"
)


@dataclass(frozen=True)
class Settings:
    """What a referee, a worker or the dashboard is told: `port` by `ARENA_PORT`, and so on."""

    redis_url: str = ""
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: int = GRPC_PORT
    advertise: str = ""
    """The `host:port` at which bots reach this referee, if not the one that it listens on."""
    tls_cert: str = ""
    """A PEM file of a referee's certificate, followed by any intermediate ones."""
    tls_key: str = ""
    insecure: bool = False
    """Whether a referee may listen beyond loopback without TLS."""
    metrics_port: int = 9464
    """A referee's own metrics. The dashboard serves the rest on its port."""
    http_port: int = 8080
    record_days: int = 30
    """How long the moves of a match outside any season are kept; 0 is for ever."""
    matchmaking: bool = True
    """Whether workers make ladder matches, in the leagues that want them."""
    uploads: str = ""
    """Where uploaded bots are kept: a path or an fsspec URL. By default, in the data folder."""
    runner_slots: int = 0
    """How many tables a runner plays at once. By default, one for each core."""

    @classmethod
    def from_environment(cls) -> "Settings":
        chosen = fields_set(cls, "ARENA_", least=0, most=65535)
        if "redis_url" not in chosen:
            raise InvalidInput("set ARENA_REDIS_URL to the arena's Redis, as in redis://host:6379")
        chosen["uploads"] = DataFolder.find().uploads
        return cls(**chosen)


@dataclass(frozen=True)
class ProviderSettings:
    """The dashboard's OpenID Connect provider: `issuer` by `ARENA_OIDC_ISSUER`, and so on."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    label: str = "your account"
    """As in "Sign in with ..."."""

    @classmethod
    def from_environment(cls) -> "ProviderSettings | None":
        if not (chosen := fields_set(cls, "ARENA_OIDC_", least=0)):
            return None
        for name in ("issuer", "client_id", "client_secret"):
            if name not in chosen:
                raise InvalidInput(f"OpenID Connect is half set up: set ARENA_OIDC_{name.upper()}")
        if not _ISSUER.fullmatch(chosen["issuer"]):
            raise InvalidInput(
                f"ARENA_OIDC_ISSUER is {quoted(chosen['issuer'], 200)}: give the provider's "
                "issuer, which begins with https:// and does not have /.well-known"
            )
        return cls(**chosen)


def join_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True)
class DataFolder:
    """Where `arena up` keeps everything. Whoever can read it is the organiser."""

    path: Path

    @classmethod
    def find(cls, path: Path | None = None) -> "DataFolder":
        """The given folder, else `ARENA_DATA`, else the user's own."""
        own = platformdirs.user_data_path("pinochle-arena", appauthor=False)
        chosen = path or variable("ARENA_DATA", exact=True) or own
        return cls(Path(chosen).expanduser().absolute())

    @property
    def endpoints(self) -> Path:
        """A JSON file that says where the running service is. It is there only while it runs."""
        return self.path / "endpoints.json"

    @property
    def uploads(self) -> str:
        """A path or an fsspec URL, which need not be in the folder."""
        return variable("ARENA_UPLOADS") or str(self.path / "uploads")

    @property
    def organiser_token(self) -> Path:
        return self.path / "organiser.token"


def cache_folder() -> Path:
    """For what can be fetched or built again."""
    return platformdirs.user_cache_path("pinochle-arena", appauthor=False)
