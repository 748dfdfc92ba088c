"""Whether uploaded bots can be run: by the runners' own word, or with none, by a trial here."""

import asyncio
from collections.abc import Iterator, Sequence

from arena.errors import ArenaError
from arena.sandbox import Runtime, SandboxLimits, probe
from arena.stack.doctor.findings import Check, Finding
from arena.store.runners import LiveRunner

SANDBOX = Check("sandbox")
_SEE = "see docs/uploads.md#where-there-is-no-sandbox"


def check_runners(runners: Sequence[LiveRunner]) -> Iterator[Finding]:
    for runner in runners:
        who = f"the runner {runner.name}"
        if runner.problem:
            yield SANDBOX.failed_with(f"{who} cannot run bots, as {runner.problem}", _SEE)
        elif runner.slots:
            yield SANDBOX.ok(f"{who} has tried one, and has slots for {runner.slots}")
        else:
            yield SANDBOX.warning(f"{who} is starting or stopping", "look again in a minute")
    if not runners:
        yield SANDBOX.warning(
            "no runner is up, so no uploaded bot can play",
            "start one with `python -m workers.runner`",
        )


def try_here() -> Finding:
    try:
        problem = asyncio.run(probe(Runtime.from_environment(), SandboxLimits.from_environment()))
    except ArenaError as error:
        problem = str(error)
    if not problem:
        return SANDBOX.ok("one starts on this machine")
    return SANDBOX.failed_with(f"none starts on this machine, as {problem}", _SEE)
