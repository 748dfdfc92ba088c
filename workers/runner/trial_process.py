"""An upload's trial, in a process of its own: its opponents' thinking must not delay any table."""

import asyncio
import os
import pickle
import sys
from contextlib import suppress

from arena.errors import ArenaError, Unavailable
from arena.local.trial import TrialResult, hold_trial
from arena.process import end_with_parent
from arena.sandbox import RunnableBot, Slot


async def trial_in_subprocess(slot: Slot, bot: RunnableBot, name: str, hash: str) -> TrialResult:
    """Raises an `ArenaError` if the failure is ours."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    assert process.stdin and process.stdout  # noqa: PT018
    try:
        own = (slot.core, slot.runtime, slot.limits, slot.folder)
        process.stdin.write(pickle.dumps((own, bot, name, hash)))
        told = await process.stdout.read()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if not told:
        raise Unavailable("the process that held its trial ended early")
    outcome: TrialResult | ArenaError = pickle.loads(told)
    if isinstance(outcome, ArenaError):
        raise outcome
    return outcome


def _main() -> None:
    own, *trial = pickle.load(sys.stdin.buffer)
    end_with_parent()
    runner = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A game may print as it is loaded.
    slot = Slot(*own)
    os.sched_setaffinity(0, {slot.core})
    outcome: TrialResult | ArenaError
    try:
        outcome = hold_trial(slot, *trial)
    except ArenaError as error:
        outcome = error
    with runner:
        pickle.dump(outcome, runner)
    os._exit(0)


if __name__ == "__main__":
    _main()
