"""Waiting for a part that is starting, or starting again."""

import time
from collections.abc import Callable
from typing import TypeVar

from arena.errors import Unavailable

T = TypeVar("T")

_QUIET_SECONDS = 5
_REMINDER_SECONDS = 15


def once_available(
    call: Callable[[], T], seconds: float, say: Callable[[str], None] | None = None
) -> T:
    """Repeat `call` until it is answered, saying why now and then if that takes long."""
    began, next_notice = time.monotonic(), float(_QUIET_SECONDS)
    while True:
        try:
            return call()
        except Unavailable as error:
            waited = time.monotonic() - began
            if waited > seconds:
                raise
            if say and waited > next_notice:
                say(f"Waiting ({waited:.0f} s so far): {error}")
                next_notice = waited + _REMINDER_SECONDS
        # On a slow machine, asking takes time from the part that is awaited.
        time.sleep(0.05 if waited < _QUIET_SECONDS else 0.5)
