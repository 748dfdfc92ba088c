"""What one referee has seen, for Prometheus. The dashboard exports what the store knows."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from arena.service.play.counts import as_metrics
from referee.tables.live_tables import LiveTables


class Metrics(Collector):
    """`collect` runs on the library's threads, so it must not go through anything that can grow."""

    def __init__(self, live: LiveTables) -> None:
        self._live = live

    def collect(self) -> Iterator[Metric]:
        live = self._live
        yield from as_metrics({(): live.counts})
        yield GaugeMetricFamily("arena_referee_tables", "Open tables.", len(live.tables))
        yield GaugeMetricFamily("arena_referee_bots", "Connected bots.", len(live.remote_links()))
        yield GaugeMetricFamily(
            "arena_referee_paused", "1 while the store cannot be written.", live.paused
        )
        yield CounterMetricFamily(
            "arena_referee_stall_seconds",
            "Time that the referee stood still, and gave back to the bots.",
            live.clock.stalled,
        )
