"""Whether uploaded bots can be run: by the runners' own word, or with none, by a trial here."""

import subprocess
import sys
from collections.abc import Iterator, Sequence

from arena.stack.doctor.findings import Check, Finding
from arena.store.runners import Runner

SANDBOX = Check("sandbox")
_SEE = "see docs/sandbox.md"


def check_runners(runners: Sequence[Runner]) -> Iterator[Finding]:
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
    # In a process, since the library never imports the programs.
    trial = subprocess.run(
        [sys.executable, "-P", "-m", "workers.runner.sandbox"],
        capture_output=True,
        text=True,
        errors="replace",
    )
    if not trial.returncode:
        return SANDBOX.ok("one starts on this machine")
    reason = trial.stderr.strip().rpartition("\n")[2] or f"its trial ended with {trial.returncode}"
    return SANDBOX.failed_with(f"none starts on this machine, as {reason}", _SEE)
