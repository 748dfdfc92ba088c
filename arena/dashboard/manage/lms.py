"""From a learning system's zip of submissions, and back to its gradebook."""

import asyncio
from contextlib import ExitStack
from pathlib import PurePath

from arena.dashboard.forms import Done, Sent
from arena.dashboard.manage import fields
from arena.dashboard.manage.assignments import PATH, assignment_address, assignment_of, named
from arena.dashboard.manage.previews import Draft, draft_of, file_of, preview_form, previewed
from arena.dashboard.manage.staff import on_a_page, staff_form, staff_page
from arena.dashboard.manage.submitting import offered_languages, submit
from arena.dashboard.notices import Notice
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.errors import InvalidInput, OverLimit, Refused, about, quoted
from arena.files.languages import Languages
from arena.files.lms.gradebook import fill_gradebook, read_identities
from arena.files.lms.hand_ins import HandIn, LeftOut, Timing, plan_collection
from arena.files.lms.submissions import read_submissions
from arena.files.mark_sheet import FILL_HEADINGS, final_percent, names_in, who
from arena.files.settings_file import as_number
from arena.files.times import read_zone
from arena.limits import limits
from arena.service.assignments import assignments
from arena.service.uploading.unpacking import scratch
from arena.wire.plain import plain
from arena.words import so_many

_MOST_LATE_DAYS = 365


def _most_bytes() -> int:
    return limits().upload_bytes + limits().file_bytes


@staff_page(f"{PATH}/collect", "manage/collect.html")
async def collecting(visit: Visit) -> Data:
    _, report = await assignment_of(visit)
    return {"assignment": plain(report), "draft": await draft_of(visit, collecting)}


@preview_form(collecting, ["zip", "gradebook"], file_bytes=_most_bytes)
async def dry_run(sent: Sent, draft: Draft) -> Data:
    return await _collect(sent, draft, dry_run=True)


@staff_form(collecting, "submit", "SubmitBot", file_bytes=_most_bytes)
async def collect(sent: Sent) -> Done:
    _, report = await assignment_of(sent.visit)
    done = await _collect(sent, await previewed(sent, collecting), dry_run=False)
    lines = [f"Left out {each}" for each in done["left_out"]]
    if report.final and any(row["new"] for row in done["taken"]):
        lines.append(f"The final, {report.final}, was made without these.")
    notice = Notice(f"Took {so_many(len(done['taken']), 'submission')}.", lines)
    return Done(notice, to=assignment_address(report.course, report.name))


async def _collect(sent: Sent, draft: Draft, *, dry_run: bool) -> Data:
    """One that is refused joins those that are left out, and holds up no other."""
    store, (found, _) = sent.staff_store, await assignment_of(sent.visit)
    marks = await assignments.marks(store, sent.caller, named(sent.visit))
    timing, directory = await asyncio.to_thread(_timing, found.deadline, draft), []
    if "gradebook" in draft.files:
        name, file = await file_of(sent, draft, "gradebook")
        directory = await asyncio.to_thread(lambda: read_identities(file.read(), name))
    name, file = await file_of(sent, draft, "zip")
    known, now, taken = await offered_languages(sent, dry_run=dry_run), await store.now(), []
    with ExitStack() as held:
        download = await asyncio.to_thread(held.enter_context, read_submissions(file, name))
        plan = await asyncio.to_thread(plan_collection, download, marks, timing, now, directory)
        for each in plan.hand_ins:
            try:
                taken.append(await _hand_in(sent, each, known, dry_run))
            except (InvalidInput, OverLimit, Refused) as error:
                plan.left_out.append(LeftOut(str(each.submission), str(error)))
    return {
        "taken": taken,
        "left_out": [f"{each.what}: {on_a_page(each.why)}" for each in plan.left_out],
        "missing": list(map(who, plan.missing)),
    }


def _timing(deadline: float, draft: Draft) -> Timing:
    with about("late"):
        if (late := as_number(draft.typed.get("late") or 1, 0)) > _MOST_LATE_DAYS:
            raise InvalidInput(f"it is at most {_MOST_LATE_DAYS} days")
    zone = read_zone(text) if (text := draft.typed.get("timezone")) else None
    return Timing(deadline, late, zone, "ignore_times" in draft.typed)


async def _hand_in(sent: Sent, each: HandIn, known: Languages, dry_run: bool) -> Data:
    store = sent.staff_store
    with scratch() as file:
        packed = await asyncio.to_thread(each.submission.pack, file, known=known)
        is_new = not await store.uploads.get((await store.bots.named(each.bot)).id, packed.hash)
        if not (dry_run or each.counts_already(packed.hash)):
            when = each.time and each.time.timestamp()
            await submit(sent, each.bot, packed, file, handed_in=when, sent_by=each.sent_by)
    return each.report(packed, is_new)


@staff_page(f"{PATH}/gradebook", "manage/gradebook.html")
async def gradebook(visit: Visit) -> Data:
    _, report = await assignment_of(visit)
    return {"assignment": plain(report), "draft": await draft_of(visit, gradebook)}


@preview_form(gradebook, ["file"], file_bytes=lambda: limits().file_bytes)
async def fill(sent: Sent, draft: Draft) -> Data:
    """It changes nothing here, so its preview is all that there is."""
    (_, report), (name, file) = await assignment_of(sent.visit), await file_of(sent, draft, "file")
    marks = await assignments.marks(sent.staff_store, sent.caller, named(sent.visit))
    percents = [(mark, final_percent(mark)) for mark in marks]
    options = (sent.text("column") or report.name, percents, _points(sent.text("points")))
    sheets = fields.listed(sent.text("sheets"))
    book = await asyncio.to_thread(lambda: fill_gradebook(file.read(), name, *options, sheets))
    if not book.filled:
        raise Refused(f"no row of it is of a student of {report.course} who has a final mark")
    path = PurePath(name)
    return {
        "notice": Notice(
            f"Filled {so_many(book.filled, 'row')} of {book.header}.",
            file_name=f"{path.stem}-filled{path.suffix}",
            file=book.data,
        ),
        "warnings": book.warnings,
        "lists": {FILL_HEADINGS[key]: names for key, names in names_in(book, marks).items()},
    }


def _points(text: str) -> float | None:
    try:
        return float(text) if text else None
    except ValueError:
        raise InvalidInput(f"{quoted(text)} is not a number of points, such as 7.5") from None


FORMS = [dry_run, collect, fill]
ROUTES = [*collecting.routes(), *gradebook.routes()]
