"""How long the dashboard takes over its slowest page, with 1,000 bots and 1,000,000 results."""

import asyncio
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import median
from typing import Annotated, Any

import typer

from arena.league.formats import Gauntlet, Knockout, Swiss
from arena.service.access import ORGANISER, new_token
from benchmarks.fetching import get
from benchmarks.filled import BOTS, Filled, filled
from benchmarks.stack import python, say

_ALLOWED_MS = 200
_TRIES = 3
_SEASONS = ("gauntlet", "knockout", "swiss", "class")
_PAGES = (
    *("/", "/live", "/operator", "/leagues/main", "/leagues/main?page=10", "/bots/bot%200"),
    *(f"/seasons/{name}{end}" for name in _SEASONS for end in ("", "/cross-table", "/fixtures")),
    "/seasons/class/fixtures?bot=bot%207",
)
_PATHS = (*_PAGES, *(f"/api{path}" for path in _PAGES), "/bots/bot%200/badge.svg")


def run(
    results: Annotated[int, typer.Option(min=0, help="In the log.")] = 1_000_000,
) -> dict[str, Any]:
    """`ours` is the median milliseconds of the slowest page, and `baseline` what is allowed.

    The dashboard keeps no page, so each try is worked out afresh.
    """
    times = asyncio.run(_measure(results))
    slowest = max(times, key=times.__getitem__)
    return {
        "ours": times[slowest],
        "baseline": _ALLOWED_MS,
        "ratio": round(times[slowest] / _ALLOWED_MS, 2),
        "slowest": slowest,
        "pages": times,
    }


async def _measure(results: int) -> dict[str, float]:
    say("Filling the store ...")
    async with filled(results, durable=False) as arena:
        say("Playing the large seasons ...")
        await _play_large_seasons(arena)
        await arena.store.tokens.add(token := new_token(), ORGANISER)
        with _dashboard(arena.url) as site:
            say("Asking for the pages ...")
            return {
                path: median(_milliseconds(site + path, token) for _ in range(_TRIES))
                for path in _PATHS
            }


async def _play_large_seasons(arena: Filled) -> None:
    """Three of all the bots, and a round robin of 200 that is left in mid-play."""
    await arena.play(BOTS, "gauntlet", Gauntlet())
    await arena.play(BOTS, "knockout", Knockout())
    await arena.play(BOTS, "swiss", Swiss())
    season = await arena.begin(BOTS[:200], "class")
    await arena.settle(season, await arena.place(season, tables=10))
    await arena.publish()
    await arena.place(season, tables=1)


@contextmanager
def _dashboard(redis_url: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    settings = {"REDIS_URL": redis_url, "HOST": address[0], "HTTP_PORT": str(address[1])}
    with python(["-m", "arena.dashboard"], {f"ARENA_{k}": v for k, v in settings.items()}):
        for _ in range(600):
            with suppress(ConnectionError), socket.create_connection(address):
                break
            time.sleep(0.1)
        yield f"http://{address[0]}:{address[1]}"


def _milliseconds(url: str, token: str) -> float:
    """As a browser asks. Any status but 200 raises."""
    start = time.perf_counter()
    with get(url, {"Authorization": f"Bearer {token}", "Accept-Encoding": "gzip"}) as response:
        response.read()
    return round((time.perf_counter() - start) * 1000, 1)
