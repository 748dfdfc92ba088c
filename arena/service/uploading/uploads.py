"""A bot's versions and logs, and choosing which version plays."""

from statistics import fmean

from msgspec.structs import asdict

from arena.errors import NotFound, Refused, quoted
from arena.league.forecast import USUAL_DEALS
from arena.service.access import require_in_play
from arena.service.people.courses import require_open
from arena.store import Bot, Caller, League, Store, Upload
from arena.store.values import season_of
from arena.v1 import uploads_pb2
from arena.wire.choices import choice_to_wire
from arena.words import so_many


async def require_may_change(store: Store, caller: Caller, bot: Bot) -> None:
    """Refuse a caller who may not change which upload the bot plays by."""
    require_in_play(bot)
    if bot.course and not caller.is_staff:
        require_open(await store.courses.get(bot.course))


async def _sender_of(store: Store, upload: Upload) -> str:
    """Their name, unless they are on no class list or have been erased."""
    person = await store.roster.get(upload.sender) if upload.sender else None
    return person.name if person else ""


async def show(store: Store, bot: Bot, version: str) -> uploads_pb2.Version:
    return await in_full(store, bot, await _find(store, bot, version))


async def in_full(store: Store, bot: Bot, upload: Upload) -> uploads_pb2.Version:
    # After the upload was read, so that one that has just passed is not taken to be outdated.
    version = report(bot, upload, await store.uploads.current_of(bot.id))
    version.sent_by = await _sender_of(store, upload)
    if upload.on_trial:
        version.waiting_for = await _waiting_for(store, upload)
    elif upload.state == "passed":
        version.warnings.extend([*await _pace_warnings(store, upload), *upload.warnings])
    return version


async def list_all(store: Store, bot: Bot) -> list[uploads_pb2.Version]:
    uploads, current = await store.uploads.versions(bot.id), await store.uploads.current_of(bot.id)
    versions = [
        await in_full(store, bot, each) if each.hash == current else report(bot, each, current)
        for each in uploads
    ]
    one_of_each = {upload.sender: upload for upload in uploads}
    senders = {id: await _sender_of(store, upload) for id, upload in one_of_each.items()}
    for version, upload in zip(versions, uploads, strict=True):
        version.ClearField("output")
        version.sent_by = senders[upload.sender]
    return versions


async def logs(store: Store, bot: Bot, match: str = "") -> list[uploads_pb2.Log]:
    if match:
        match = (await store.seasons.fixture(match)).match
    kept = [log for log in await store.seat_logs.of(bot.id) if match in ("", log.match)]
    readable = {id for id in {log.match for log in kept} if await _may_be_read(store, id)}
    return [uploads_pb2.Log(**asdict(log)) for log in kept if log.match in readable]


async def _may_be_read(store: Store, match: str) -> bool:
    """What a bot printed while it was marked would tell its mark before the release."""
    try:
        await store.seasons.fixture(match)
    except NotFound:
        season = season_of(match) and await store.seasons.get(season_of(match))
        return not (season and (await store.leagues.get(season.league)).staff_only)
    return True


async def roll_back(
    store: Store, caller: Caller, bot: Bot, version: str = ""
) -> uploads_pb2.Version:
    await require_may_change(store, caller, bot)
    upload = await passed(store, bot, version)
    if not await store.uploads.choose(upload):
        raise Refused(f"{quoted(bot.name)} has just been retired")
    return report(bot, upload, upload.hash)


async def passed(store: Store, bot: Bot, version: str) -> Upload:
    """That version, or else the one before the current one, if it has passed its trial."""
    upload = await (_find(store, bot, version) if version else _previous(store, bot))
    if upload.state != "passed":
        raise Refused(f"version {upload.label} of {quoted(bot.name)} has not passed its trial")
    return upload


def report(bot: Bot, upload: Upload, current: str) -> uploads_pb2.Version:
    return uploads_pb2.Version(
        bot=bot.name,
        label=upload.label,
        hash=upload.hash,
        entry=upload.entry,
        size=upload.size,
        files=upload.files,
        received=upload.received,
        submitted=upload.submitted,
        state=choice_to_wire(uploads_pb2.TrialState, upload.state),
        current=upload.hash == current,
        failure=upload.failure,
        output=upload.output,
        games=upload.games,
        language=upload.language,
    )


async def _waiting_for(store: Store, upload: Upload) -> str:
    if upload.state == "playing":
        return "its build" if upload.language and not upload.built else "its trial's games"
    runners = await store.runners.live()
    if not (slots := sum(each.slots for each in runners)):
        return "a runner"
    if ahead := await store.trials.ahead_of(upload):
        return f"a slot, behind {so_many(ahead, 'other trial')}"
    if sum(each.taken for each in runners) >= slots:
        return "a slot, as each is taken by a match or a trial"
    return "a runner to take it up"


async def _find(store: Store, bot: Bot, version: str) -> Upload:
    if upload := await store.uploads.get(bot.id, version.strip().lower()):
        return upload
    raise NotFound(
        f"{quoted(bot.name)} has no version {quoted(version)}: `arena bot versions` lists them"
    )


async def _previous(store: Store, bot: Bot) -> Upload:
    current, previous = await store.uploads.current_of(bot.id), None
    for upload in await store.uploads.versions(bot.id):
        if upload.hash == current and previous:
            return previous
        if upload.state == "passed":
            previous = upload
    raise Refused(f"{quoted(bot.name)} has no earlier version that passed its trial")


async def _pace_warnings(store: Store, upload: Upload) -> list[str]:
    if not upload.pace:
        return []
    leagues = await store.leagues.entered_by(upload.bot)
    return [warning for league in leagues if (warning := _too_slow(upload, league))]


def _too_slow(upload: Upload, league: League) -> str:
    rules, clock = league.rules, league.conditions
    if not (pace := upload.pace.get(rules.base)):
        return ""
    *steps, slowest = pace
    move, bank = clock.move_ms / 1000, clock.bank_ms / 1000
    moves = min(USUAL_DEALS, rules.max_deals) * rules.moves_in_a_deal / rules.seats
    overdraft = moves * fmean(max(seconds - move, 0) for seconds in steps)
    if max(overdraft, slowest - move) <= bank:
        return ""
    return (
        f"it is too slow for the league {quoted(league.name)}, which allows {move:g} s a move and "
        f"a bank of {bank:g} s a game: it took {fmean(steps):.2g} s a move and up to "
        f"{slowest:.2g} s, so it would run out of time"
    )
