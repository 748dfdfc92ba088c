"""Folding the results log into ladders, careers and standings."""

import asyncio
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, islice

from arena.league import Luck, Result, Void, head_to_head, tally
from arena.league.career import Career, games_by_opponent, rate_noting_changes, unrate
from arena.league.evidence import Evidence, PointsEvidence
from arena.store import Store
from arena.store.fits import FitScope
from arena.store.projections import LATEST, Checkpoint, ProjectionChanges, Projections
from arena.store.results import LogEntry

ENDINGS = ("played", "walkover", "set_aside")
"""The ways in which a league's matches are counted."""

SETTLED = ("season", "settled")
SET_ASIDE = ("season", "set-aside")
VOID = ("season", "void")
"""A season's own counts stand among its totals, so that they always agree with the standings."""

LUCK_UNITS = 1_000
"""Luck is totalled in thousandths of a game."""

_PER_TASK = 250
_SUMS_PER_TASK = 20_000
"""A result with n entrants changes about n ** 3 / 2 sums."""


async def fold_results(store: Store) -> bool:
    """Bring the projections some way up to date. Returns whether more remains."""
    if not await store.rebuilt_projections.wanted():
        return await _fold(store, store.projections) is None or await _ask_for_rebuild(store)
    # The published projections stand still meanwhile: they may be too damaged to fold into.
    if checkpoint := await _fold(store, store.rebuilt_projections):
        await store.rebuilt_projections.replace(store.projections, checkpoint)
    return True


async def rebuild(store: Store) -> int:
    """Have a worker fold the whole log afresh, and wait for that. Returns how many results."""
    await store.rebuilt_projections.ask_for()
    while await store.rebuilt_projections.wanted():  # noqa: ASYNC110  A worker does the work.
        await asyncio.sleep(0.1)
    return (await store.projections.matches()).total()


async def _ask_for_rebuild(store: Store) -> bool:
    """If the earlier results must be folded again: for a new release, or to rank by points."""
    keeping = {league.id for league in await store.leagues.all() if league.keeps_points}
    lacking = bool(keeping and keeping & await store.projections.lacking_points())
    if needed := lacking or await store.projections.outdated():
        await store.rebuilt_projections.ask_for()
    return needed


async def _fold(store: Store, projections: Projections) -> Checkpoint | None:
    """Fold the next entries. Returns the checkpoint reached, if that is the end of the log."""
    start = await projections.checkpoint()
    page = await store.results.after(start.position, _PER_TASK)
    if not page:
        return start
    entries = [entry for _, entry in page]
    results = {entry.match: entry for entry in entries if isinstance(entry, Result)}
    results |= await store.results.find({entry.match for entry in entries} - results.keys())
    sums = accumulate(len(results[entry.match].entrants) ** 3 // 2 for entry in entries)
    taken = bisect(list(sums), _SUMS_PER_TASK)
    end, _ = page[taken - 1]
    changes = await _changes(store, projections, entries[:taken], results)
    at_the_end = await projections.advance(start, end, changes) and taken == len(page) < _PER_TASK
    return start._replace(position=end) if at_the_end else None


async def _changes(
    store: Store,
    projections: Projections,
    entries: Sequence[LogEntry],
    results: Mapping[str, Result],
) -> ProjectionChanges:
    voided = [entry.match for entry in entries if isinstance(entry, Void)]
    # No luck is logged after a void, so any that a voided match has is counted by then.
    luck = await store.amendments.of(Luck, voided)
    changes = await _before(projections, results.values())
    await _note_points(store, results.values(), changes)
    changes.elo_changes = await projections.elo_changes(voided)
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


async def _before(projections: Projections, results: Iterable[Result]) -> ProjectionChanges:
    bots: defaultdict[str, set[str]] = defaultdict(set)
    for result in results:
        bots[result.league].update(entrant.bot for entrant in result.entrants)
    changes = ProjectionChanges(latest=await projections.latest(bots))
    for league, theirs in bots.items():
        ids = sorted(theirs)
        changes.ladders[league] = await projections.ladder(league, ids)
        careers = await projections.careers(league, ids)
        changes.careers[league] = {id: Career() for id in ids} | careers
    return changes


async def _note_points(store: Store, results: Iterable[Result], changes: ProjectionChanges) -> None:
    keeping = {each.id: each.rules for each in await store.leagues.all() if each.keeps_points}
    for league, season in {(result.league, result.season) for result in results}:
        if rules := keeping.get(league):
            changes.points[FitScope("league", league)] = PointsEvidence(rules=rules)
            if season:
                changes.points[FitScope("season", season)] = PointsEvidence(rules=rules)
                changes.scored_by[season] = (await store.seasons.get(season)).field.scored_by


def _count(result: Result, changes: ProjectionChanges) -> None:
    ending = "set_aside" if result.set_aside else "played" if result.dealt else "walkover"
    changes.matches[result.league, ending] += 1
    if FitScope("league", result.league) in changes.points:
        changes.matches_with_points[result.league, ending] += 1
    for entrant in result.entrants:
        changes.careers[result.league][entrant.bot].played(result.match)
    if result.dealt:
        before = islice(changes.latest.get(result.league, {}).items(), LATEST - 1)
        changes.latest[result.league] = {result.match: result.ended, **dict(before)}
    if moved := rate_noting_changes(changes.ladders[result.league], result):
        changes.elo_changes[result.match] = moved
        _note_ratings(result, result.ended, changes)
    _add(result, None, 1, changes)


def _count_luck(result: Result, luck: Luck, changes: ProjectionChanges) -> None:
    for evidence in _evidence(result, changes):
        evidence.add_luck(result, luck)
    if result.season:
        changes.totals[result.season].update(_luck_totals(result, luck))


def _take_back(result: Result, void: Void, luck: Luck | None, changes: ProjectionChanges) -> None:
    if moved := changes.elo_changes.get(result.match):
        unrate(changes.ladders[result.league], result, moved)
        _note_ratings(result, void.at, changes)
    _add(result, luck, -1, changes)


def _note_ratings(result: Result, at: float, changes: ProjectionChanges) -> None:
    for change in changes.elo_changes[result.match]:
        bot = result.entrants[change.entrant].bot
        ratings = changes.ladders[result.league][bot]
        changes.careers[result.league][bot].moved(at, ratings.versions[ratings.current].elo)


def _add(result: Result, luck: Luck | None, times: int, changes: ProjectionChanges) -> None:
    """To every sum. `times` is 1, or -1 to take the result back."""
    for evidence in _evidence(result, changes):
        evidence.add(result, luck, times)
    for (bot, opponent, outcome), games in games_by_opponent(result).items():
        changes.opponents[result.league, bot][opponent, outcome] += times * games
    for place, entrant in enumerate(result.entrants):
        changes.careers[result.league][entrant.bot].count(result, place, times)
    if result.season:
        _add_to_season(result, luck, times, changes)


def _evidence(result: Result, changes: ProjectionChanges) -> list[Evidence]:
    scopes = FitScope("league", result.league), FitScope("season", result.season)
    points = (changes.points[scope] for scope in scopes if scope in changes.points)
    return [*(changes.evidence[scope] for scope in scopes if scope.id), *points]


def _add_to_season(
    result: Result, luck: Luck | None, times: int, changes: ProjectionChanges
) -> None:
    totals, lucky = changes.totals[result.season], _luck_totals(result, luck) if luck else {}
    totals[SETTLED if times > 0 else VOID] += 1  # A void's fixture stays settled.
    totals[SET_ASIDE] += times * bool(result.set_aside)
    counted = tally(result, scored_by=changes.scored_by.get(result.season))
    for column, amount in chain(counted.items(), lucky.items()):
        totals[column] += times * amount
    for pair, points in head_to_head(result).items():
        changes.versus[result.season][pair] += times * points


def _luck_totals(result: Result, luck: Luck) -> dict[tuple[str, str], int]:
    return {
        (entrant.bot, "luck"): round(LUCK_UNITS * sum(game[place] for game in luck.games))
        for place, entrant in enumerate(result.entrants)
    }
