"""Uploads: from a file, a folder or a zip to one canonical zip, and back to files.

Nothing here imports or runs what an upload holds.
"""

from arena.files.uploads.archive import (
    File,
    Packed,
    check_size,
    entry_in,
    hash_of,
    opened,
    pack,
    repack,
    unpack,
)

__all__ = [
    "File",
    "Packed",
    "check_size",
    "entry_in",
    "hash_of",
    "opened",
    "pack",
    "repack",
    "unpack",
]
