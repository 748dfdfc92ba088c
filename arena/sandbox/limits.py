"""What one sandbox may use."""

import os
from dataclasses import dataclass, fields

from arena.errors import InvalidInput, quoted
from arena.limits import MIB

_LONGEST_START_SECONDS = 30
"""A referee that has waited much longer than this takes the runner for lost."""


@dataclass(frozen=True)
class SandboxLimits:
    memory_bytes: int = 512 * MIB
    """Over all its processes."""
    processes: int = 64
    """Processes and threads together."""
    scratch_bytes: int = 64 * MIB
    scratch_files: int = 4096
    output_bytes: int = 64 * 1024
    """How much of what it prints is kept."""
    open_files: int = 128
    """In each process."""
    start_seconds: int = 20
    """From its launch until the bot is ready, which is off the clock."""
    build_seconds: int = 60
    """For compiling an upload."""
    build_memory_bytes: int = 2048 * MIB

    def __post_init__(self) -> None:
        if self.start_seconds > _LONGEST_START_SECONDS:
            raise InvalidInput(f"ARENA_SANDBOX_START_SECONDS is at most {_LONGEST_START_SECONDS}")

    @classmethod
    def from_environment(cls) -> "SandboxLimits":
        """The defaults, or what variables such as `ARENA_SANDBOX_MEMORY_BYTES` say."""
        chosen = {}
        for field in fields(cls):
            variable = f"ARENA_SANDBOX_{field.name.upper()}"
            if text := os.environ.get(variable, "").strip():
                if not text.isdecimal() or len(text) > 15 or int(text) < 1:
                    raise InvalidInput(
                        f"{variable} must be a whole number above 0, of at most 15 digits, "
                        f"not {quoted(text)}"
                    )
                chosen[field.name] = int(text)
        return cls(**chosen)
