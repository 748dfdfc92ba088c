"""What one sandbox may use."""

from dataclasses import dataclass

from arena.environment import fields_set
from arena.errors import InvalidInput
from arena.units import MIB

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
        return cls(**fields_set(cls, "ARENA_SANDBOX_", least=1, most=10**15 - 1))
