"""What the runners that are up can run, as entrants are told it."""

from collections.abc import Sequence
from typing import Any

from arena.limits import limits
from arena.store import Store
from arena.v1 import uploads_pb2

_NO_RUNNER = (
    "no runner is up to run them. The organiser can start one on Linux, with `arena up` or "
    "`python -m workers.runner`"
)


async def show(store: Store) -> uploads_pb2.GetRuntimeResponse:
    runners = await store.runners.live()
    answer = uploads_pb2.GetRuntimeResponse(
        runtimes=_distinct([_runtime(each.runtime) for each in runners if each.slots]),
        limits=uploads_pb2.UploadLimits(
            **{
                field.name: getattr(limits(), field.name)
                for field in uploads_pb2.UploadLimits.DESCRIPTOR.fields
            }
        ),
    )
    if not answer.runtimes:
        cause = next((each.problem for each in runners if each.problem), _NO_RUNNER)
        answer.problem = f"this arena takes no uploads for now: {cause}"
    return answer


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
    )


def _distinct(runtimes: Sequence[uploads_pb2.Runtime]) -> list[uploads_pb2.Runtime]:
    return [each for place, each in enumerate(runtimes) if each not in runtimes[:place]]
