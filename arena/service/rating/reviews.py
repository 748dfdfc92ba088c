"""Reviews for a bot's owner. A visit asks for its games, and the slow worker judges them.

A judgement follows from the record alone, so work that is done twice does no harm. It covers every
player, and so serves the reviews of all of them.
"""

import asyncio
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NamedTuple

import structlog

from arena.league import Result, Void
from arena.league.review import (
    DEFAULT_REFERENCE,
    LATEST_GAMES,
    CostlyMove,
    OwnGame,
    Review,
    of_the_latest_version,
    summarise,
)
from arena.match import unseal
from arena.samples import samples
from arena.service.access import may_manage, require_manager
from arena.store import Bot, Caller, Fixture, League, Store
from arena.store.reviews import JudgedGames, Wanted

log = structlog.get_logger()

_DEALS_PER_TASK = 100


class ReviewSoFar(NamedTuple):
    review: Review | None
    """None until a game has been judged."""
    version: str
    waiting: int
    """How many more games it will have."""


async def review_of(store: Store, caller: Caller | None, league: League, bot: Bot) -> ReviewSoFar:
    """Of the latest games of its latest version. Those that are not yet judged are asked for."""
    require_manager(caller, bot)
    games: list[OwnGame] = []
    wanted, version, waiting = [], "", 0
    for result in await _latest_results(store, league, bot):
        if not (numbers := _begun(result)[: LATEST_GAMES - len(games) - waiting]):
            break
        player = result.index_of(bot.id)
        version, judged = result.entrants[player].version, await store.reviews.judged(result.match)
        games += [OwnGame(game, player) for number in numbers if (game := judged.get(number))]
        if missing := sum(number not in judged for number in numbers):
            wanted.append(Wanted(result.match, numbers[-1]))
            waiting += missing
    if wanted:
        await store.reviews.ask_for(wanted)
    if not games:
        return ReviewSoFar(None, version, waiting)
    summing = partial(summarise, bot.name, DEFAULT_REFERENCE, league.rules.name, games)
    return ReviewSoFar(await asyncio.to_thread(summing), version, waiting)


async def costly_moves(store: Store, caller: Caller | None, fixture: Fixture) -> list[CostlyMove]:
    """Those of the caller's bots, in the games of a match that have been judged."""
    bots = await store.bots.get_many(fixture.bots)
    own = [player for player, bot in enumerate(bots) if may_manage(caller, bot)]
    games = (await store.reviews.judged(fixture.match)).values() if own else ()
    moves = (m for game in games if game for each in own for m in game.costliest.get(each, ()))
    return sorted(moves, key=lambda move: (move.game, move.deal, move.move))


async def reviews_due(store: Store) -> bool:
    return await store.reviews.next_wanted() is not None


async def judge_wanted(store: Store) -> bool:
    """Judge a slice of the match that has waited longest. Returns whether more may remain."""
    if not (wanted := await store.reviews.next_wanted()):
        return False
    await store.reviews.put_off(wanted)  # So that a long match holds up no other.
    result, done = await store.results.get(wanted.match), await store.reviews.judged(wanted.match)
    missing = [n for n in (_begun(result) if result else ()) if n <= wanted.games and n not in done]
    numbers, deals = [], 0
    while result and missing and deals < _DEALS_PER_TASK:
        numbers.append(missing.pop(0))
        deals += result.games[numbers[-1] - 1].deals
    if numbers:
        record = await store.matches.record(wanted.match)
        judged = _judge(wanted.match, record, numbers) if record else {}
        await store.reviews.keep(wanted.match, dict.fromkeys(numbers) | judged)
    if not missing:
        await store.reviews.settle(wanted)
    return True


async def _latest_results(store: Store, league: League, bot: Bot) -> list[Result]:
    career = (await store.projections.careers(league.id, [bot.id])).get(bot.id)
    matches = career.matches if career else []
    results, voids = await store.results.find(matches), await store.amendments.of(Void, matches)
    versions = {
        match: result.entrants[result.index_of(bot.id)].version
        for match in matches
        if (result := results.get(match)) and result.dealt and match not in voids
    }
    return [results[match] for match in of_the_latest_version(versions)]


def _begun(result: Result) -> list[int]:
    return [number for number, game in enumerate(result.games, 1) if game.deals]


def _judge(match: str, sealed: bytes, numbers: Sequence[int]) -> JudgedGames:
    """Nothing if it fails: those games are then left out, and hold up no others."""
    from arena.local.judging import games_in, judge_games  # Only the slow worker pays for it.

    try:
        # By its entry point, since a name alone could be taken for a file's.
        module, name = samples()[DEFAULT_REFERENCE]
        games = [game for game in games_in(unseal(sealed)[0]) if game.number in numbers]
        judged = judge_games(games, getattr(import_module(module), name))
        return dict(zip(numbers, judged, strict=True))
    except Exception:
        log.exception("the games of a match could not be judged", match=match)
        return {}
