"""What one referee has seen, for Prometheus. The dashboard exports what the store knows."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from arena.match import FaultKind

if TYPE_CHECKING:
    from referee.hall import Hall

_BOUNDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)


class Metrics(Collector):
    """It keeps plain counts: the library's own histogram takes two locks for every move.

    `collect` runs on the library's threads, so it must not go through anything that can grow.
    """

    def __init__(self, hall: "Hall") -> None:
        self._hall = hall
        self._moves = [0] * (len(_BOUNDS) + 1)
        self._move_seconds = 0.0
        self._faults = dict.fromkeys(FaultKind, 0)

    def count_move(self, seconds: float) -> None:
        self._moves[bisect_left(_BOUNDS, seconds)] += 1
        self._move_seconds += seconds

    def count_fault(self, kind: FaultKind) -> None:
        self._faults[kind] += 1

    def collect(self) -> Iterator[Metric]:
        hall, counts = self._hall, list(accumulate(self._moves))
        yield CounterMetricFamily("arena_moves", "Answers that bots gave to turns.", counts[-1])
        yield HistogramMetricFamily(
            "arena_move_duration_seconds",
            "The time charged for each answer.",
            buckets=list(zip([*map(str, _BOUNDS), "+Inf"], counts, strict=True)),
            sum_value=self._move_seconds,
        )
        faults = CounterMetricFamily("arena_faults", "Faults charged to bots.", labels=["kind"])
        for kind, count in self._faults.items():
            faults.add_metric([kind], count)
        yield faults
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
