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
        "string": ("GET",),
        "hash": ("HGETALL",),
        "set": ("SMEMBERS",),
        "zset": ("ZRANGE", 0, -1, "WITHSCORES"),
        "list": ("LRANGE", 0, -1),
        "stream": ("XRANGE", "-", "+"),
    }

    def everything():
        keys, pipeline = redis.keys(), redis.pipeline(transaction=False)
        for key in keys:
            pipeline.type(key)
        for key, kind in zip(keys, pipeline.execute(), strict=True):
            command, *arguments = read[kind]
            pipeline.execute_command(command, key, *arguments, NEVER_DECODE=True)
        return dict(zip(keys, pipeline.execute(), strict=True))

    return everything
