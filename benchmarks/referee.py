"""Moves a second in a real season of `partnership`, against a bare echo."""

import time

from benchmarks import echo
from benchmarks.season import NAME, season
from benchmarks.stack import say

_WARM_UP_SECONDS = 3


def run(seconds: float = 30, tables: int = 1024) -> dict[str, object]:
    """Two random bots, each in its own process, with clocks on and every deal saved to disk."""
    say("The echo ...")
    before = echo.round_trips_a_second(clients=2, in_flight=64, seconds=seconds / 6)
    say("The season ...")
    with season() as played:
        played.start_duel(tables)
        time.sleep(_WARM_UP_SECONDS)
        spell = played.watch(seconds)
        matches, failures = played.arena.played(NAME), played.failures()
    # A shared machine's speed drifts, so the baseline is taken on both sides of the season.
    say("The echo again ...")
    baseline = (before + echo.round_trips_a_second(2, 64, seconds / 6)) / 2
    ours = spell.moves / spell.seconds
    return {
        "ours": round(ours),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 2),
        "cpu_us_a_move": spell.each_move(spell.cpu),
        "referee_us_a_move": spell.each_move(spell.referee_cpu),
        "matches": matches,
        "failures": failures,
    }
