"""What one referee has seen, for Prometheus. The dashboard exports what the store knows."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from arena.service.play.counts import as_metrics

if TYPE_CHECKING:
    from referee.hall import Hall


class Metrics(Collector):
    """`collect` runs on the library's threads, so it must not go through anything that can grow."""

    def __init__(self, hall: "Hall") -> None:
        self._hall = hall

    def collect(self) -> Iterator[Metric]:
        hall = self._hall
        yield from as_metrics({(): hall.counts})
        yield GaugeMetricFamily("arena_referee_tables", "Open tables.", len(hall.tables))
        yield GaugeMetricFamily("arena_referee_bots", "Connected bots.", len(hall.remote_links()))
        yield GaugeMetricFamily(
            "arena_referee_paused", "1 while the store cannot be written.", hall.paused
        )
        yield CounterMetricFamily(
            "arena_referee_stall_seconds",
            "Time that the referee stood still, and gave back to the bots.",
            hall.clock.stalled,
        )
