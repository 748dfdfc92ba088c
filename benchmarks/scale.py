"""The CPU that a move costs with 1,000 bots at 10,000 tables, against a tenth as many."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from statistics import mean

from arena.league.formats import Divisions
from arena.rules import GAMES, Ruleset
from benchmarks.season import Season, Spell, season, wait_until
from benchmarks.stack import python, say

_TABLES_A_BOT = 20
_DIVISION = 10
_PROCESSES = 2
_FULL = 0.98
_WARM_UP_MOVES, _WATCHED_MOVES = 120, 60
"""At each table. A deal has at most about 60, so each is past its second, and deals once more."""
_MOST_MEGABYTES = 500
_LONG_SECONDS = 600
_READINGS = 20
_MOST_GROWTH = 1.05
_SHORT_GAMES = replace(GAMES["partnership"], name="short", max_deals=4)


def run(bots: int = 1000, seconds: float = 5, long: bool = False) -> dict[str, object]:
    """In microseconds, over all processes. The bots share two, and there are ten tables to a bot.

    Each size is watched in spells of those seconds, for at least a deal at every table.

    --long goes on for ten minutes. A table keeps its game's history, so there the games are cut to
    four deals: each table is then replaced many times, and whatever still grows is a leak.
    """
    if bots < 10 * _DIVISION or bots % (10 * _DIVISION):
        raise SystemExit(f"--bots must be a multiple of {10 * _DIVISION}")
    rules, cycles = (_SHORT_GAMES, 50_000 // bots) if long else (GAMES["partnership"], 4)
    failures: list[str] = []

    def a_tenth() -> Spell:
        with _crowded(bots // 10, rules, cycles) as played:
            spell = _watch_a_deal(played, 2 * seconds)
            failures.extend(played.failures())
        return spell

    before = a_tenth()
    with _crowded(bots, rules, cycles) as played:
        spells, memory = [], []
        for _ in range(_READINGS if long else 1):
            spells.append(
                played.watch(_LONG_SECONDS / _READINGS) if long else _watch_a_deal(played, seconds)
            )
            memory.append(_megabytes(played))
            say(f"{memory[-1]} MB at {_tables(played)} tables")
        large, tables = Spell.total(spells), _tables(played)
        timeouts = played.arena.total("arena_faults_total", kind="timeout")
        failures += played.failures()
    small = Spell.total([before, a_tenth()])  # On both sides, as a shared machine's speed drifts.
    if tables < 0.8 * bots * _TABLES_A_BOT / 2:
        failures.append(f"only {tables} tables were open at the end")
    if max(memory) > _MOST_MEGABYTES:
        failures.append(f"the referee took more than {_MOST_MEGABYTES} MB")
    ours, baseline = large.each_move(large.cpu), small.each_move(small.cpu)
    figures: dict[str, object] = {
        "ours": ours,
        "baseline": baseline,
        "ratio": round(ours / baseline, 2),
        "referee_us_a_move": [each.each_move(each.referee_cpu) for each in (large, small)],
        "moves_a_second": [round(each.moves / each.seconds) for each in (large, small)],
        "tables": tables,
        "timeouts": round(timeouts),
        "referee_peak_mb": max(memory),
        "failures": failures,
    }
    if long:
        # The first quarter is left out, as the tables' games are all young then.
        quarter = _READINGS // 4
        growth = mean(memory[-quarter:]) / mean(memory[quarter : 2 * quarter])
        figures |= {"referee_mb": memory, "growth": round(growth, 3)}
        if growth > _MOST_GROWTH:
            failures.append(f"the referee's memory grew by {growth - 1:.0%}")
    return figures


@contextmanager
def _crowded(bots: int, rules: Ruleset, cycles: int) -> Iterator[Season]:
    """A season of small divisions, which can seat every bot at all its tables."""
    names, tables = [f"bot {number}" for number in range(bots)], bots * _TABLES_A_BOT // 2
    say(f"{bots:,} bots at {tables:,} tables ...")
    with season(rules) as played:
        running = played.arena
        online = running.total("arena_referee_bots") + bots
        with ThreadPoolExecutor(8) as pool:
            tokens = [each.token for each in pool.map(running.client.register, names)]
        for share in range(_PROCESSES):
            file = running.folder.path / f"tokens-{share}"
            file.write_text("\n".join(tokens[share::_PROCESSES]))
            arguments = [running.stack.layout.referees[0], str(_TABLES_A_BOT), str(file)]
            running.undo.enter_context(python(["-m", "benchmarks.crowd", *arguments]))
        wait_until(lambda: running.total("arena_referee_bots") >= online, "the bots to connect")
        played.start(names, Divisions(divisions=bots // _DIVISION, promote=0, cycles=cycles))
        wait_until(lambda: _tables(played) >= _FULL * tables, "the tables to fill")
        wait_until(lambda: played.moves() >= _WARM_UP_MOVES * tables, "the first deals")
        yield played


def _watch_a_deal(played: Season, seconds: float) -> Spell:
    spell, enough = played.watch(seconds), _WATCHED_MOVES * _tables(played)
    while spell.moves < enough:
        spell = Spell.total([spell, played.watch(seconds)])
    return spell


def _tables(played: Season) -> int:
    return round(played.arena.total("arena_referee_tables"))


def _megabytes(played: Season) -> int:
    return round(played.referee.memory_info().rss / 1e6)
