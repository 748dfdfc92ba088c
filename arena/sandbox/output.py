"""What a bot prints, kept in bounded space."""

import asyncio
import os

_PIPE_BYTES = 1 << 16


class Output:
    """Drains a pipe, and keeps the start and the end of what came through it."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._kept = bytearray()
        self._left_out = 0
        self._reader, self.writer = os.pipe()
        os.fchmod(self.writer, 0o622)  # So that another uid can open /dev/stdout.
        os.set_blocking(self._reader, False)
        asyncio.get_running_loop().add_reader(self._reader, self._read)

    def __str__(self) -> str:
        half = self._most // 2
        gap = f"\n[{self._left_out:,} bytes left out]\n" if self._left_out else ""
        return (self._kept[:half] + gap.encode() + self._kept[half:]).decode(errors="replace")

    def close(self) -> None:
        """Take in the rest. Call it once the writers are dead."""
        asyncio.get_running_loop().remove_reader(self._reader)
        while self._read():
            pass
        os.close(self._reader)
        os.close(self.writer)

    def _read(self) -> bool:
        try:
            self._kept += os.read(self._reader, _PIPE_BYTES)
        except BlockingIOError:
            return False
        if (extra := len(self._kept) - self._most) > 0:
            half = self._most // 2
            del self._kept[half : half + extra]
            self._left_out += extra
        return True
