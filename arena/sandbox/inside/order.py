"""What the runner asks of one sandbox, and the places that both know."""

from typing import Literal

from msgspec import Struct

BOT = "/bot"
BUILD = "/build"
SOCKET = "/run/arena.sock"
URL = f"unix:{SOCKET}"
SCRATCH = "/tmp"
NOBODY = 65534

Style = Literal["command", "build", "bytecode", "bot", "grpc bot", "script"]
"""How it is run: a command or a build is executed, and Python is imported by the fork itself.

A `Bot` class is played over lines or over gRPC, and a script reads the lines itself.
Builds and bytecode are written to BUILD within the scratch space.
"""


class Order(Struct, frozen=True):
    style: Style
    command: tuple[str, ...]
    folder: str
    """The working directory."""
    mounts: dict[str, str]
    """What is seen at each place, by its path in the folder that the server was given."""
    environment: dict[str, str]
    rlimits: dict[str, int]
    scratch_bytes: int
