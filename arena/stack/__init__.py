"""`arena up`: finds a Redis, then starts, watches and stops the service's processes. Unix only."""

from arena.stack.redis_server import find_server, own_redis

__all__ = ["find_server", "own_redis"]
