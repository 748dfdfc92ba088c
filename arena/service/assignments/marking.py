"""Moving assignments on once a deadline has passed: rounds of marking, and the final.

A round is an ordinary season: a gauntlet of the uploads whose marks are not yet sure against one
baseline. An upload that comes later gets rounds of its own, and so holds nobody up.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

import structlog
from msgspec.structs import replace

from arena.errors import AlreadyExists, Unavailable
from arena.league.formats import Gauntlet, RoundRobin, Swiss
from arena.service.assignments.baselines import fix_versions
from arena.service.assignments.marks import MarkBook, Need
from arena.store import Assignment, Season, Store
from arena.store.values import SeasonEntry
from arena.units import DAY_SECONDS

log = structlog.get_logger()

_RETRY_SECONDS = 60
_IDLE_SECONDS = 3600
"""A finished assignment is still looked at, in case a process died before its `look_again`."""
_REST_FACTOR = 10
"""While an assignment is marked, we rest so many times as long as it takes to read its marks."""
_SETS_IN_A_SWISS_MATCH = 5


async def marking_due(store: Store) -> bool:
    return bool(await store.assignments.due())


async def move_assignments_on(store: Store) -> bool:
    for id, due in (await store.assignments.due()).items():
        try:
            next_look = await _look_at(store, await store.assignments.get(id))
        except Unavailable:
            raise
        except Exception:  # It must not hold up the marking of any other.
            log.exception("an assignment could not be marked", assignment=id)
            next_look = await store.now() + _RETRY_SECONDS
        await store.assignments.put_off(id, due, next_look)
    return False


async def _look_at(store: Store, assignment: Assignment) -> float:
    """Returns when it is next to be looked at."""
    now, began = await store.now(), time.monotonic()
    start, closings = max(assignment.deadline, assignment.start), _closings(assignment)
    await _switch_practice(store, assignment, ended=now > max(start, *closings))
    if now <= start:
        return start
    if await _move_on(store, assignment):
        rest = max(_REST_FACTOR * (time.monotonic() - began), 1)
    else:
        rest = DAY_SECONDS if (await store.courses.get(assignment.course)).closed else _IDLE_SECONDS
    return min([now + rest, *(each for each in closings if each >= now)])


async def _switch_practice(store: Store, assignment: Assignment, *, ended: bool) -> None:
    """It ends once nobody can submit, and goes on if a deadline is then put back."""
    if ended == (assignment.had_matchmaking is not None):
        return  # In between, the staff may set the league's matchmaking as they like.
    had = (await store.leagues.get(assignment.league)).matchmaking
    closed = (await store.courses.get(assignment.course)).closed
    wanted = not ended and (had or (bool(assignment.had_matchmaking) and not closed))
    await store.leagues.update(assignment.league, partial(replace, matchmaking=wanted))
    noted = partial(replace, had_matchmaking=had if ended else None)
    await store.assignments.update(assignment.id, noted)


def _closings(assignment: Assignment) -> list[float]:
    """Every deadline, and the end of the late days after each."""
    deadlines = (assignment.deadline, *assignment.extensions.values())
    return [each + days * DAY_SECONDS for each in deadlines for days in (0, assignment.late_days)]


async def _move_on(store: Store, assignment: Assignment) -> bool:
    """Returns whether something is under way that will need another look soon."""
    book = await MarkBook.read(store, assignment)
    needs = list(book.needs())
    # Another worker may be doing the same. Seasons' names are unique, so only one succeeds.
    with suppress(AlreadyExists):
        if needs and (fixed := await fix_versions(store, assignment)):
            book.assignment = fixed
            for number, round in enumerate(_rounds(book.needs()), book.rounds + 1):
                await _add(store, _season(book, number, round))
        await _make_final(store, book)
    return (
        bool(needs)
        or any(played.playing for played in book.played.values())
        or any(work.on_trial for work in book.work.values())
        or bool(await store.arrivals.count(min(book.now, max(_closings(assignment)))))
    )


def _rounds(needs: Iterable[Need]) -> list[list[Need]]:
    """In a season all play as many games, and a bot has one upload."""
    rounds: defaultdict[tuple[str, int, bool], dict[str, Need]] = defaultdict(dict)
    for need in needs:
        is_second_upload = need.bot in rounds[need.baseline.name, need.games, False]
        rounds[need.baseline.name, need.games, is_second_upload][need.bot] = need
    return [list(round.values()) for round in rounds.values()]


def _season(book: MarkBook, number: int, round: Sequence[Need]) -> Season:
    baseline, entries = round[0].baseline, {need.bot: need.entry for need in round}
    return replace(
        book.terms,
        name=book.assignment.round_name(number),
        league=book.assignment.marking_league,
        format=Gauntlet(len(round), round[0].games // book.games_in_a_cycle).for_new_season(),
        challengers=tuple(entries),
        bots=(*entries, *baseline.bots),
        entries=entries | dict.fromkeys(baseline.bots, SeasonEntry(baseline.hash)),
        running_since=book.now,
    )


async def _make_final(store: Store, book: MarkBook) -> None:
    """It has the students whose deadlines, with any extension, had passed when it could begin."""
    assignment, terms = book.assignment, book.terms
    if assignment.final_format == "none" or await store.seasons.find(assignment.final):
        return
    ready = [work for work in book.work.values() if work.deadline < book.now]
    deadlines = {
        work.bot.id: work.deadline
        for work in ready
        if work.bot.id not in assignment.withdrawn
        and any(version.due and not version.days_late for version in work.versions)
    }
    if len(deadlines) < terms.entrants_in_a_match or any(work.on_trial for work in ready):
        return
    league = await store.leagues.get(assignment.league)
    swiss = assignment.final_format == "swiss"
    final = replace(
        terms,
        name=assignment.final,
        league=league.id,
        games=terms.rules.sides * (_SETS_IN_A_SWISS_MATCH if swiss else 1),
        format=(Swiss() if swiss else RoundRobin()).for_new_season(),
        rank_by=league.rank_by,
        named=tuple(deadlines),
        seeding="rating",
        extensions={bot: own for bot, own in deadlines.items() if own > assignment.deadline},
    )
    await _add(store, final)


async def _add(store: Store, season: Season) -> None:
    await store.seasons.add(replace(season, id=await store.seasons.new_id(season.name)))
