"""Folding the results log into ladders, careers and standings."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence

from arena.league import Luck, Result, Void
from arena.league.career import Career, meetings, rate_shifts, unrate
from arena.league.evidence import Evidence
from arena.service.rating import standings
from arena.store import Changes, Checkpoint, Store, Tables
from arena.store.fits import Scope
from arena.store.log_entries import LogEntry

ENDINGS = ("played", "walkover", "set_aside")
"""The ways in which a league's matches are counted."""

_PER_TASK = 250


async def fold_results(store: Store) -> bool:
    """Bring the tables some way up to date. Returns whether more remains."""
    if not await store.rebuilt_tables.wanted():
        return await _fold(store, store.tables) is None
    # The published tables stand still meanwhile: they may be too damaged to fold into.
    if checkpoint := await _fold(store, store.rebuilt_tables):
        await store.rebuilt_tables.replace(store.tables, checkpoint)
    return True


async def rebuild(store: Store) -> int:
    """Have a worker fold the whole log afresh, and wait for that. Returns how many results."""
    await store.rebuilt_tables.ask_for()
    while await store.rebuilt_tables.wanted():  # noqa: ASYNC110  Another process does the work.
        await asyncio.sleep(0.1)
    return (await store.tables.matches()).total()


async def _fold(store: Store, tables: Tables) -> Checkpoint | None:
    """Fold the next entries. Returns the checkpoint reached, if that is the end of the log."""
    start = await tables.checkpoint()
    page = await store.results.after(start.position, _PER_TASK)
    if not page:
        return start
    end, changes = page[-1][0], await _changes(store, tables, [entry for _, entry in page])
    at_the_end = await tables.advance(start, end, changes) and len(page) < _PER_TASK
    return start._replace(position=end) if at_the_end else None


async def _changes(store: Store, tables: Tables, entries: Sequence[LogEntry]) -> Changes:
    results = {entry.match: entry for entry in entries if isinstance(entry, Result)}
    results |= await store.results.find({entry.match for entry in entries} - results.keys())
    voided = [entry.match for entry in entries if isinstance(entry, Void)]
    # No luck is logged after a void, so any that a voided match has is counted by then.
    luck = await store.amendments.of(Luck, voided)
    changes = await _before(tables, results.values())
    changes.shifts = await tables.shifts(voided)
    for entry in entries:
        result = results[entry.match]
        match entry:
            case Result():
                _count(result, changes)
            case Luck():
                _count_luck(result, entry, changes)
            case Void():
                _take_back(result, entry, luck.get(entry.match), changes)
    return changes


async def _before(tables: Tables, results: Iterable[Result]) -> Changes:
    bots: defaultdict[str, set[str]] = defaultdict(set)
    for result in results:
        bots[result.league].update(entrant.bot for entrant in result.entrants)
    changes = Changes()
    for league, theirs in bots.items():
        ids = sorted(theirs)
        changes.ladders[league] = await tables.ladder(league, ids)
        changes.careers[league] = {id: Career() for id in ids} | await tables.careers(league, ids)
    return changes


def _count(result: Result, changes: Changes) -> None:
    ending = "set_aside" if result.set_aside else "played" if result.dealt else "walkover"
    changes.matches[result.league, ending] += 1
    for entrant in result.entrants:
        changes.careers[result.league][entrant.bot].played(result.match)
    if shifts := rate_shifts(changes.ladders[result.league], result):
        changes.shifts[result.match] = shifts
        _note_ratings(result, result.ended, changes)
    _weigh(result, None, 1, changes)
    if result.season:
        standings.count(result, changes)


def _count_luck(result: Result, luck: Luck, changes: Changes) -> None:
    for evidence in _evidence(result, changes):
        evidence.add_luck(result, luck)
    if result.season:
        standings.count_luck(result, luck, changes)


def _take_back(result: Result, void: Void, luck: Luck | None, changes: Changes) -> None:
    if shifts := changes.shifts.get(result.match):
        unrate(changes.ladders[result.league], result, shifts)
        _note_ratings(result, void.at, changes)
    _weigh(result, luck, -1, changes)
    if result.season:
        standings.take_back(result, luck, changes)


def _note_ratings(result: Result, at: float, changes: Changes) -> None:
    for shift in changes.shifts[result.match]:
        bot = result.entrants[shift.entrant].bot
        ratings = changes.ladders[result.league][bot]
        changes.careers[result.league][bot].moved(at, ratings.versions[ratings.current].elo)


def _weigh(result: Result, luck: Luck | None, times: int, changes: Changes) -> None:
    for evidence in _evidence(result, changes):
        evidence.add(result, luck, times)
    for (bot, opponent, outcome), games in meetings(result).items():
        changes.opponents[result.league, bot][opponent, outcome] += times * games
    for place, entrant in enumerate(result.entrants):
        changes.careers[result.league][entrant.bot].count(result, place, times)


def _evidence(result: Result, changes: Changes) -> list[Evidence]:
    scopes = Scope("league", result.league), Scope("season", result.season)
    return [changes.evidence[scope] for scope in scopes if scope.id]
