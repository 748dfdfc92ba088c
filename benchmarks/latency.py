"""The time that a move takes at a lone table, against one round trip of a bare echo."""

import time

from benchmarks import echo
from benchmarks.season import season
from benchmarks.stack import say

_WARM_UP_SECONDS = 2


def run(seconds: float = 15) -> dict[str, object]:
    """In microseconds, with the waits for each deal's save and for the next match included."""
    say("The echo ...")
    before = echo.round_trips_a_second(clients=1, in_flight=1, seconds=seconds / 3)
    say("The season ...")
    with season() as played:
        played.start_duel(tables=1)
        time.sleep(_WARM_UP_SECONDS)
        spell, failures = played.watch(seconds), played.failures()
    say("The echo again ...")
    baseline = 2e6 / (before + echo.round_trips_a_second(1, 1, seconds / 3))
    ours = spell.each_move(spell.seconds)
    return {
        "ours": ours,
        "baseline": round(baseline, 1),
        "ratio": round(ours / baseline, 2),
        "cpu_us_a_move": spell.each_move(spell.cpu),
        "failures": failures,
    }
