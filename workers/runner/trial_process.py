"""A process for a trial or a fingerprint, so that the samples' thinking delays no table."""

import asyncio
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate, ParamSpec, TypeVar

from arena.errors import ArenaError, Unavailable
from arena.process import end_with_parent
from arena.sandbox import Slot

P = ParamSpec("P")
T = TypeVar("T")


async def in_subprocess(
    work: Callable[Concatenate[Slot, P], T], slot: Slot, *args: P.args, **kwargs: P.kwargs
) -> T:
    """Raises the `ArenaError` that the work does, or `Unavailable`."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    assert process.stdin and process.stdout  # noqa: PT018
    try:
        fields = (slot.core, slot.runtime, slot.limits, slot.folder)
        process.stdin.write(pickle.dumps((fields, work, args, kwargs)))
        answer = await process.stdout.read()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if not answer:
        raise Unavailable("the process that held its trial ended early")
    outcome: T | ArenaError = pickle.loads(answer)
    if isinstance(outcome, ArenaError):
        raise outcome
    return outcome


def _main() -> None:
    fields, work, args, kwargs = pickle.load(sys.stdin.buffer)
    end_with_parent()
    runner = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A game may print as it is loaded.
    slot = Slot(*fields)
    os.sched_setaffinity(0, {slot.core})
    try:
        outcome = work(slot, *args, **kwargs)
    except ArenaError as error:
        outcome = error
    with runner:
        pickle.dump(outcome, runner)
    os._exit(0)


if __name__ == "__main__":
    _main()
