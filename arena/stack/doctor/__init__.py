"""The checks of `arena doctor`, made with the settings that this machine's parts would have."""

from collections.abc import Iterator

from arena.errors import ArenaError, NotFound, Refused
from arena.files.disk import full_disk_under
from arena.settings import DataFolder
from arena.stack.doctor.certificates import check_files
from arena.stack.doctor.findings import Check, Finding
from arena.stack.doctor.referees import REFEREE, check_referees, host_of
from arena.stack.doctor.sandbox import SANDBOX, check_runners, try_here
from arena.stack.doctor.store import (
    REDIS,
    WORKERS,
    check_redis,
    check_stopped_redis,
    check_workers,
    survey,
)

__all__ = ["Finding", "examine"]

DISK = Check("disk")
_UNKNOWN = "none can report while Redis takes no writes, so any may be running"


def examine(folder: DataFolder, *, sandbox: bool = False) -> Iterator[Finding]:
    """Each finding as soon as it is known. With `sandbox`, one is tried here in any case.

    That comes last, since the first trial on a machine has to build the runtime.
    """
    if full := full_disk_under(folder):
        cause, _, fix = full.rpartition(": ")
        yield DISK.failed(cause, fix)
    try:
        found = survey(folder)
    except ArenaError as error:
        yield _no_store(error)
        if isinstance(error, NotFound):
            yield from check_stopped_redis(folder)
        yield REFEREE.skipped("only Redis knows of referees, workers and runners")
        yield from check_files([])
        # Whoever has no arena yet wants to know if it would work. In an outage, nobody can wait.
        sandbox |= isinstance(error, NotFound)
    else:
        yield from check_redis(found)
        yield (
            check_workers(found)
            if found.workers or not found.refusal
            else WORKERS.skipped(_UNKNOWN)
        )
        if found.referees or not found.refusal:
            yield from check_referees(found.referees, folder)
        else:
            yield REFEREE.skipped(_UNKNOWN)
        yield from check_files([host_of(address) for address in found.referees])
        if found.runners or not found.refusal:
            yield from check_runners(found.runners)
            sandbox |= not found.runners
        else:
            yield SANDBOX.skipped(_UNKNOWN)
    if sandbox:
        yield try_here()


def _no_store(error: ArenaError) -> Finding:
    if isinstance(error, NotFound):
        return REDIS.failed(str(error), "run `arena up`, or set ARENA_DATA or ARENA_REDIS_URL")
    if isinstance(error, Refused):
        return REDIS.failed_with(error, "upgrade Redis")
    return REDIS.failed(str(error), "see that Redis is running, and check ARENA_REDIS_URL")
