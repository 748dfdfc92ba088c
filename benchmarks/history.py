"""Whether placing a match, rating a result and reading the ladder slow down as the log grows.

Two arenas of 1,000 bots take turns, one with ten times the results of the other.
"""

import asyncio
from statistics import median
from typing import Annotated, Any

import typer

from arena.service.rating import ratings
from benchmarks.filled import BOTS, filled

_FIELD = 20
_ROUNDS = 9


def run(
    results: Annotated[int, typer.Option(min=100_000, help="In the longer log.")] = 1_000_000,
) -> dict[str, Any]:
    """`ours` and `baseline` are the microseconds of the step that slows most with a longer log."""
    short, long = asyncio.run(_measure(results))
    ratios = {step: round(long[step] / short[step], 2) for step in short}
    worst = max(ratios, key=ratios.__getitem__)
    return {
        "ours": long[worst],
        "baseline": short[worst],
        "ratio": ratios[worst],
        "steps": {
            step: {"ours": long[step], "baseline": short[step], "ratio": ratio}
            for step, ratio in ratios.items()
        },
    }


async def _measure(results: int) -> list[dict[str, float]]:
    async with filled(results // 10) as short, filled(results) as long:
        for _ in range(_ROUNDS):
            for arena in (short, long):
                await arena.play(arena.random.sample(BOTS, _FIELD))
                with arena.timing("read the ladder"):
                    await ratings.ladder(arena.store, "")
    return [
        {step: round(median(each[-_ROUNDS:]) * 1e6, 1) for step, each in arena.seconds.items()}
        for arena in (short, long)
    ]
