"""Seasons and uploads on the real stack while its parts are killed and frozen; then an audit."""

import asyncio
import random
import shutil
import time
from contextlib import suppress
from statistics import median
from tempfile import mkdtemp

from arena.errors import ArenaError
from arena.store import Store
from benchmarks.audit import audit, audit_uploads
from benchmarks.chaos.blows import Striker
from benchmarks.chaos.resumption import time_to_resume
from benchmarks.chaos.workload import LEAGUES, STUCK_SECONDS, Workload
from benchmarks.stack import Arena, arena, say

_CALM_SECONDS = (0.5, 2.5)
"""Of play at full strength, before each volley."""
_SECONDS_A_KILL = 2.0
_SHORT_VOLLEY, _LONGEST_VOLLEY = 5, 20


def run(matches: int = 2000, kills: int = 100, seed: int = 0) -> dict[str, object]:
    """`ours` is the matches that were counted exactly once, and `baseline` those that were owed."""
    with arena(referees=2) as running:
        figures: dict[str, object] = {}
        try:
            figures = _endure(running, matches, kills, seed)
        finally:
            if not figures or figures["failures"]:
                _keep(running)
    return figures


def _endure(running: Arena, matches: int, kills: int, seed: int) -> dict[str, object]:
    start, client, rng = time.monotonic(), running.client, random.Random(seed)
    workload, striker = Workload(running, seed), Striker(running.pids, rng)
    say("The first uploads ...")
    with workload.going():
        waits = asyncio.run(_strike(running, striker, workload, rng, matches, kills))
    say("The audit ...")
    ladders = [client.ladder(league.name) for league in LEAGUES]
    client.rebuild_ladders()
    rebuilt = [client.ladder(league.name) for league in LEAGUES]
    counted, resumed, wrongs = audit(running.redis_url)
    wrongs |= audit_uploads(running.redis_url, workload.accepted)
    wrongs["ladders_differ"] = int(ladders != rebuilt)
    wrongs["miscounted"] = abs(workload.owed - counted)
    return {
        "ours": counted,
        "baseline": workload.owed,
        "ratio": counted / workload.owed,
        "kills": striker.kills.total(),
        "kills_by_part": dict(striker.kills.most_common()),
        "kills_of_restarted": striker.kills_of_restarted,
        "freezes": dict(striker.freezes.most_common()),
        "volleys": len(waits),
        "longest_until_play_resumed": round(max(waits, default=0), 1),
        "median_until_play_resumed": round(median(waits or [0]), 1),
        "resumed": resumed,
        "uploads": len(workload.accepted),
        **wrongs,
        "seconds": round(time.monotonic() - start),
        "failures": [f"{name}: {count}" for name, count in wrongs.items() if count],
    }


async def _strike(
    running: Arena,
    striker: Striker,
    workload: Workload,
    rng: random.Random,
    matches: int,
    kills: int,
) -> list[float]:
    """Returns the seconds until play resumed, after each volley."""
    waits: list[float] = []
    start, referees = time.monotonic(), running.stack.layout.referees
    await _play_until(workload, 1)
    async with Store.at(running.redis_url) as store:
        while (left := kills - striker.kills.total()) > 0:
            await asyncio.sleep(rng.uniform(*_CALM_SECONDS))
            # On a slow machine the volleys are longer, rather than the run.
            due = int((time.monotonic() - start) / _SECONDS_A_KILL) - striker.kills.total()
            size = min(rng.randint(1, max(2 * due, _SHORT_VOLLEY)), _LONGEST_VOLLEY, left)
            volley = asyncio.create_task(striker.volley(size))
            waits.append(await time_to_resume(store, volley, referees, STUCK_SECONDS))
            say(
                f"{time.monotonic() - start:.0f} s: {striker.kills.total()} kills, "
                f"{workload.played} matches, {len(workload.accepted)} uploads. "
                f"Resumed in {waits[-1]:.1f} s after {', '.join(striker.latest)}."
            )
            await _play_until(workload, matches * striker.kills.total() // kills)
    await _play_until(workload, matches)
    return waits


async def _play_until(workload: Workload, matches: int) -> None:
    played, since = workload.played, time.monotonic()
    workload.check()
    while workload.played < matches:
        await asyncio.sleep(0.2)
        workload.check()
        if workload.played > played:
            played, since = workload.played, time.monotonic()
        elif time.monotonic() - since > STUCK_SECONDS:
            raise ArenaError(f"play is stuck at {played} matches")


def _keep(running: Arena) -> None:
    kept, no_sockets = mkdtemp(prefix="arena-chaos-"), shutil.ignore_patterns("*.sock")
    with suppress(shutil.Error):  # The arena is running, so a file may go. The rest are copied.
        shutil.copytree(running.folder.path, kept, ignore=no_sockets, dirs_exist_ok=True)
    say(f"The arena's data and logs are kept in {kept}.")
