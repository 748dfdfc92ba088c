"""The time that a move takes at a lone table, against one round trip of a bare echo."""

from benchmarks import echo
from benchmarks.season import Spell, duel
from benchmarks.stack import say


def run(seconds: float = 15) -> dict[str, object]:
    """In microseconds, with the waits for each deal's save and for the next match included.

    The bots skip forced moves, which still count as moves. In `every_turn` they do not skip.
    """

    def echoes() -> float:
        say("The echo ...")
        return echo.round_trips_a_second(clients=1, in_flight=1, seconds=seconds / 3)

    before, skipping = echoes(), duel(seconds, 1, "random", "--skip-forced")
    between, asked = echoes(), duel(seconds, 1)
    return {
        **_figures(skipping.spell, 2e6 / (before + between)),
        "every_turn": _figures(asked.spell, 2e6 / (between + echoes())),
        "failures": skipping.failures + asked.failures,
    }


def _figures(spell: Spell, baseline: float) -> dict[str, object]:
    ours = spell.each_move(spell.seconds)
    return {
        "ours": ours,
        "baseline": round(baseline, 1),
        "ratio": round(ours / baseline, 2),
        "cpu_us_a_move": spell.each_move(spell.cpu),
    }
