"""Telling when play has resumed after a volley, so that no stall hides behind other tables.

A match has *moved* once it has saved another deal, or ended. Play has resumed when:

- every match that was in play during the volley has moved since, and
- each referee, and the runner, has moved a match that a worker gave it after the volley.
"""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from arena.errors import ArenaError, Unavailable
from arena.store import Lease, Store

_RUNNER = "the runner"
_LOOK_SECONDS = 0.1


class _Look(NamedTuple):
    deals: dict[str, int]
    """Saved, by each match in play."""
    leases: dict[str, set[Lease]]
    """By host: a referee's address, or the runner."""


async def time_to_resume(
    store: Store, volley: asyncio.Task[float], referees: list[str], patience: float
) -> float:
    """The seconds from the end of the volley, which is its result, until play has resumed."""
    interrupted: set[str] = set()
    while not volley.done():
        interrupted.update((await _look(store, patience)).deals)
        await asyncio.wait([volley], timeout=_LOOK_SECONDS)
    ended, idle = volley.result(), {*referees, _RUNNER}
    before = await _look(store, patience)
    interrupted.update(before.deals)
    old_leases = set[Lease]().union(*before.leases.values())
    saved = dict(before.deals)
    while interrupted or idle:
        if time.monotonic() - ended > patience:
            raise ArenaError(f"play has not resumed: matches {interrupted or '-'}, {idle or '-'}")
        await asyncio.sleep(_LOOK_SECONDS)
        now = await _look(store, patience)
        moved = {match for match, deals in now.deals.items() if deals > saved.get(match, deals)}
        with suppress(Unavailable):
            moved.update(await store.results.find(interrupted.union(before.deals)))
        interrupted -= moved
        for host, leases in before.leases.items():
            if any(lease.match in moved for lease in leases - old_leases):
                idle.discard(host)
        before, saved = now, saved | now.deals
    return time.monotonic() - ended


async def _look(store: Store, patience: float) -> _Look:
    """As soon as Redis answers."""
    deadline = time.monotonic() + patience
    while True:
        try:
            leases = {_RUNNER: set[Lease]()}
            for referee in await store.referees.live():
                leases[referee.address] = set(await store.referees.leases(referee.id, 0))
            for runner in await store.runners.live():
                assigned = await store.runners.assigned(runner.id, 0)
                leases[_RUNNER].update(each.lease for each in assigned)
            return _Look(await store.matches.in_play(), leases)
        except Unavailable:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(_LOOK_SECONDS)
