"""Folding the results log into ladders and standings, and reporting a ladder."""

import asyncio
from collections import defaultdict

from arena.league import Result, rate
from arena.service import leagues, standings
from arena.store import Changes, Checkpoint, Store, Tables
from arena.v1 import ladders_pb2

ENDINGS = ("played", "walkover", "set_aside")
"""The ways in which a league's matches are counted."""

_PER_TASK = 1_000


async def fold_results(store: Store) -> bool:
    """Bring the tables some way up to date. Returns whether more remains."""
    if not await store.rebuilt_tables.wanted():
        return await _fold(store, store.tables) is None
    # The published tables stand still meanwhile: they may be too damaged to fold into.
    if checkpoint := await _fold(store, store.rebuilt_tables):
        await store.rebuilt_tables.replace(store.tables, checkpoint)
    return True


async def rebuild(store: Store) -> int:
    """Have a worker fold the whole log afresh, and wait for that. Returns the log's length."""
    await store.rebuilt_tables.ask_for()
    while await store.rebuilt_tables.wanted():  # noqa: ASYNC110  Another process does the work.
        await asyncio.sleep(0.1)
    return await store.results.count()


async def ladder(
    store: Store, league_name: str, most: int | None = None
) -> ladders_pb2.GetLadderResponse:
    league = await leagues.find(store, league_name)
    entries = await store.tables.ladder(league.id)
    ratings = {bot: entry.versions[entry.current] for bot, entry in entries.items()}
    best_first = sorted(ratings, key=lambda bot: (-ratings[bot].elo, int(bot)))[:most]
    report = ladders_pb2.GetLadderResponse(league=league.name)
    for place, (bot, name) in enumerate((await store.bots.names(best_first)).items(), 1):
        rating = ratings[bot]
        report.rungs.add(
            place=place,
            bot=name,
            version=entries[bot].current,
            elo=round(rating.elo, 1),
            games=rating.games,
        )
    return report


async def _fold(store: Store, tables: Tables) -> Checkpoint | None:
    """Fold the next results. Returns the checkpoint reached, if that is the end of the log."""
    start = await tables.checkpoint()
    entries = await store.results.after(start.position, _PER_TASK)
    if not entries:
        return start
    results, end = [result for _, result in entries], entries[-1][0]
    bots: defaultdict[str, set[str]] = defaultdict(set)
    for result in results:
        bots[result.league] |= {entrant.bot for entrant in result.entrants}
    changes = Changes({league: await tables.ladder(league, bots[league]) for league in bots})
    for result in results:
        _count(result, changes)
    at_the_end = await tables.advance(start, end, changes) and len(entries) < _PER_TASK
    return start._replace(position=end) if at_the_end else None


def _count(result: Result, changes: Changes) -> None:
    rate(changes.ladders[result.league], result)
    played = any(game.deals for game in result.games)
    ending = "set_aside" if result.set_aside else "played" if played else "walkover"
    changes.matches[result.league, ending] += 1
    standings.count(result, changes)
