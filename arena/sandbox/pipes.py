"""A sandbox's standard streams: its lines and its log. Nothing here waits for the bot."""

import asyncio
import os
from collections.abc import Callable
from contextlib import ExitStack

_PIPE_BYTES = 1 << 16


class Pipes:
    def __init__(self, hear: Callable[[bytes], None], ours: ExitStack, theirs: ExitStack) -> None:
        """Our ends are closed with `ours`, and those in `self.theirs` with `theirs`."""
        self._loop, self._hear = asyncio.get_running_loop(), hear
        self._unsent = b""
        self._closing = False
        its_input, self._writer = os.pipe()
        theirs.callback(os.close, its_input)
        self._input = ours.enter_context(ExitStack())
        self._input.callback(os.close, self._writer)
        self._input.callback(self._loop.remove_writer, self._writer)
        self._reader, its_output = os.pipe()
        theirs.callback(os.close, its_output)
        ours.callback(os.close, self._reader)
        ours.callback(self._loop.remove_reader, self._reader)
        ours.callback(self.read)  # Its last words.
        ours.callback(setattr, self, "_closing", True)
        self.theirs = (its_input, its_output)
        for end, mode in ((self._writer, 0o644), (self._reader, 0o622)):
            os.set_blocking(end, False)
            os.fchmod(end, mode)  # So that another uid can open /dev/stdin and /dev/stdout.
        self._loop.add_reader(self._reader, self.read)

    def write(self, data: bytes) -> None:
        if self._closing:
            return
        if self._unsent:
            self._unsent += data
        elif rest := self._send(data):
            self._unsent = rest
            self._loop.add_writer(self._writer, self._catch_up)

    def close_input(self) -> None:
        """Once all that was written has gone."""
        self._closing = True
        if not self._unsent:
            self._input.close()

    def read(self) -> bool:
        """Returns whether there was anything to hear."""
        try:
            data = os.read(self._reader, _PIPE_BYTES)
        except BlockingIOError:
            return False
        if data:
            self._hear(data)
        else:
            self._loop.remove_reader(self._reader)
        return bool(data)

    def _send(self, data: bytes) -> bytes:
        """Returns what there was no room for."""
        try:
            return data[os.write(self._writer, data) :]
        except BlockingIOError:
            return data
        except BrokenPipeError:
            return b""

    def _catch_up(self) -> None:
        self._unsent = self._send(self._unsent)
        if not self._unsent:
            self._loop.remove_writer(self._writer)
            if self._closing:
                self._input.close()


class OutputLog:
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
