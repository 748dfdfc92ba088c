"""Setting an assignment, and changing it."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import PurePath
from typing import IO, Any, NamedTuple

from arena.dashboard.filters import segment
from arena.dashboard.forms import Done, Sent
from arena.dashboard.manage import fields
from arena.dashboard.manage.courses import course, course_of
from arena.dashboard.manage.staff import staff_form, staff_page
from arena.dashboard.manage.submitting import offered_languages, submit
from arena.dashboard.notices import Notice
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.errors import InvalidInput, about, quoted
from arena.files import assignment_file
from arena.files.assignment_file import options_to_wire
from arena.files.baseline_notation import Baseline, baseline_line, keeping_bots
from arena.files.uploads.archive import Packed, as_zip, repack
from arena.league_settings import OF_AN_ASSIGNMENT
from arena.limits import limits
from arena.names import fold
from arena.samples import samples
from arena.service import leagues
from arena.service.access import require_staff
from arena.service.assignments import assignments
from arena.service.uploading.unpacking import scratch
from arena.store import Assignment
from arena.v1 import assignments_pb2
from arena.v1.assignments_pb2 import AssignmentName, CreateAssignmentRequest
from arena.wire.plain import plain
from arena.wire.requests import settings_to_wire

PATH = f"{course.path}/assignments/{{assignment:name}}"

_TIMES = ("deadline", "start", "timezone")
_TERMS = ("baselines", "max_games", "late_days", "late_penalty", "final")


class _BaselineFile(NamedTuple):
    place: int
    """Among the baselines."""
    packed: Packed
    zip: IO[bytes]


def named(visit: Visit) -> AssignmentName:
    return AssignmentName(name=visit.path["assignment"], course=visit.path["course"])


async def assignment_of(visit: Visit) -> tuple[Assignment, assignments_pb2.Assignment]:
    found = await assignments.find(store := visit.staff_store, named(visit))
    return found, await assignments.report(store, found, require_staff(visit.caller))


def assignment_address(course: str, assignment: str) -> str:
    return f"/manage/courses/{segment(course)}/assignments/{segment(assignment)}"


@staff_page(f"{course.path}/new-assignment", "manage/new_assignment.html")
async def new_assignment(visit: Visit) -> Data:
    return {
        "course": (await course_of(visit)).name,
        "samples": list(samples()),
        "clock": fields.league_fields(await fields.default_texts(visit.store, OF_AN_ASSIGNMENT)),
        **fields.GAME_FIELDS,
    }


@staff_form(new_assignment, "create", "CreateAssignment", file_bytes=lambda: limits().upload_bytes)
async def create(sent: Sent) -> Done:
    store, name = sent.staff_store, (await course_of(sent.visit)).name
    options = await _options(sent, fields.filled(sent, _TERMS))
    clock = fields.league_changes(sent, await fields.default_texts(store, OF_AN_ASSIGNMENT))
    async with _packed(sent, options.get("baselines", [])) as files:
        request = CreateAssignmentRequest(
            name=sent.text("name"),
            course=name,
            settings=options_to_wire(options)[0],
            league=settings_to_wire(clock),
        )
        made = await assignments.create(store, sent.folder, request, await fields.rules_in(sent))
        warnings = await _submit_baselines(sent, made, files)
    if made.deadline < await store.now():
        warnings.append("Its deadline has already passed.")
    text = f"Set {made.title}, which is due on {fields.in_full(options['deadline'])}."
    return Done(Notice(text, warnings), to=assignment_address(name, made.title))


@staff_page(f"{PATH}/settings", "manage/assignment_settings.html")
async def settings(visit: Visit) -> Data:
    _, report = await assignment_of(visit)
    league = await leagues.show(visit.staff_store, report.league)
    return {
        "assignment": plain(report),
        "terms": _terms(report),
        "samples": list(samples()),
        "clock": fields.league_fields(fields.league_texts(league, OF_AN_ASSIGNMENT)),
    }


@staff_form(settings, "save", "UpdateAssignment", file_bytes=lambda: limits().upload_bytes)
async def update(sent: Sent) -> Done:
    store, (found, before) = sent.staff_store, await assignment_of(sent.visit)
    typed = fields.changed(sent, _terms(before))
    if sent.files("files"):
        typed["baselines"] = sent.text("baselines")
    options = await _options(sent, typed)
    shown = fields.league_texts(await leagues.show(store, before.league), OF_AN_ASSIGNMENT)
    clock = settings_to_wire(fields.league_changes(sent, shown))
    # So that a mistake in either half leaves both as they were.
    await leagues.draft(store, await store.leagues.get(found.league), clock, None)
    async with _packed(sent, baselines := options.get("baselines", [])) as files:
        options["baselines"] = keeping_bots(baselines, before.settings.baselines)
        change = options_to_wire(options)[0]
        changed = await assignments.update(store, sent.folder, named(sent.visit), change)
        warnings = await _submit_baselines(sent, changed, files)
    await leagues.update(store, before.league, clock)
    due = f" It is due on {fields.in_full(options['deadline'])}." if "deadline" in options else ""
    if due and before.final:
        warnings.append(f"The final, {before.final}, keeps the old deadline.")
    return Done(Notice(f"Saved.{due}", warnings), to=assignment_address(before.course, before.name))


def _terms(report: assignments_pb2.Assignment) -> dict[str, str]:
    """As they would be typed."""
    terms = report.settings
    return {
        "baselines": "\n".join(map(baseline_line, terms.baselines)),
        "max_games": str(terms.max_games),
        "late_days": str(terms.late_days),
        "late_penalty": f"{terms.late_penalty:g}%",
        "final": plain(terms)["final"],
    }


async def _options(sent: Sent, terms: Mapping[str, str]) -> Any:
    """As `AssignmentOptions`."""
    typed = {"name": "any", **fields.filled(sent, _TIMES), **terms}
    checked = await asyncio.to_thread(assignment_file.checked, typed)
    options = assignment_file.assignment_arguments(checked)
    del options["name"]
    return options


@asynccontextmanager
async def _packed(sent: Sent, baselines: list[Baseline]) -> AsyncIterator[list[_BaselineFile]]:
    """The files that they name, before anything is stored. Those baselines lose their source."""
    files = []
    with ExitStack() as held:
        for name, chosen in dict(sent.files("files")).items():
            known, names = await offered_languages(sent), (fold(name), fold(PurePath(name).stem))
            places = [at for at, each in enumerate(baselines) if fold(each.source) in names]
            if not places:
                raise InvalidInput(f"no line under Baselines names the file {quoted(name)}")
            spare, to = held.enter_context(scratch()), held.enter_context(scratch())
            with about(f"the baseline {quoted(name)}"):
                zipped = await asyncio.to_thread(as_zip, [(name, chosen.file)], spare)
                packed = await asyncio.to_thread(repack, zipped, to, known=known)
            for place in places:
                baselines[place] = baselines[place]._replace(source="")
                files.append(_BaselineFile(place, packed, to))
        for each in baselines:
            is_missing = each.names_a_file and each.source != each.name
            if is_missing and not await sent.staff_store.bots.find(each.source):
                raise InvalidInput(f"choose {quoted(each.source)} under Files of baselines")
        yield files


async def _submit_baselines(
    sent: Sent, assignment: Assignment, files: Sequence[_BaselineFile]
) -> list[str]:
    """Returns warnings."""
    warnings = []
    for place, packed, file in files:
        baseline = assignment.baselines[place]
        await submit(sent, await sent.staff_store.bots.name(baseline.bots[0]), packed, file)
        if baseline.hash not in ("", packed.hash):
            warnings.append(
                f"Marking has begun, so {baseline.name} stays as it was. To mark everybody "
                "against the new file, give it another name."
            )
    return warnings


FORMS = [create, update]
ROUTES = [*new_assignment.routes(), *settings.routes()]
