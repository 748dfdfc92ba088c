"""What the store knows, for Prometheus. Each referee exports its own moves and faults."""

from dataclasses import dataclass

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from arena.service import folding, ratings, status
from arena.store import Store

_RUNGS = 100
"""Of each ladder, so that the number of series does not grow with the number of bots."""


@dataclass
class _Collected(Collector):
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


async def exposition(store: Store) -> bytes:
    return generate_latest(_Collected(await _service(store) + await _leagues(store)))


async def _service(store: Store) -> list[Metric]:
    now, health = await status.summary(store), await store.health()
    slots = sum(runner.slots for runner in now.runners)
    taken = sum(runner.slots_taken for runner in now.runners)
    return [
        GaugeMetricFamily(f"arena_{name}", meaning, value)
        for name, meaning, value in (
            ("bots_online", "Bots that are connected to a referee.", now.bots_online),
            ("bots_uploaded", "Bots that play by an upload.", now.bots_uploaded),
            ("matches_playing", "Matches that are leased to a referee.", now.matches_playing),
            ("fixtures_waiting", "Fixtures that wait for a table.", now.fixtures_waiting),
            ("tasks_queued", "Celery messages that no worker has taken.", now.tasks_queued),
            ("referees", "Referees whose leases are good.", len(now.referees)),
            ("workers", "Workers that have been heard from lately.", len(now.workers)),
            ("runners", "Runners that have been heard from lately.", len(now.runners)),
            ("runner_slots", "Slots that runners offer for matches and trials.", slots),
            ("runner_slots_taken", "Slots that hold a match or a trial.", taken),
            ("trials_waiting", "Uploads that wait to be tried.", now.trials_waiting),
            ("store_durable", "1 if Redis is set to keep all that it is given.", health.durable),
        )
    ]


async def _leagues(store: Store) -> list[Metric]:
    matches = CounterMetricFamily("arena_matches", "Settled matches.", labels=["league", "ending"])
    elo = GaugeMetricFamily("arena_ladder_elo", "A bot's rating.", labels=["league", "bot"])
    games = GaugeMetricFamily(
        "arena_ladder_games", "Rated games of a bot's present version.", labels=["league", "bot"]
    )
    counts = await store.tables.matches()
    for league in await store.leagues.all():
        for ending in folding.ENDINGS:
            matches.add_metric([league.name, ending], counts[league.id, ending])
        for rung in (await ratings.ladder(store, league.name, _RUNGS)).rungs:
            elo.add_metric([league.name, rung.bot], rung.elo)
            games.add_metric([league.name, rung.bot], rung.games)
    return [matches, elo, games]
