"""Moves a second in a real season of `partnership`, against a bare echo."""

from benchmarks import echo
from benchmarks.season import Duel, duel
from benchmarks.stack import say


def run(seconds: float = 30, tables: int = 1024) -> dict[str, object]:
    """Two random bots, each in its own process, with clocks on and every deal saved to disk.

    Every turn is sent. `greedy` is the same for half as long, with bots that read their views.
    """

    def echoes() -> float:
        say("The echo ...")
        return echo.round_trips_a_second(clients=2, in_flight=64, seconds=seconds / 6)

    # A shared machine's speed drifts, so the baseline is taken on both sides of each season.
    before, random = echoes(), duel(seconds, tables)
    between, greedy = echoes(), duel(seconds / 2, tables, "greedy")
    return {
        **_figures(random, (before + between) / 2),
        "greedy": _figures(greedy, (between + echoes()) / 2),
        "failures": random.failures + greedy.failures,
    }


def _figures(played: Duel, baseline: float) -> dict[str, object]:
    spell = played.spell
    ours = spell.moves / spell.seconds
    return {
        "ours": round(ours),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 2),
        "cpu_us_a_move": spell.each_move(spell.cpu),
        "referee_us_a_move": spell.each_move(spell.referee_cpu),
        "matches": played.matches,
    }
