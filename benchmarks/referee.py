"""Moves a second in a real season of `partnership`, against a bare echo."""

import time

from benchmarks import echo
from benchmarks.stack import arena, say

_WARM_UP_SECONDS = 3


def run(seconds: float = 20, tables: int = 512) -> dict[str, object]:
    """Two random bots, each in its own process, with clocks on and every deal saved to disk."""
    say("The echo ...")
    before = echo.round_trips_a_second(clients=2, in_flight=64, seconds=seconds / 4)
    say("The season ...")
    with arena() as running:
        for name in ("north", "east"):
            running.start_bot(name, "random", tables)
        running.client.create_season("speed", ["north", "east"], games=1, cycles=5_000)
        while not running.total("arena_moves_total"):
            time.sleep(0.2)
        time.sleep(_WARM_UP_SECONDS)
        moves, played, start = (
            running.total("arena_moves_total"),
            running.played("speed"),
            time.perf_counter(),
        )
        time.sleep(seconds)
        ours = (running.total("arena_moves_total") - moves) / (time.perf_counter() - start)
        played = running.played("speed") - played
        faults = running.total("arena_faults_total")
    # A shared machine's speed drifts, so the baseline is taken on both sides of the season.
    say("The echo again ...")
    baseline = (before + echo.round_trips_a_second(2, 64, seconds / 4)) / 2
    return {
        "ours": round(ours),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 2),
        "matches": played,
        "failures": [f"{faults:.0f} faults were charged"] if faults else [],
    }
