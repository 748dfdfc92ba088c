"""Whether Redis is set up to keep what it is given, and would take a write."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.errors import Refused, Unavailable
from arena.store.database import Database

OLDEST_VERSION = 7
_UNKNOWN = (
    "Redis's user may not call INFO, so nothing here can see whether it has `appendonly yes` and "
    "`maxmemory-policy noeviction`: grant it `+info`"
)


class Health(NamedTuple):
    server: str
    memory_bytes: int
    durable: bool
    warnings: list[str]
    known: bool = True
    """False if Redis would not tell of its memory and its settings."""


async def read_health(database: Database) -> Health:
    # Hosted servers often forbid CONFIG, and `-@dangerous` forbids INFO too.
    info = await database.info()
    if info.get("loading"):  # Until it has finished, it says that it has no append-only file.
        raise Unavailable("Redis is still loading its data")
    name = info.get("server_name", "redis")
    version = str(info.get(f"{name}_version", info["redis_version"]))
    if int(version.split(".")[0]) < OLDEST_VERSION:
        raise Refused(f"the arena needs Redis {OLDEST_VERSION} or later, and this is {version}")
    if info.get("cluster_enabled"):  # The scripts build their keys, which a cluster forbids.
        raise Refused("the arena cannot use Redis Cluster: set ARENA_REDIS_URL to a single server")
    if info.get("role", "master") != "master":
        await database.reconnect()
    if "used_memory" not in info:
        return Health(f"{name} {version}", 0, False, [_UNKNOWN, *_blocks(info)], known=False)
    risks = list(_risks(info))
    return Health(f"{name} {version}", info["used_memory"], not risks, [*risks, *_blocks(info)])


def _risks(info: dict[str, Any]) -> Iterator[str]:
    if not info.get("aof_enabled"):
        yield "Redis has no append-only file, so a crash loses results: set `appendonly yes`"
    if info.get("maxmemory_policy", "noeviction") != "noeviction":
        yield "Redis may evict the arena's data: set `maxmemory-policy noeviction`"


def _blocks(info: dict[str, Any]) -> Iterator[str]:
    if 0 < info.get("maxmemory", 0) <= info["used_memory"]:
        yield "Redis is full, so play is paused: raise its maxmemory"
    if info.get("role", "master") != "master":
        yield "Redis is a read-only replica, so play is paused"
    if info.get("aof_last_write_status", "ok") != "ok":
        yield "Redis cannot write its append-only file, so play is paused: is its disk full?"


_WRITES_NOTHING = "#!lua\nreturn 1"
"""With no `no-writes` flag, it is refused whenever a write would be."""


async def write_refusal(database: Database) -> str:
    """Why Redis would refuse a write now; empty if it would take one."""
    try:
        await database.call("EVAL", _WRITES_NOTHING, 0)
    except Unavailable as refusal:
        return str(refusal)
    return ""
