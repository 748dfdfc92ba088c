"""The hash of a file's bytes."""

from hashlib import file_digest
from io import BufferedIOBase
from typing import IO, cast


def digest_of(file: IO[bytes]) -> str:
    """The SHA-256 of all of it, in hex."""
    file.seek(0)
    return file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
