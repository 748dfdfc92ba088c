"""What the store knows, for Prometheus. Referees export their own moves and faults."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.dashboard.visits import Scope, site_of, visit_of
from arena.service import status
from arena.service.play.counts import as_metrics, counts_of
from arena.service.rating import folding, ratings
from arena.store import Season, Store
from arena.store.values import season_of
from arena.store.workers import QUEUE, SLOW_QUEUE

LEAGUES, RUNGS = 50, 10
"""The most that are named, so that the number of series does not grow with the arena."""
_OTHERS = ""
"""The label that private leagues share, and those past the most. It is there even with none."""
_STATES = ("scheduled", "playing", "idle", "paused")


@dataclass
class _Collected(Collector):
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


async def _metrics(request: Request) -> Response:
    site, scope = site_of(request), (await visit_of(request)).scope
    text = await site.reads.get(("metrics", scope.key), lambda: _exposition(site.store, scope))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


async def _exposition(store: Store, scope: Scope) -> bytes:
    """It counts what is in the whole store, and names only what is in the scope."""
    names = {league.id: league.name for league in scope.leagues[:LEAGUES]}
    metrics = [
        *await _service(store),
        *await _runners(store),
        await _tasks(store),
        await _matches(store, names),
        await _seasons(store, names),
        *await _ladders(store, names),
    ]
    return generate_latest(_Collected(metrics))


async def _service(store: Store) -> list[Metric]:
    now, health = await status.summary(store), await store.health()
    slots = sum(runner.slots for runner in now.runners)
    taken = sum(runner.slots_taken for runner in now.runners)
    return [
        GaugeMetricFamily(f"arena_{name}", meaning, value)
        for name, meaning, value in (
            ("bots_online", "Bots that are connected to a referee.", now.bots_online),
            ("bots_uploaded", "Bots that play by an upload.", now.bots_uploaded),
            (
                "matches_playing",
                "Matches that are leased to a referee or a runner.",
                now.matches_playing,
            ),
            ("fixtures_waiting", "Fixtures that wait for a table.", now.fixtures_waiting),
            ("referees", "Referees whose leases are good.", len(now.referees)),
            ("workers", "Workers that have been heard from lately.", len(now.workers)),
            ("worker_pass_seconds", "The slowest worker's look at the store.", now.pass_ms / 1000),
            ("runners", "Runners that have been heard from lately.", len(now.runners)),
            ("runner_slots", "Slots that runners offer for matches and trials.", slots),
            ("runner_slots_taken", "Slots that hold a match or a trial.", taken),
            ("trials_waiting", "Uploads that wait to be tried.", now.trials_waiting),
            ("store_durable", "1 if Redis is set to keep all that it is given.", health.durable),
            ("store_memory_bytes", "The memory that Redis uses.", health.memory_bytes),
        )
        if health.known or not name.startswith("store_")
    ]


async def _runners(store: Store) -> list[Metric]:
    """The matches that runners referee. They listen on no port, and so tell the store."""
    counted = {
        (runner.id,): counts_of(runner) for runner in await store.runners.live() if runner.counts
    }
    return list(as_metrics(counted, "runner")) if counted else []


async def _tasks(store: Store) -> Metric:
    metric = GaugeMetricFamily(
        "arena_tasks_queued", "Celery messages that no worker has taken.", labels=["queue"]
    )
    for queue in (QUEUE, SLOW_QUEUE):
        metric.add_metric([queue], await store.workers.queued(queue))
    return metric


async def _matches(store: Store, names: Mapping[str, str]) -> Metric:
    counts = Counter[tuple[str, str]]()
    for (league, ending), count in (await store.projections.matches()).items():
        counts[names.get(league, _OTHERS), ending] += count
    metric = CounterMetricFamily("arena_matches", "Settled matches.", labels=["league", "ending"])
    for labels in product([*names.values(), _OTHERS], folding.ENDINGS):
        metric.add_metric(labels, counts[labels])
    return metric


async def _seasons(store: Store, names: Mapping[str, str]) -> Metric:
    in_play = set(map(season_of, await store.matches.in_play()))
    counts = Counter(
        (names.get(season.league, _OTHERS), _state(season, season.id in in_play))
        for season in await store.seasons.open()
    )
    metric = GaugeMetricFamily(
        "arena_seasons",
        "Seasons that have not ended. An idle one is under way, but has no match in play.",
        labels=["league", "state"],
    )
    for labels in product([*names.values(), _OTHERS], _STATES):
        metric.add_metric(labels, counts[labels])
    return metric


def _state(season: Season, in_play: bool) -> str:
    if season.halted or not season.bots:
        return season.halted or "scheduled"
    return "playing" if in_play else "idle"


async def _ladders(store: Store, names: Mapping[str, str]) -> list[Metric]:
    elo = GaugeMetricFamily("arena_ladder_elo", "A bot's rating.", labels=["league", "bot"])
    games = GaugeMetricFamily(
        "arena_ladder_games", "Rated games of a bot's present version.", labels=["league", "bot"]
    )
    points = GaugeMetricFamily(
        "arena_ladder_points", "A bot's points, where they rank.", labels=["league", "bot"]
    )
    for league in names.values():
        for rung in (await ratings.ladder(store, league, RUNGS)).rungs:
            elo.add_metric([league, rung.bot], rung.elo)
            games.add_metric([league, rung.bot], rung.games)
            if rung.HasField("points"):
                points.add_metric([league, rung.bot], rung.points)
    return [elo, games, points]


ROUTES = [Route("/metrics", _metrics)]
