"""Waiting for a part that is starting, or starting again."""

import time
from collections.abc import Callable
from typing import TypeVar

from arena.errors import Unavailable

T = TypeVar("T")

_QUIET_SECONDS = 5


def once_available(
    call: Callable[[], T], seconds: float, say: Callable[[str], None] | None = None
) -> T:
    """Repeat `call` until it is answered, saying once why if that takes long."""
    began = time.monotonic()
    while True:
        try:
            return call()
        except Unavailable as error:
            waited = time.monotonic() - began
            if waited > seconds:
                raise
            if say and waited > _QUIET_SECONDS:
                say(f"Waiting: {error}")
                say = None
        time.sleep(0.05)
