"""What the runners that are up can run, as entrants are told it."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from arena.limits import limits
from arena.store import Store
from arena.store.runners import LiveRunner
from arena.v1 import uploads_pb2

_NO_RUNNER = (
    "no runner is up to run them. The organiser can start one on Linux, with `arena up` or "
    "`python -m workers.runner`"
)


async def show(store: Store, patience: float = 10) -> uploads_pb2.GetRuntimeResponse:
    """If no runner has slots but one is starting, this waits up to `patience` seconds for it."""
    deadline = time.monotonic() + patience
    runners = await store.runners.live()
    while _only_starting(runners) and time.monotonic() < deadline:
        await asyncio.sleep(0.2)
        runners = await store.runners.live()
    told = uploads_pb2.UploadLimits.DESCRIPTOR.fields_by_name
    answer = uploads_pb2.GetRuntimeResponse(
        runtimes=_distinct([_runtime(each.runtime) for each in runners if each.slots]),
        limits=uploads_pb2.UploadLimits(**{name: getattr(limits(), name) for name in told}),
    )
    if not answer.runtimes:
        cause = next((each.problem for each in runners if each.problem), _NO_RUNNER)
        answer.problem = f"this arena takes no uploads for now: {cause}"
    return answer


def _only_starting(runners: Sequence[LiveRunner]) -> bool:
    """A runner tells its runtime once it has tried its sandbox, whatever came of that."""
    return not any(each.slots for each in runners) and not all(each.runtime for each in runners)


def _runtime(told: dict[str, Any]) -> uploads_pb2.Runtime:
    return uploads_pb2.Runtime(
        python=told.get("python", ""),
        processor=told.get("processor", ""),
        libc=told.get("libc", ""),
        packages=[
            uploads_pb2.Package(name=name, version=version)
            for name, version in told.get("packages", {}).items()
        ],
        limits=[
            uploads_pb2.SandboxLimit(name=name, value=value)
            for name, value in told.get("limits", {}).items()
        ],
        languages=[
            uploads_pb2.Language(name=name, **row)
            for name, row in told.get("languages", {}).items()
        ],
    )


def _distinct(runtimes: Sequence[uploads_pb2.Runtime]) -> list[uploads_pb2.Runtime]:
    return [each for place, each in enumerate(runtimes) if each not in runtimes[:place]]
