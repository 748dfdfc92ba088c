"""Whether a disk has room."""

import os
import shutil
import sys
from pathlib import Path

from arena.files.text import shown
from arena.settings import DataFolder

_LEAST_BYTES = 1 << 20
"""A write that did not fit is undone, so a disk that stops Redis is seldom at zero."""
_LEAST_FILES = 8


def full_disk_under(data: DataFolder) -> str:
    """As `full_disk`, for all that an arena on this machine writes to."""
    return full_disk(data.path, data.path / "redis", data.path / "logs", Path(data.uploads))


def full_disk(*folders: Path) -> str:
    """A message, "cause: fix", for the first of these that is on a full disk, or else nothing.

    Folders that are missing, or cannot be read, are passed over.
    """
    for folder in folders:
        try:
            lack = _lack(folder)
        except OSError:
            continue
        if lack:
            return f"the disk that holds {shown(folder)} is full ({lack}): free some space on it"
    return ""


def _lack(folder: Path) -> str:
    if (free := shutil.disk_usage(folder).free) < _LEAST_BYTES:
        return f"{free >> 10:,} KiB left"
    if sys.platform != "win32":
        disk = os.statvfs(folder)
        # A file system with no fixed number of inodes says that it has none.
        if disk.f_files and disk.f_favail < _LEAST_FILES:
            return "it has run out of inodes"
    return ""
