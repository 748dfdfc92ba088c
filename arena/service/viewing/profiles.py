"""What may be told of a bot to anybody who may see its league. Its owner is no part of that."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from arena.league import Result, Void, tally
from arena.service.play.capacity import online
from arena.service.rating import ratings
from arena.service.viewing.matches import State, state_of
from arena.store import Bot, League, Store
from arena.store.values import is_stand_in
from arena.v1.ladders_pb2 import VersionRating

BotState = Literal["retired", "uploaded", "online", "offline"]


class BotMatch(Struct, frozen=True):
    """A match, from the side of one of its bots."""

    id: str
    state: State
    walkover: bool
    challenge: bool
    season: str
    ended: float
    version: str
    others: tuple[str, ...]
    won: int
    drawn: int
    lost: int
    faults: int
    forfeited: int
    """Those of its lost games that it forfeited."""
    forfeited_by_others: bool
    stand_ins: tuple[str, ...]
    """Those of the `others` that are a bot's earlier upload, and have no page."""


async def leagues_of(store: Store, bot: Bot) -> list[League]:
    """Those in which it has played, and then those that it has only entered."""
    leagues = await store.leagues.all()
    played = [each for each in leagues if await store.projections.careers(each.id, [bot.id])]
    others = (each for each in leagues if each not in played)
    return played + [each for each in others if bot.id in await store.leagues.entrants(each)]


async def presence(store: Store, bot: Bot) -> BotState:
    if bot.retired:
        return "retired"
    if await store.uploads.current_of(bot.id):
        return "uploaded"
    return "online" if bot.id in online(await store.referees.live()) else "offline"


async def versions(store: Store, bot: Bot) -> list[VersionRating]:
    """League by league."""
    leagues = await leagues_of(store, bot)
    return [each for league in leagues for each in await ratings.versions(store, league, bot)]


async def latest_matches(store: Store, bot: Bot, matches: Sequence[str]) -> list[BotMatch]:
    results, voids = await store.results.find(matches), await store.amendments.of(Void, matches)
    names = await store.bots.names(each.bot for one in results.values() for each in one.entrants)
    seasons = await store.seasons.names(one.season for one in results.values() if one.season)

    def from_its_side(result: Result) -> BotMatch:
        totals, forfeits = tally(result), result.forfeits
        own = result.index_of(bot.id)
        return BotMatch(
            id=result.match,
            state=state_of(result, void=result.match in voids),
            walkover=result.walkover,
            challenge=not result.rated,
            season=seasons.get(result.season, ""),
            ended=result.ended,
            version=result.entrants[own].version,
            others=tuple(names[each.bot] for each in result.entrants if each.bot != bot.id),
            won=totals[bot.id, "won"],
            drawn=totals[bot.id, "drawn"],
            lost=totals[bot.id, "lost"],
            faults=result.faults[own],
            forfeited=forfeits[own],
            forfeited_by_others=sum(forfeits) > forfeits[own],
            stand_ins=tuple(names[each.bot] for each in result.entrants if is_stand_in(each.bot)),
        )

    return [from_its_side(results[match]) for match in matches if match in results]
