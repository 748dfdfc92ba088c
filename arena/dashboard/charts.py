"""Where things go in a chart, in percent of its box, so that it fits any screen."""

from collections.abc import Sequence
from itertools import count
from math import ceil, floor
from typing import NamedTuple

from msgspec import Struct

from arena.league.career import Point
from arena.v1.ladders_pb2 import Rung

_MINUTE, _DAY = 60, 86_400
_MOST_STEPS = 7


class Series(Struct, frozen=True):
    bot: str
    points: list[Point]


class Scale(NamedTuple):
    low: float
    high: float
    step: float = 1

    @classmethod
    def around(cls, low: float, high: float, least_power: int = 1) -> "Scale":
        """From one round figure to another."""
        steps = (size * 10**power for power in count(least_power) for size in (1, 2, 5))
        step = next(each for each in steps if high - low <= each * _MOST_STEPS)
        first = floor(low / step)
        return cls(first * step, max(ceil(high / step), first + 1) * step, step)

    @property
    def ticks(self) -> list[float]:
        steps = round((self.high - self.low) / self.step)
        return [round(self.low + n * self.step, 9) for n in range(steps + 1)]

    def at(self, value: float) -> float:
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0), 100), 2)


def interval_of(rung: Rung) -> tuple[float, float]:
    """The figure that it is ranked by, and its error."""
    return (rung.points, rung.points_error) if rung.HasField("points") else (rung.elo, rung.error)


def scale_of(rungs: Sequence[Rung]) -> Scale:
    """A newcomer's interval may run off the edge, rather than squeeze all the others."""
    settled = map(interval_of, [rung for rung in rungs if not rung.provisional] or rungs)
    ends = [middle + side * error for middle, error in settled for side in (-1, 1)]
    ends += [interval_of(rung)[0] for rung in rungs]
    return Scale.around(min(ends), max(ends), -4 if rungs[0].HasField("points") else 1)


class Curve(NamedTuple):
    bot: str
    elo: float
    """Where it ends."""
    spots: list[tuple[float, float]]


class Chart(NamedTuple):
    lines: list[Curve]
    elo: Scale
    times: list[float]
    """Those at its left, middle and right."""
    form: str
    """How to write them, so that they differ."""


def chart(series: Sequence[Series]) -> Chart:
    """Each of them has a point at least."""
    times, elos = zip(*(point for each in series for point in each.points), strict=True)
    time, elo = (
        Scale(min(min(times), max(times) - 2), max(times)),
        Scale.around(min(elos), max(elos)),
    )
    lines = [
        Curve(
            each.bot,
            each.points[-1].elo,
            [(time.at(at), round(100 - elo.at(value), 2)) for at, value in each.points],
        )
        for each in series
    ]
    span = time.high - time.low
    form = "day" if span > 2 * _DAY else "minute" if span > 3 * _MINUTE else "second"
    return Chart(lines, elo, [time.low, time.low + span / 2, time.high], form)
