"""What bots print, on its way to standard error.

It goes through a file, which takes the output of C code and of child processes too, never makes a
bot wait for a slow terminal, and keeps the last words of a process that crashes.
"""

import codecs
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

_NOTE = "A bot prints to standard output, which is kept for results: it is shown on standard error."
_CHUNK_BYTES = 1 << 20
_MOST_BYTES = 16 << 20


def print_to(path: Path) -> None:
    """Send all of this process's standard output to the file."""
    with path.open("ab") as file:
        os.dup2(file.fileno(), 1)
    sys.stdout = os.fdopen(
        1, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False
    )


@contextmanager
def printing_aside() -> Iterator[None]:
    """For a bot in the command's own process: what it prints goes straight to standard error."""
    sys.stdout.flush()
    if sys.stdout is sys.__stdout__:
        # For good, as C code may keep what it prints until the process ends.
        sys.stdout = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)
    with redirect_stdout(sys.stderr):
        yield


class BotOutput:
    def __init__(self, path: Path) -> None:
        self._file = path.open("w+b", buffering=0)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._last = ""

    def pass_on(self) -> None:
        """Show some of what is new."""
        data = self._file.read(_CHUNK_BYTES)
        if self._file.tell() > _MOST_BYTES:  # A flood must not fill the disk.
            self._file.seek(0)
            self._file.truncate()
        if text := self._decoder.decode(data):
            if not self._last:
                print(_NOTE, file=sys.stderr)
            sys.stderr.write(text)
            self._last = text[-1]

    def close(self) -> None:
        with self._file:
            for _ in range(_MOST_BYTES // _CHUNK_BYTES):
                self.pass_on()
        if self._last not in ("", "\n"):
            print(file=sys.stderr)
