import pytest

from tests.service.conftest import stage

__all__ = ["stage"]


@pytest.fixture
def redis(redis_server):
    return redis_server.client


@pytest.fixture
def contents(redis):
    """A function that returns everything in Redis."""
    read = {
        "string": lambda key: redis.execute_command("GET", key, NEVER_DECODE=True),
        "hash": redis.hgetall,
        "set": redis.smembers,
        "zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
        "list": lambda key: redis.lrange(key, 0, -1),
        "stream": lambda key: redis.execute_command("XRANGE", key, "-", "+", NEVER_DECODE=True),
    }
    return lambda: {key: read[redis.type(key)](key) for key in redis.scan_iter()}
