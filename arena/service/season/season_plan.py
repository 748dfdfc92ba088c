"""What a season would come to, on the present runners and tables. Nothing is written."""

import asyncio
from itertools import islice
from typing import NamedTuple

from arena.league import forecast
from arena.store import Season, Store
from arena.v1 import plans_pb2

FIRST_FIXTURES = 50
DEFAULT_GAME_SECONDS = 2.0
DEFAULT_DEALS = 8
_RECENT_ENTRIES = 1_000


class _Pace(NamedTuple):
    """A game's mean length."""

    seconds: float = DEFAULT_GAME_SECONDS
    deals: float = DEFAULT_DEALS
    measured: int = 0


async def plan(store: Store, season: Season) -> plans_pb2.SeasonPlan:
    format, field = season.format, season.field
    format.check(field)
    room, assumptions = await _room(store, season)
    pace, names = await _pace(store, season), await store.bots.names(field.bots)
    # A schedule for thousands of bots takes a while to begin, and tables share this event loop.
    first = await asyncio.to_thread(lambda: list(islice(format.opening(field), FIRST_FIXTURES)))

    deals = min(pace.deals, season.rules.max_deals)
    slowest_game = forecast.slowest_game(season.rules, season.conditions, deals)
    slowest_match = season.games * slowest_game + season.conditions.absence_ms / 1000
    game_seconds = min(pace.seconds, slowest_game)
    likely = forecast.matches_on_end(format, field, room) * season.games * game_seconds
    worst = forecast.matches_on_end(format, field, room, all_level=True) * slowest_match
    widest_round = max([format.count_opening(field), *format.later_rounds(field)])
    games_each = max(1, round(forecast.typical_matches(format, field) * season.games))
    return plans_pb2.SeasonPlan(
        fixtures=format.owed(field),
        most_fixtures=format.most(field),
        first=[
            plans_pb2.PlannedFixture(round=number, bots=[names[bot] for bot in bots])
            for number, bots in first
        ],
        seeds=[names[bot] for bot in field.bots],
        at_once=min(forecast.at_once(field, room), widest_round),
        likely_ms=_in_ms(likely),
        worst_ms=_in_ms(worst),
        game_ms=_in_ms(game_seconds),
        games_measured=pace.measured,
        games_each=games_each,
        elo_error=forecast.elo_error(field, games_each),
        assumptions=assumptions,
    )


def _in_ms(seconds: float) -> int:
    """The longest clocks and the most games together would overflow the field."""
    return min(max(round(seconds * 1000), 0), 2**63)


async def _room(store: Store, season: Season) -> tuple[forecast.Room, list[str]]:
    """With what had to be assumed of those that are not here."""
    connected = {
        bot: tables
        for referee in await store.referees.live()
        for bot, tables in referee.presence.bots.items()
        if tables
    }
    bots, uploaded = season.field.bots, await store.uploads.current()
    remote = [] if season.uploads_only else [bot for bot in bots if bot not in uploaded]
    slots = sum(runner.slots for runner in await store.runners.live())

    assumptions = []
    if away := sum(bot not in connected for bot in remote):
        assumptions.append(
            f"Remote bots that are not connected ({away:,}) count as one table each."
        )
    if not slots and len(remote) < len(bots):
        assumptions.append("No runner is taking uploaded bots: the times are for one slot.")
    tables = {bot: connected.get(bot, 1) for bot in remote}
    return forecast.Room(tables, max(slots, 1), connected.get(season.house)), assumptions


async def _pace(store: Store, season: Season) -> _Pace:
    """From matches that were played out, since a walkover's time says nothing."""
    played = [
        result
        for result in await store.results.latest(_RECENT_ENTRIES)
        if result.league == season.league and all(game.deals for game in result.games)
    ]
    games = [game for result in played for game in result.games]
    if not games:
        return _Pace()
    seconds = sum(result.ended - result.began for result in played if result.games)
    return _Pace(seconds / len(games), sum(game.deals for game in games) / len(games), len(games))
