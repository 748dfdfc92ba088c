"""The label that the sample bots' ratings belong to."""

from hashlib import sha256
from pathlib import Path

from arena.sdk import Bot


def hash_of(folder: Path) -> str:
    """A short hash of a folder's modules, the same whichever line endings they were saved with."""
    source = "".join(path.read_text("utf-8") for path in sorted(folder.glob("*.py")))
    return sha256(source.encode()).hexdigest()[:12]


VERSION = hash_of(Path(__file__).parent)


class SampleBot(Bot):
    """Labelled by the whole package: the hash of a bot's own file would miss the parts it uses."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__module__.startswith(f"{__package__}."):
            cls.version = VERSION
        elif "version" not in vars(cls) and cls.version == VERSION:
            cls.version = ""  # A bot built on a sample must get a new label when it is edited.
