"""The deadlines that bots have to meet, and which upload counts for each."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from arena.service.assignments.marks import MarkBook
from arena.service.season import entrants
from arena.store import Assignment, Bot, Caller, Season, Store
from arena.units import DAY_SECONDS
from arena.wire.plain import plain


class Deadline(Struct, frozen=True):
    kind: Literal["season", "assignment"]
    name: str
    league: str
    bot: str
    time: float
    """With any extension."""
    passed: bool
    version: str
    """The label of the upload that counts as things stand, if any does."""
    note: str
    """Why none does, or why the bot is left out."""
    late_until: float = 0.0
    """Until when a late upload is still marked, if that is yet to come."""
    late_penalty: float = 0.0
    out_of: float = 0.0
    mark: dict[str, Any] | None = None
    """A `StudentMark`, as far as the caller may know it."""


async def of(store: Store, caller: Caller, bots: Sequence[Bot]) -> list[Deadline]:
    """For bots that the caller manages: those to come, soonest first, and then the latest past.

    A student has all their own assignments, even one for which they had another bot.
    """
    now, found = await store.now(), []
    seasons = [each for each in await store.seasons.all() if each.deadline is not None]
    for bot in bots if seasons else ():
        leagues = {each.id for each in await store.leagues.entered_by(bot.id)}
        found += [
            await _of_season(store, season, bot, now)
            for season in seasons
            if await _takes_part(store, season, bot, leagues)
        ]
    for assignment in await store.assignments.all():
        for person in await _students(store, caller, assignment, bots):
            found += await _of_assignment(store, caller, assignment, person, now)
    return sorted(found, key=lambda each: (each.passed, abs(each.time - now)))


async def _takes_part(store: Store, season: Season, bot: Bot, leagues: set[str]) -> bool:
    if season.halted == "cancelled":
        return False
    if season.bots or bot.id in season.withdrawn:
        # A round of marking is part of its assignment.
        taken = bot.id in season.entries or bot.id in season.withdrawn
        return taken and not (await store.leagues.get(season.league)).staff_only
    may_be = season.league in leagues or bot.id in season.named
    return may_be and bot.id in await entrants.expected_ids(store, season)


async def _of_season(store: Store, season: Season, bot: Bot, now: float) -> Deadline:
    entries = season.entries
    if bot.id not in entries:
        entries = (await entrants.freeze(store, season, [bot])).entries
    time, note = season.deadline_of(bot.id), entries[bot.id].left_out
    if reason := season.withdrawn.get(bot.id):
        note = f"it was withdrawn: {reason}"
    league, version = await store.leagues.name(season.league), entries[bot.id].label
    return Deadline("season", season.name, league, bot.name, time, now > time, version, note)


async def _students(
    store: Store, caller: Caller, assignment: Assignment, bots: Sequence[Bot]
) -> list[str]:
    """The caller; or, for staff, one from each bot's team, since they share a mark."""
    if not caller.is_staff:
        return [caller.person] if caller.person else []
    people = await store.roster.of_course(assignment.course)
    by_owner = {assignment.team_of(person).owner: person.id for person in people}
    return [by_owner[bot.owner] for bot in bots if bot.owner and bot.owner in by_owner]


async def _of_assignment(
    store: Store, caller: Caller, assignment: Assignment, person: str, now: float
) -> list[Deadline]:
    book = await MarkBook.read(store, assignment, person, with_games=assignment.is_shown_to(caller))
    league, found = await store.leagues.name(assignment.league), []
    for student in book.people:
        mark = book.mark_of(student)
        closes = mark.deadline + assignment.late_days * DAY_SECONDS
        found.append(
            Deadline(
                "assignment",
                assignment.title,
                league,
                mark.bot,
                mark.deadline,
                now > mark.deadline,
                mark.version,
                mark.note,
                late_until=closes if assignment.late_days and now <= closes else 0.0,
                late_penalty=assignment.late_penalty,
                out_of=assignment.out_of,
                mark=plain(mark),
            )
        )
    return found
