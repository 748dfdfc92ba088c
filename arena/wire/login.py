"""What `arena login` has kept, in the user's config folder."""

from pathlib import Path

import msgspec
import platformdirs

from arena.environment import variable
from arena.errors import InvalidInput


class Login(msgspec.Struct, frozen=True):
    url: str
    token: str
    is_bot: bool = False
    ca: str = ""
    """The path of a copy of the arena's private CA."""
    name: str = ""
    """The name in the arena's certificate, if the URL has another."""
    given: bool = False
    """Whether the user gave the token, and so has another copy of it."""

    def __repr__(self) -> str:
        return f"Login({self.url!r})"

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
