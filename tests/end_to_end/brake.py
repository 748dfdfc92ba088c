"""The test's end of the bot in bots/braked.py."""

from contextlib import contextmanager
from pathlib import Path

BRAKED = Path(__file__).with_name("bots") / "braked.py"


@contextmanager
def applied(brake: Path):
    """While the block runs, bots with this file as their BRAKE play on but finish no match."""
    brake.touch()
    try:
        yield
    finally:
        brake.unlink()
