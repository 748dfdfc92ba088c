"""What staff can do to a season after creating it."""

from collections.abc import Callable
from math import floor

from msgspec.structs import replace

from arena.errors import InvalidInput, OverLimit, Refused, quoted
from arena.league import Void
from arena.league.formats import History, Swiss
from arena.names import is_printable
from arena.service.access import ORGANISER
from arena.service.play import challenges
from arena.service.season import entrants, seasons
from arena.service.season.history import read_for_report
from arena.service.season.new_season import check_time
from arena.service.viewing import matches
from arena.store import MOST_FIXTURES, Bot, Fixture, Season, Store
from arena.v1 import matches_pb2, seasons_pb2
from arena.wire.times import closing_time

_LONGEST_REASON = 500


async def pause(store: Store, name: str) -> seasons_pb2.Season:
    season = await _unfinished(store, name)
    return await _change(store, season, lambda stored: replace(stored, halted="paused"))


async def resume(store: Store, name: str) -> seasons_pb2.Season:
    now = await store.now()

    def resumed(season: Season) -> Season:
        return replace(season, halted="", running_since=now) if season.halted else season

    return await _change(store, await store.seasons.named(name), resumed)


async def cancel(store: Store, name: str) -> seasons_pb2.Season:
    season = await _unfinished(store, name)
    await store.seasons.update(season.id, lambda stored: replace(stored, halted="cancelled"))
    return await seasons.show(store, name, ORGANISER)


async def withdraw(store: Store, name: str, bot_name: str, reason: str) -> seasons_pb2.Season:
    season, bot = await store.seasons.named(name), await store.bots.named(bot_name)
    reason = check_reason(reason)
    if bot.id not in season.withdrawn:
        await _require_entrant(store, season, bot)
    has_byes = season.bots and isinstance(season.format, Swiss)
    meetings = (await read_for_report(store, season)).meetings if has_byes else ()

    def withdrawn(stored: Season) -> Season:
        format = stored.format
        if isinstance(format, Swiss):
            history = History(meetings, withdrawn=frozenset(stored.withdrawn))
            format = format.keeping_byes_of(bot.id, stored.field, history)
        return replace(stored, format=format, withdrawn=stored.withdrawn | {bot.id: reason})

    return await _change(store, season, withdrawn)


async def extend(
    store: Store, name: str, bot_name: str | None, deadline: float
) -> seasons_pb2.Season:
    """With no bot, the season's own deadline moves."""
    season = await store.seasons.named(name)
    bot = None if bot_name is None else await store.bots.named(bot_name)
    check_time(deadline, "the deadline")

    def extended(stored: Season) -> Season:
        if stored.deadline is None:
            raise Refused(f"{quoted(stored.name)} has no deadline")
        # 23:59:01 is no earlier than 23:59, although that covers its whole minute.
        if closing_time(deadline // 60 * 60) == stored.deadline:
            closes = stored.deadline
        elif (closes := closing_time(deadline)) < stored.deadline:
            raise InvalidInput("the new deadline cannot be earlier than the season's")
        if stored.bots:
            raise Refused(f"{quoted(stored.name)} has begun, so its versions are frozen for good")
        if bot:
            return replace(stored, extensions=stored.extensions | {bot.id: closes})
        later = {id: own for id, own in stored.extensions.items() if own > closes}
        start = stored.start and max(stored.start, floor(deadline))
        return replace(stored, deadline=closes, start=start, extensions=later)

    if bot and not season.bots:
        await _require_entrant(store, season, bot)
    return await _change(store, season, extended)


async def void(store: Store, match: str, reason: str) -> matches_pb2.Match:
    entry = Void(match, check_reason(reason), await store.now())
    fixture = await _settled(store, match)
    if not await store.amendments.add(entry):
        raise Refused(f"match {match} is void already")
    await _mark_again(store, fixture)
    return await matches.show(store, match)


async def replay(store: Store, match: str, reason: str) -> matches_pb2.Match:
    """Returns the new match."""
    entry = Void(match, check_reason(reason), await store.now(), replay=True)
    fixture = await _settled(store, match)
    if not fixture.season:
        await store.amendments.add(entry)
        return await matches.show(store, await challenges.replay(store, fixture))
    season = await store.seasons.get(fixture.season)
    _require_not_cancelled(season)
    if other := (await store.seasons.replays(season.id)).get(match):
        raise Refused(f"match {match} has been replayed already, as {other}")
    # The opening is resumed by how many fixtures there are, so none may come between.
    if (written := await store.seasons.written(season)) < season.format.count_opening(season.field):
        raise Refused(f"the fixtures of {quoted(season.name)} are still being written: try again")
    if written >= MOST_FIXTURES:
        raise OverLimit(f"a season has at most {MOST_FIXTURES:,} fixtures")
    new = await store.seasons.replay(fixture, entry)
    await _mark_again(store, fixture)
    return await matches.show(store, new)


async def _mark_again(store: Store, void: Fixture) -> None:
    league = await store.leagues.get((await store.seasons.terms_of(void)).league)
    if league.staff_only:
        await store.assignments.look_again(league.course)


async def _change(
    store: Store, season: Season, change: Callable[[Season], Season]
) -> seasons_pb2.Season:
    def checked(stored: Season) -> Season:
        _require_not_cancelled(stored)
        return change(stored)

    await store.seasons.update(season.id, checked)
    return await seasons.show(store, season.name, ORGANISER)


async def _unfinished(store: Store, name: str) -> Season:
    season = await store.seasons.named(name)
    if await seasons.is_finished(store, season):
        raise Refused(f"{quoted(season.name)} has finished")
    return season


async def _settled(store: Store, match: str) -> Fixture:
    fixture = await store.seasons.fixture(match)
    if not await store.results.get(match):
        raise Refused(f"match {match} has not ended, so it has no result to void")
    return fixture


async def _require_entrant(store: Store, season: Season, bot: Bot) -> None:
    if bot.id not in (season.bots or await entrants.expected_ids(store, season)):
        raise Refused(f"{quoted(bot.name)} is not an entrant of {quoted(season.name)}")


def _require_not_cancelled(season: Season) -> None:
    if season.halted == "cancelled":
        raise Refused(f"{quoted(season.name)} has been cancelled")


def check_reason(text: str) -> str:
    reason = " ".join(text.split())
    if not 0 < len(reason) <= _LONGEST_REASON or not is_printable(reason):
        raise InvalidInput(f"give a reason, of 1 to {_LONGEST_REASON} printable characters")
    return reason
