"""Weighing the luck of finished matches, in the order of the log, a slice at a time.

A match's luck follows from its record alone, and the log takes one entry of it. So work that is
done twice, after a kill or by two workers, counts once.
"""

import structlog

from arena.games.isolation import IsolatedGame
from arena.games.registry import provider
from arena.games.rules import GameLuck, Spec
from arena.league import Luck, Result, Void
from arena.match import unseal
from arena.store import Store
from arena.store.results import LuckPosition

log = structlog.get_logger()

_ENTRIES_PER_TASK = 500
_DEALS_PER_TASK = 100


async def luck_due(store: Store) -> bool:
    return bool(await _behind(store))


async def weigh_luck(store: Store) -> bool:
    """Go on with the league that is furthest behind. Returns whether more may remain."""
    if not (behind := await _behind(store)):
        return False
    league = min(behind, key=lambda each: [*map(int, behind[each].position.split("-"))])
    await store.luck.advance(league, behind[league], await _slice(store, league, behind[league]))
    return True


async def _behind(store: Store) -> dict[str, LuckPosition]:
    leagues = [league.id for league in await store.leagues.all() if league.luck]
    progress = {league: await store.luck.of(league) for league in leagues}
    return {
        league: at for league, at in progress.items() if await store.results.after(at.position, 1)
    }


async def _slice(store: Store, league: str, at: LuckPosition) -> LuckPosition:
    deals = 0
    for position, entry in await store.results.after(at.position, _ENTRIES_PER_TASK):
        if deals >= _DEALS_PER_TASK:
            break
        if isinstance(entry, Result) and entry.league == league and await _wanted(store, entry):
            first = last = len(at.games)
            while last < len(entry.games) and deals < _DEALS_PER_TASK:
                deals += entry.games[last].deals
                last += 1
            record = await store.matches.record(entry.match)
            if more := record and _weigh(entry.match, record, range(first, last)):
                shares = at.games + tuple(each.shares for each in more)
                points = at.points + tuple(each.points for each in more if each.points)
                if last < len(entry.games):
                    return LuckPosition(at.position, shares, points)
                whole = len(points) == len(shares)  # Release 0.1.0 weighed no points.
                await store.amendments.add(Luck(entry.match, shares, points if whole else ()))
        at = LuckPosition(position)
    return at


async def _wanted(store: Store, result: Result) -> bool:
    """Never by who won, or how: a choice by the outcome would bias the ratings."""
    return (
        result.rated
        and any(game.rated for game in result.games)
        and not await store.amendments.of(Void, [result.match])
        and not await store.amendments.of(Luck, [result.match])
    )


def _weigh(match: str, sealed: bytes, games: range) -> list[GameLuck]:
    """Nothing if it fails: the match then counts as it was played, and holds up no other."""
    try:
        record, _ = unseal(sealed)
        rules = record.terms.rules
        if isinstance(rules, Spec):
            return [GameLuck(IsolatedGame(rules).luck(record, game + 1)) for game in games]
        return [provider(rules.kind).luck(record, game + 1) for game in games]
    except Exception:
        log.exception("the luck of a match could not be weighed", match=match)
        return []
