"""An assignment's baselines. Each is an upload of a bot of its own, which nobody else changes."""

import asyncio
from collections.abc import Sequence
from io import BytesIO
from zipfile import ZipFile

from msgspec.structs import replace

from arena.errors import AlreadyExists, InvalidInput, OverLimit, Refused, about, quoted
from arena.files.uploads.archive import Packed, repack
from arena.league.marking import Scheme, Step
from arena.names import check_name, fold
from arena.samples import samples
from arena.service.access import new_token
from arena.store import Assignment, Bot, League, Store
from arena.store.courses import Baseline
from arena.store.upload_folder import UploadFolder
from arena.store.values import LABEL_LENGTH, course_of_bots
from arena.v1 import assignments_pb2

_MOST_BASELINES = 10


async def make(
    store: Store,
    folder: UploadFolder,
    assignment: Assignment,
    league: League,
    wanted: Sequence[assignments_pb2.Baseline],
) -> tuple[Baseline, ...]:
    """Their bots are made if they are new, and those with a source are put on trial."""
    if len(wanted) > _MOST_BASELINES:
        raise OverLimit(f"an assignment has at most {_MOST_BASELINES} baselines")
    names = [check_name(each.name, "baseline's name") for each in wanted]
    if len(set(map(fold, names))) < len(names):
        raise InvalidInput("two baselines have the same name")
    schemes, sources, made = [], [], []
    for name, each in zip(names, wanted, strict=True):
        with about(f"the baseline {quoted(name)}"):
            schemes.append(Scheme(tuple(Step(s.percent, s.points) for s in each.steps), each.scale))
            sources.append(each.source and await _source(store, folder, each.source))
    for name, scheme, source in zip(names, schemes, sources, strict=True):
        suffixes = ["", *(f"-{number}" for number in range(2, league.entrants_in_a_match))]
        bots = [await _bot(store, assignment, f"{name}{suffix}") for suffix in suffixes]
        if isinstance(source, Packed):
            await store.uploads.add(bots[0], source, await store.now())
        made.append(Baseline(name, tuple(bots), scheme))
    return tuple(made)


def practice_bots(assignment: Assignment) -> list[str]:
    """The bot of each that students can practise against."""
    return [baseline.bots[0] for baseline in assignment.baselines]


def keeping_versions(assignment: Assignment, before: Assignment) -> Assignment:
    """A baseline that is given again keeps the upload that was fixed for it."""
    fixed = {each.bots: each.hash for each in before.baselines}
    kept = (replace(each, hash=fixed.get(each.bots) or each.hash) for each in assignment.baselines)
    return replace(assignment, baselines=tuple(kept))


async def obstacle(store: Store, assignment: Assignment) -> str:
    """Why nobody can be marked now, if nobody can."""
    rules = (await store.leagues.get(assignment.league)).rules
    for baseline in assignment.baselines:
        start = f"the baseline {quoted(baseline.name)}"
        bots = await store.bots.get_many(baseline.bots)
        if any(bot.retired for bot in bots):
            return f"{start} has been retired: give it another name"
        if baseline.hash:
            continue
        if not (uploads := await store.uploads.versions(bots[0].id)):
            return f"{start} has no upload: use `arena bot submit FILE --name {bots[0].name!r}`"
        if uploads[-1].on_trial:
            return f"{start} is on trial"
        if uploads[-1].state == "failed":
            return f"{start} failed its trial: {uploads[-1].failure}"
        if not bots[0].plays(rules):
            return f"{start} does not play {rules.base}"
    return ""


async def fix_versions(store: Store, assignment: Assignment) -> Assignment | None:
    """From now on all are marked against the same uploads. None while those are not ready."""
    if await obstacle(store, assignment):
        return None
    current, now = await store.uploads.current(), await store.now()

    def fixed(stored: Assignment) -> Assignment:
        each = (replace(b, hash=b.hash or current.get(b.bots[0], "")) for b in stored.baselines)
        return replace(stored, baselines=tuple(each))

    assignment, ready = await store.assignments.update(assignment.id, fixed), True
    for baseline in assignment.baselines:
        if not (upload := await store.uploads.get(baseline.bots[0], baseline.hash)):
            return None
        for bot in (each for each in baseline.bots[1:] if current.get(each) != upload.hash):
            ready = False
            if not await store.trials.count_of(bot):
                await store.uploads.add(bot, upload.packed, now)
    return assignment if ready else None


async def report(store: Store, baseline: Baseline) -> assignments_pb2.Baseline:
    return assignments_pb2.Baseline(
        name=baseline.name,
        steps=[assignments_pb2.MarkingStep(**step._asdict()) for step in baseline.scheme.steps],
        scale=baseline.scheme.scale,
        bot=await store.bots.name(baseline.bots[0]),
        version=baseline.hash[:LABEL_LENGTH],
    )


async def _source(store: Store, folder: UploadFolder, name: str) -> Packed:
    if fold(name) in samples():
        return await asyncio.to_thread(_pack_sample, folder, fold(name))
    bot = await store.bots.named(name)
    if not (upload := await store.uploads.get(bot.id, await store.uploads.current_of(bot.id))):
        raise Refused(f"{quoted(bot.name)} has no upload that has passed its trial")
    return upload.packed


def _pack_sample(folder: UploadFolder, name: str) -> Packed:
    module, sample = samples()[name]
    zipped, canonical = BytesIO(), BytesIO()
    with ZipFile(zipped, "w") as archive:
        source = f"from {module} import {sample}\n\n\nclass Baseline({sample}):\n    pass\n"
        archive.writestr("bot.py", source)
    packed = repack(zipped, canonical)
    folder.put(packed.hash, canonical)
    return packed


async def _bot(store: Store, assignment: Assignment, label: str) -> str:
    name = f"{assignment.name}-{label}"
    course = course_of_bots(assignment.course)
    if not (bot := await store.bots.find(name)):
        bot = Bot(await store.bots.new_id(name), name, course=course)
        await store.bots.add(bot, new_token(), [])
    elif bot.owner or bot.course != course:
        raise AlreadyExists(f"somebody else has a bot named {quoted(name)}")
    return bot.id
