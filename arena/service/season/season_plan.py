"""What a season would come to, on the present runners and tables. Nothing is written."""

import asyncio
from bisect import bisect
from collections.abc import Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from arena.league import Result, forecast
from arena.service.season import new_season, seasons
from arena.store import Season, Store
from arena.v1 import plans_pb2
from arena.v1.seasons_pb2 import GetSeasonPlanRequest, GetSeasonPlanResponse

_FIRST_FIXTURES = 50
_DEFAULT_GAME_SECONDS = 2.0
_RECENT_ENTRIES = 1_000
_RUNNER_MOVES_A_SECOND = 10_000
_LONGEST_START_SECONDS = 30
"""Of a sandbox."""
_LONGEST_GAP_SECONDS = 1.0
"""Between one match's end and the next one's start. A longer one is no wait for a worker."""


class _Pace(NamedTuple):
    """A game's mean length."""

    seconds: float = _DEFAULT_GAME_SECONDS
    deals: float = forecast.USUAL_DEALS
    measured: int = 0


async def dry_run(store: Store, request: GetSeasonPlanRequest) -> GetSeasonPlanResponse:
    season = await new_season.draft(store, request.season, request.entrants)
    return GetSeasonPlanResponse(
        season=await seasons.show_draft(store, season),
        plan=await plan(store, season, request.slots),
    )


async def plan(store: Store, season: Season, slots: int = 0) -> plans_pb2.SeasonPlan:
    format, field = season.format, season.field
    format.check(field)
    resources, assumptions = await _resources(store, season, slots)
    pace, names = await _pace(store, season), {bot: bot for bot in field.bots}
    names |= await store.bots.names(filter(str.isdecimal, field.bots))
    # A schedule for thousands of bots takes a while to begin, and other calls share this loop.
    first = await asyncio.to_thread(lambda: list(islice(format.opening(field), _FIRST_FIXTURES)))

    deals = min(pace.deals, season.rules.max_deals)
    slowest_game = forecast.slowest_game(season.rules, season.conditions, deals)
    game_seconds = pace.seconds if pace.measured else min(pace.seconds, slowest_game)
    # Sandboxes start off the clock, and take no longer over that than a whole game now does.
    start_up = game_seconds if len(resources.tables) < len(field.bots) else 0
    slowest_game = max(slowest_game + start_up, game_seconds)
    slowest_match = season.games * slowest_game + season.conditions.absence_ms / 1000
    likely = forecast.matches_in_sequence(format, field, resources) * season.games * game_seconds
    if not resources.tables:
        moves = format.owed(field) * season.games * deals * season.rules.moves_in_a_deal
        runners = max(1, sum(bool(each.slots) for each in await store.runners.live()))
        refereeing = moves / (runners * _RUNNER_MOVES_A_SECOND)
        if refereeing > likely and resources.slots > 1:
            likely = refereeing
            assumptions.append(
                f"A runner handles about {_RUNNER_MOVES_A_SECOND:,} moves a second, whatever its "
                "slots: more runners would be quicker."
            )
    worst = forecast.matches_in_sequence(format, field, resources, all_level=True) * slowest_match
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
        at_once=min(forecast.at_once(field, resources), widest_round),
        likely_ms=_in_ms(likely),
        worst_ms=_in_ms(worst),
        game_ms=_in_ms(game_seconds),
        games_measured=pace.measured,
        games_each=games_each,
        elo_error=forecast.elo_error(field, games_each, mixed=season.seating == "mixed"),
        assumptions=assumptions,
    )


def _in_ms(seconds: float) -> int:
    """The longest clocks and the most games together would overflow the field."""
    return min(max(round(seconds * 1000), 0), 2**63)


async def _resources(
    store: Store, season: Season, slots: int
) -> tuple[forecast.Resources, list[str]]:
    """The tables and slots, and what had to be assumed of bots and runners that are not up."""
    connected = {
        bot: tables
        for referee in await store.referees.live()
        for bot, tables in referee.presence.bots.items()
        if tables
    }
    bots, uploaded = season.field.bots, await store.uploads.current()
    remote = [] if season.uploads_only else [bot for bot in bots if bot not in uploaded]
    remote = list(filter(str.isdecimal, remote))
    slots = slots or await store.runners.slots()

    assumptions = []
    if away := sum(bot not in connected for bot in remote):
        note = f"Remote bots that are not connected ({away:,}) count as one table each."
        assumptions.append(note)
    if not slots and len(remote) < len(bots):
        assumptions.append("No runner is taking uploaded bots: the times are for one slot.")
    tables = {bot: connected.get(bot, 1) for bot in remote}
    return forecast.Resources(tables, max(slots, 1), connected.get(season.house)), assumptions


async def _pace(store: Store, season: Season) -> _Pace:
    """From matches that were played out, since a walkover's time says nothing."""
    recent = await store.results.latest(_RECENT_ENTRIES)
    results = {result.match: result for result in recent if result.league == season.league}
    # The end of the log may hold nothing but the matches of busier leagues.
    for matches in (await store.projections.latest([season.league])).values():
        results |= await store.results.find(matches)
    played = [result for result in results.values() if result.played_out]
    games = [game for result in played for game in result.games]
    if not games:
        return _Pace()
    seconds = sum(min(each.ended - each.began, _longest(season, each)) for each in played)
    seconds += len(played) * _usual_gap(played)
    return _Pace(seconds / len(games), sum(game.deals for game in games) / len(games), len(games))


def _longest(season: Season, result: Result) -> float:
    """A match that took longer than this was held up by something that is not play."""
    rules, clock = season.rules, season.conditions
    playing = (forecast.slowest_game(rules, clock, game.deals) for game in result.games)
    return sum(playing) + len(result.games) * rules.seats * _LONGEST_START_SECONDS


def _usual_gap(played: Sequence[Result]) -> float:
    """For how long a table or a slot stands empty before its next match."""
    ends = sorted(each.ended for each in played)
    gaps = (each.began - ends[at - 1] for each in played if (at := bisect(ends, each.began)))
    return fmean([gap for gap in gaps if gap < _LONGEST_GAP_SECONDS] or [0])
