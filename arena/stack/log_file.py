"""A part's log. The part writes to it directly, so it never waits for `arena up` to read."""

import json
import os
from pathlib import Path

MOST_BYTES = 10 << 20
_TAIL_BYTES = 1 << 16


class LogFile:
    def __init__(self, path: Path, most_bytes: int = MOST_BYTES) -> None:
        self.path = path
        self._most_bytes = most_bytes
        self._run_began_at = 0
        self.descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)

    def close(self) -> None:
        os.close(self.descriptor)

    def begin_run(self) -> None:
        self._run_began_at = self._size()

    def trim(self) -> None:
        """Empty the file if it is too long, keeping the newest of it in NAME.log.1."""
        if (size := self._size()) > self._most_bytes:
            newest = os.pread(self.descriptor, self._most_bytes, size - self._most_bytes)
            os.ftruncate(self.descriptor, 0)
            self._run_began_at = 0
            self.path.with_name(f"{self.path.name}.1").write_bytes(newest)

    def last_words(self) -> str:
        """The last thing that the part's latest run said, on one line."""
        start = max(self._run_began_at, self._size() - _TAIL_BYTES)
        line = _last_line(os.pread(self.descriptor, _TAIL_BYTES, start).decode(errors="replace"))
        try:
            entry = json.loads(line)
            said = [entry["event"], *(entry.get(key) for key in ("reason", "error", "exception"))]
        except (ValueError, LookupError, TypeError):
            return line
        return ": ".join(_last_line(str(words)) for words in said if words)

    def _size(self) -> int:
        return os.fstat(self.descriptor).st_size


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()
