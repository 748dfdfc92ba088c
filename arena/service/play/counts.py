"""The moves and faults that one referee or runner has judged, for Prometheus."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

from msgspec import Struct, field, json
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric

from arena.match import FaultKind
from arena.store.runners import LiveRunner

_BOUNDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)


class PlayCounts(Struct):
    """It keeps plain counts: the library's own histogram takes two locks for every move."""

    moves: list[int] = field(default_factory=lambda: [0] * (len(_BOUNDS) + 1))
    seconds: float = 0.0
    faults: dict[str, int] = field(default_factory=lambda: dict.fromkeys(map(str, FaultKind), 0))
    given_back: float = 0.0
    """The seconds of stalls, summed over the deals that they fell in."""

    def count_move(self, seconds: float) -> None:
        self.moves[bisect_left(_BOUNDS, seconds)] += 1
        self.seconds += seconds

    def count_fault(self, kind: FaultKind) -> None:
        self.faults[kind] += 1


def counts_of(runner: LiveRunner) -> PlayCounts:
    return json.decode(runner.counts or "{}", type=PlayCounts)


def as_metrics(counted: Mapping[Any, PlayCounts], *labels: str) -> Iterator[Metric]:
    """`counted` is by the values of those labels."""
    moves = CounterMetricFamily("arena_moves", "Moves that bots made.", labels=labels)
    durations = HistogramMetricFamily(
        "arena_move_duration_seconds", "The time charged for each answer.", labels=labels
    )
    faults = CounterMetricFamily(
        "arena_faults", "Faults charged to bots.", labels=[*labels, "kind"]
    )
    given_back = CounterMetricFamily(
        "arena_given_back_seconds",
        "Time of stalls that bots had free, at all tables.",
        labels=labels,
    )
    for values, counts in counted.items():
        given_back.add_metric(values, counts.given_back)
        totals = list(accumulate(counts.moves))
        moves.add_metric(values, totals[-1])
        buckets = list(zip([*map(str, _BOUNDS), "+Inf"], totals, strict=True))
        durations.add_metric(values, buckets, counts.seconds)
        for kind, count in counts.faults.items():
            faults.add_metric([*values, kind], count)
    yield from (moves, durations, faults, given_back)
