"""The label that the sample bots' ratings belong to."""

from hashlib import sha256
from pathlib import Path


def version_of(folder: Path) -> str:
    """A short hash of a folder's modules, the same whichever line endings they were saved with."""
    source = "".join(path.read_text("utf-8") for path in sorted(folder.glob("*.py")))
    return sha256(source.encode()).hexdigest()[:12]


VERSION = version_of(Path(__file__).parent)
"""A bot's default version is the hash of its own file, which would miss the parts it imports."""
