"""The folder that is one runner's own."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def own_folder(parent: Path, runner: str) -> Iterator[Path]:
    """A private folder, which is removed at the end or else by the next runner to start."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = parent / runner
    with FileLock(parent / "lock"):
        for other in filter(Path.is_dir, parent.iterdir()):
            with suppress(Timeout, FileNotFoundError), FileLock(other / "lock", blocking=False):
                shutil.rmtree(other, ignore_errors=True)
        folder.mkdir(mode=0o700)
        (held := FileLock(folder / "lock", thread_local=False)).acquire()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        held.release()
