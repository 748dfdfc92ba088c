"""A runner's process: finding out whether it can have sandboxes, its parts, and how it stops."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import structlog
from filelock import FileLock, Timeout

from arena.errors import Unavailable
from arena.files.languages import languages
from arena.limits import limits
from arena.process import stop_signal
from arena.programs.toolchains import toolchain
from arena.sandbox import Runtime, SandboxLimits, Slot, probe
from arena.service.setup import wait_for_store
from arena.service.tasks import Task, TaskSender
from arena.settings import Settings, cache_folder
from arena.store import Store
from arena.store.broker import celery_app, send_task
from arena.store.upload_folder import UploadFolder
from workers.runner.jobs import patiently
from workers.runner.runner import Runner
from workers.runner.upload_cache import UploadCache
from workers.runner.venue import sample_versions

log = structlog.get_logger()

_LARGEST_UPLOADS_KEPT = 4


async def serve(settings: Settings) -> None:
    """Serve until SIGTERM or SIGINT, and then drain. A second signal ends the process at once."""
    allowed, uploads = SandboxLimits.from_environment(), UploadFolder(settings.uploads)
    languages()  # Stop at once if the operator's file of languages cannot be read.
    async with Store.at(settings.redis_url) as store:
        await wait_for_store(store)
        sender = TaskSender(store, partial(send_task, celery_app(settings.redis_url)))
        cache = UploadCache(uploads, _LARGEST_UPLOADS_KEPT * limits().unpacked_bytes)
        runner, stop = Runner(store, cache, sender.request, settings.record_days), stop_signal()
        async with asyncio.TaskGroup() as group:
            work = _work(runner, store, settings, allowed, uploads)
            chores = [runner.keep_beating(), sender.run([Task.PLACE, Task.RATE]), work]
            running = [group.create_task(chore) for chore in chores]
            await stop.wait()
            await runner.drain()
            for chore in running:
                chore.cancel()
        await runner.leave()
    log.info("runner stopped")


async def _work(
    runner: Runner, store: Store, settings: Settings, allowed: SandboxLimits, uploads: UploadFolder
) -> None:
    runtime = Runtime.from_environment()
    description: dict[str, Any] = {"limits": asdict(allowed)}
    async with AsyncExitStack() as stack:
        try:
            own = own_folder(cache_folder() / "runners", runner.id)
            folder, dead = await asyncio.to_thread(stack.enter_context, own)
            # Their matches and trials then need not wait for their leases to run out.
            await patiently(partial(store.runners.expire, dead))
            problem = await probe(runtime, allowed)
        except OSError as error:
            problem = f"cannot write to {cache_folder()} ({error.strerror}): set XDG_CACHE_HOME"
        if problem:
            log.warning("runner has no sandbox", reason=problem)
            runner.refuse(description, problem)
            return
        slots = [Slot(core, runtime, allowed, folder) for core in _cores(settings.runner_slots)]
        for slot in slots:
            stack.push_async_callback(slot.aclose)
        description |= asdict(await asyncio.to_thread(runtime.describe))
        description["languages"] = await asyncio.to_thread(_languages)
        description["samples"] = sample_versions()
        log.info("runner started", cores=[slot.core for slot in slots])
        await runner.work(slots, description, partial(_check, slots[0], uploads))


def _languages() -> dict[str, dict[str, object]]:
    return {
        name: {
            "title": row.title,
            "version": found.version,
            "suffixes": row.suffixes,
            "main": row.main,
        }
        for name, row in languages().items()
        if (found := toolchain(name))
    }


async def _check(slot: Slot, uploads: UploadFolder) -> str:
    try:
        await asyncio.to_thread(uploads.check)
        if shutil.disk_usage(slot.folder).free < limits().upload_bytes + limits().unpacked_bytes:
            return f"the disk of {cache_folder()} has no room for an upload: free some"
    except Unavailable as error:
        return str(error)
    except OSError as error:
        return f"the runner's folder is lost ({error}): restart it"
    return await probe(slot.runtime, slot.limits)


def _cores(wanted: int) -> list[int]:
    """The last first, since the first core is the one that a system most often keeps busy."""
    cores = sorted(os.sched_getaffinity(0), reverse=True)
    if wanted > len(cores):
        log.warning(f"ARENA_RUNNER_SLOTS is {wanted}, but a slot needs a core", cores=len(cores))
    return cores[: wanted or None]


@contextmanager
def own_folder(parent: Path, runner: str) -> Iterator[tuple[Path, list[str]]]:
    """A private folder, and the ids of the dead runners whose folders were removed to make it."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder, dead = parent / runner, []
    with FileLock(parent / "lock"):
        for other in filter(Path.is_dir, parent.iterdir()):
            with suppress(Timeout, FileNotFoundError), FileLock(other / "lock", blocking=False):
                shutil.rmtree(other, ignore_errors=True)
                dead.append(other.name)
        folder.mkdir(mode=0o700)
        (held := FileLock(folder / "lock", thread_local=False)).acquire()
    try:
        yield folder, dead
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        held.release()
