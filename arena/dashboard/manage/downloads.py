"""The files that staff download, which are those that the commands save."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import IO, TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from arena.dashboard import rendering
from arena.dashboard.manage import fields, logins
from arena.dashboard.manage.assignments import PATH, assignment_of, named
from arena.dashboard.manage.courses import course
from arena.dashboard.manage.seasons import season
from arena.dashboard.visits import site_of, visit_of
from arena.errors import Refused
from arena.files.mark_sheet import marks_csv
from arena.files.roster_logins import logins_csv
from arena.files.season_archive import compressing
from arena.files.season_sheets import grades_sheet, standings_sheet
from arena.files.season_sources import write_sources
from arena.names import safe_name
from arena.service.access import require_staff
from arena.service.assignments import assignments
from arena.service.exporting import exports, grades, sources
from arena.units import MIB

T = TypeVar("T")


async def standings(request: Request) -> Response:
    visit, name = await visit_of(request), request.path_params["season"]
    results = await exports.results(visit.staff_store, name, visit.caller)
    return await _csv(request, lambda: standings_sheet(results).as_csv())


async def season_grades(request: Request) -> Response:
    visit, name = await visit_of(request), request.path_params["season"]
    store, baselines = visit.staff_store, fields.listed(visit.query.get("baselines", ""))
    results = await exports.results(store, name, visit.caller)
    found = await grades.grades(store, name, baselines)
    return await _csv(request, lambda: grades_sheet(results, found).as_csv())


async def season_sources(request: Request) -> Response:
    store, name = (await visit_of(request)).staff_store, request.path_params["season"]
    parts = sources.sources(site_of(request).folder, await sources.work_of_season(store, name))
    return await _written(request, "application/zip", write_sources, parts)


async def archive(request: Request) -> Response:
    def write(file: IO[bytes], lines: Iterable[bytes]) -> None:
        with compressing(file) as compressed:
            compressed.writelines(lines)

    lines = exports.archive((await visit_of(request)).staff_store, request.path_params["season"])
    return await _written(request, "application/gzip", write, lines)


async def marks(request: Request) -> Response:
    _, report = await assignment_of(visit := await visit_of(request))
    found = await assignments.marks(visit.staff_store, require_staff(visit.caller), named(visit))
    return await _csv(request, partial(marks_csv, report, found))


async def assignment_sources(request: Request) -> Response:
    found, _ = await assignment_of(visit := await visit_of(request))
    work = await sources.work_of_assignment(visit.staff_store, found)
    parts = sources.sources(site_of(request).folder, work, with_base_code=True)
    write = partial(write_sources, by_student=True)
    return await _written(request, "application/zip", write, parts)


async def kept_logins(request: Request) -> Response:
    if not (found := await logins.kept(await visit_of(request))):
        raise Refused(
            "logins are kept for an hour, for the browser that made them: import the list again, "
            "and make logins for those who have one too"
        )
    return await _csv(request, partial(logins_csv, found))


async def _csv(request: Request, make: Callable[[], bytes]) -> Response:
    return rendering.download(await asyncio.to_thread(make), _file_name(request), "text/csv")


async def _written(
    request: Request,
    media_type: str,
    write: Callable[[IO[bytes], Iterable[T]], object],
    parts: AsyncIterator[T],
) -> Response:
    """It is written whole before any is sent, so that a failure is told, and saves no half."""
    loop, file = asyncio.get_running_loop(), TemporaryFile()  # noqa: SIM115 - `sent` closes it.

    async def next_part() -> T | None:
        return await anext(parts, None)

    def taken() -> Iterator[T]:
        while (part := asyncio.run_coroutine_threadsafe(next_part(), loop).result()) is not None:
            yield part

    def sent() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(partial(file.read, MIB), b"")

    try:
        # Not in one of asyncio's few threads, since the parts may be waiting for those.
        await run_in_threadpool(write, file, taken())
    except BaseException:
        file.close()
        raise
    headers = rendering.attachment(_file_name(request)) | {"Content-Length": str(file.tell())}
    return StreamingResponse(sent(), headers=headers, media_type=media_type)


def _file_name(request: Request) -> str:
    """Such as `spring-standings.csv`."""
    names = map(safe_name, request.path_params.values())
    return "-".join([*names, request.url.path.rpartition("/")[2]])


ROUTES = [
    Route(f"{season.path}/standings.csv", standings),
    Route(f"{season.path}/grades.csv", season_grades),
    Route(f"{season.path}/sources.zip", season_sources),
    Route(f"{season.path}/archive.jsonl.gz", archive),
    Route(f"{course.path}/logins.csv", kept_logins),
    Route(f"{PATH}/marks.csv", marks),
    Route(f"{PATH}/sources.zip", assignment_sources),
]
