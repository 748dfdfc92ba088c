"""`arena up`: finds a Redis, then starts, watches and stops the service's processes. Unix only."""

from arena.stack.interrupts import Interrupted
from arena.stack.lifecycle import Stack, running
from arena.stack.opening import opening_season
from arena.stack.redis_server import find_server, own_redis
from arena.stack.waiting import once_available

__all__ = [
    "Interrupted",
    "Stack",
    "find_server",
    "once_available",
    "opening_season",
    "own_redis",
    "running",
]
