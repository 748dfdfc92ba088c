"""Many matches on the real stack while its parts are killed and frozen, and then an audit."""

import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress
from math import comb

from arena.errors import ArenaError
from arena.stack.lifecycle import once_available
from benchmarks.audit import audit
from benchmarks.sandboxes import greedy_file, upload
from benchmarks.stack import Arena, arena, say

_UPLOADS = ["north", "east"]
"""A runner referees their matches with each other and with samples, and relays the visitor's."""
_BOTS = ["random", "greedy", "counter", "visitor", *_UPLOADS]
_PARTS = ("referee", "worker", "redis", "runner")
_STUCK_SECONDS = 120


def run(matches: int = 2000, kills: int = 100, seed: int = 0) -> dict[str, object]:
    """`ours` is the matches that were counted exactly once, and `baseline` those that were owed."""
    rng, blows, seasons = random.Random(seed), Counter[str](), list[str]()
    start, longest_wait = time.monotonic(), 0.0
    with arena(referees=2) as running:
        running.start_bot("visitor", "random", tables=4)
        for name in _UPLOADS:
            upload(running.client, greedy_file(running.folder.path, name), name)
        cycles = -(-matches // comb(len(_BOTS), 2))
        owed = played = 0
        while played < max(owed, matches) or _kills(blows) < kills:
            if played == owed:  # The first season, or one more because the kills are not done.
                seasons.append(f"chaos {len(seasons) + 1}")
                owed += _create(running, seasons[-1], cycles)
                cycles = max(1, cycles // 10)
            # Blows are spread over the season, and some land before the last has been got over.
            while _kills(blows) < kills * min(1, 1.15 * played / matches):
                blows[_strike(running, rng)] += 1
                time.sleep(rng.uniform(0, 1.5))
            played, waited = _await_more(running, seasons, played)
            longest_wait = max(longest_wait, waited)
            say(f"{played} of {owed} matches, {_kills(blows)} kills")
        ladder = once_available(running.client.ladder, _STUCK_SECONDS)
        running.client.rebuild_ladders()
        rebuilt = running.client.ladder()
        counted, resumed, wrongs = audit(running.redis_url)
    wrongs["ladder_differs"] = int(ladder != rebuilt)
    return {
        "ours": counted,
        "baseline": owed,
        "ratio": counted / owed,
        "kills": _kills(blows),
        "blows": dict(sorted(blows.items())),
        "resumed": resumed,
        **wrongs,
        "longest_wait_for_a_result": round(longest_wait, 1),
        "seconds": round(time.monotonic() - start),
        "failures": [f"{name}: {count}" for name, count in wrongs.items() if count],
    }


def _kills(blows: Counter[str]) -> int:
    return sum(count for blow, count in blows.items() if blow.startswith("kill"))


def _create(running: Arena, name: str, cycles: int) -> int:
    once_available(running.client.status, _STUCK_SECONDS)
    return running.client.create_season(name, _BOTS, games=1, cycles=cycles).fixtures


def _strike(running: Arena, rng: random.Random) -> str:
    pids = running.pids()
    part = rng.choices([*_PARTS, "all"], weights=[4, 2, 3, 4, 1])[0]
    candidates = [pid for each in _PARTS if part in (each, "all") for pid in pids[each]]
    victims = candidates if part == "all" or not candidates else [rng.choice(candidates)]
    if rng.random() < 0.85:
        return f"kill {part}" if _signal(victims, signal.SIGKILL) else "missed"
    frozen = _signal(victims, signal.SIGSTOP)
    time.sleep(rng.uniform(1, 9))
    _signal(victims, signal.SIGCONT)
    return f"freeze {part}" if frozen else "missed"


def _signal(pids: list[int], number: int) -> bool:
    """Returns whether any of them was there."""
    hit = False
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
            hit = True
    return hit


def _await_more(running: Arena, seasons: list[str], played: int) -> tuple[int, float]:
    start = time.monotonic()
    while (now := sum(map(running.played, seasons))) == played:
        if time.monotonic() - start > _STUCK_SECONDS:
            raise ArenaError(f"play is stuck: {running.client.status()}")
        time.sleep(0.2)
    if now < played:
        raise ArenaError(f"{played} matches had been reported as played, and now only {now} are")
    return now, time.monotonic() - start
